// What the page shows, and its form in the URL. Browsers do not send the fragment, so no log holds the text.

import { EXAMPLE } from "./example.js";

// An empty corpus name stands for the calculator.
const DEFAULTS = { corpus: "", documents: EXAMPLE.documents, baseline: "tf" };
const SETTING_PARSERS = {
  k1: Number,
  b: Number,
  idf: String,
  formula: String,
  case_sensitive: (text) => text === "true",
};

export const openingQuery = (corpus) => (corpus ? "" : EXAMPLE.query);

/** `settings` holds only what the user chose: the service fills in the rest, and judges the values. */
export function fromFragment(fragment) {
  const { corpus, query, documents, baseline, ...rest } = {
    ...DEFAULTS,
    ...Object.fromEntries(new URLSearchParams(fragment.slice(1))),
  };
  const settings = Object.entries(SETTING_PARSERS)
    .filter(([name]) => name in rest)
    .map(([name, parse]) => [name, parse(rest[name])]);
  return {
    corpus,
    query: query ?? openingQuery(corpus),
    documents,
    baseline,
    settings: Object.fromEntries(settings),
  };
}

/** The address is for sharing, so it holds the search that is shown, and no pasted text that is hidden. */
export function toFragment({ corpus, query, documents, baseline, settings }) {
  const shown = { corpus, query, ...(!corpus && { documents }), baseline, ...settings };
  const defaults = { ...DEFAULTS, query: openingQuery(corpus) };
  const chosen = Object.entries(shown).filter(([name, value]) => value !== defaults[name]);
  return `#${new URLSearchParams(chosen)}`;
}
