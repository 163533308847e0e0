// What the page shows, and its form in the URL. Browsers do not send the fragment, so no log holds the text.

import { EXAMPLE } from "./example.js";
import { CORPUS_ONLY, OPTIONS } from "./options.js";
import { without } from "./settings.js";

// An empty corpus name stands for the calculator. `id` names a document to look up.
const DEFAULTS = { corpus: "", documents: EXAMPLE.documents, baseline: "tf", page: 1, id: "" };
const SETTINGS = ["k1", "b", "idf", "formula", "alpha", "fusion", ...OPTIONS.map(({ name }) => name)];
const OPENING_QUERIES = new Map([["", EXAMPLE.query], ["demo", "reset password"]]);

// Browsers drop an address of some megabytes, and chat and mail programs cut a link far sooner.
const LONGEST_SHARED_TEXT = 20_000;

export const openingQuery = (corpus) => OPENING_QUERIES.get(corpus) ?? "";

export const fitsAddress = (documents) => documents.length <= LONGEST_SHARED_TEXT;

/** `settings` holds only what the user chose: the service fills in the rest, and judges the values. */
export function fromFragment(fragment) {
  const { corpus, query, documents, baseline, page, id, ...rest } = {
    ...DEFAULTS,
    ...Object.fromEntries(new URLSearchParams(fragment.slice(1))),
  };
  const settings = Object.fromEntries(SETTINGS.filter((name) => name in rest).map((name) => [name, read(rest[name])]));
  return {
    corpus,
    query: query ?? openingQuery(corpus),
    documents,
    baseline,
    page: Math.max(1, parseInt(page, 10) || 1),
    id,
    settings: corpus ? settings : without(settings, CORPUS_ONLY),
  };
}

/** The address is for sharing, so it holds the search that is shown, and no pasted text that is hidden. */
export function toFragment({ corpus, query, documents, baseline, page, id, settings }) {
  const pasted = fitsAddress(documents) ? documents : "";
  const shown = { corpus, query, ...(corpus ? { id } : { documents: pasted }), baseline, page };
  const defaults = { ...DEFAULTS, query: openingQuery(corpus) };
  const chosen = [
    ...Object.entries(shown).filter(([name, value]) => value !== defaults[name]),
    ...Object.entries(settings).map(([name, value]) => [name, written(value)]),
  ];
  // An empty fragment would leave it to the page what to open.
  return `#${new URLSearchParams(chosen.length ? chosen : { corpus })}`;
}

/** A setting is written as JSON, but a text goes without its quotes where it can be read back so. */
const written = (value) => (typeof value === "string" && read(value) === value ? value : JSON.stringify(value));

function read(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
