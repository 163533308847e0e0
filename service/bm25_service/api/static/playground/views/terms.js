// What became of the query's words, and the counts of its facets.

import { html } from "../dom.js";
import { fourPlaces } from "../format.js";

const COLOURS = 8; // as in base.css

/** Gives a function from a term to the style that colours it. */
export function tints(terms) {
  const colours = new Map(terms.map(({ term }, index) => [term, `var(--term-${index % COLOURS})`]));
  return (term) => ({ "--term": colours.get(term) ?? "GrayText" });
}

/** How a term came to be in the query, if not simply by being typed. */
export function originOf({ from, synonyms }) {
  if (from) return `repaired from “${from}”`;
  return synonyms ? `any of ${synonyms.join(", ")}` : "";
}

export const termChips = ({ terms, dropped }, tint) => [
  ...terms.map((term) => chip(html("mark", { style: tint(term.term) }, term.term), factsOf(term))),
  ...(dropped.length ? [droppedChip(dropped)] : []),
];

const droppedChip = (words) =>
  chip(html("s", {}, words.join(" ")), [`dropped as ${words.length === 1 ? "a stop word" : "stop words"}`]);

function factsOf(term) {
  const { df, idf, weight } = term;
  const counts = df ? [`df ${df}`, `idf ${fourPlaces(idf)}`] : ["in no document"];
  return [originOf(term), ...counts, weight !== 1 && `weight ${fourPlaces(weight)}`].filter(Boolean);
}

const chip = (word, facts) => html("li", { class: "chip" }, word, html("span", { class: "hint" }, ` ${facts.join(" · ")}`));

/** `narrow` takes the key and the value that the user chooses. */
export const facetRows = ({ facets = {} }, narrow) =>
  Object.entries(facets).map(([key, counts]) =>
    html("li", { class: "row" },
      html("span", { class: "hint" }, key),
      counts.length ? [] : html("span", { class: "hint" }, "has no value in these hits"),
      counts.map(({ value, count }) =>
        html("button", { "data-key": `facet ${key} ${value}`, onclick: () => narrow(key, value) },
          html("bdi", {}, `${value}`),
          html("span", { class: "hint" }, ` ${count}`),
        ),
      ),
    ),
  );
