// A hit's fields and text, cut to their best passages, with the matches marked.

import { html } from "../dom.js";

const OPENING = { start: 0, end: 500 }; // shown of a text without a match

export function excerpts({ text, fields, highlights }, tint) {
  return Object.entries({ ...fields, text })
    .filter(([, value]) => value)
    .map(([name, value]) =>
      html("p", { class: "excerpt", dir: "auto" },
        name === "text" ? [] : html("bdi", { class: "field hint" }, name),
        marked(value, highlights[name] ?? {}, tint),
      ),
    );
}

function marked(text, { matches = [], passage = OPENING }, tint) {
  const characters = Array.from(text); // the API counts code points; a string's indices count UTF-16 units
  const pieces = passage.start > 0 ? ["… "] : [];
  let cursor = passage.start;
  const takeUntil = (end) => characters.slice(cursor, (cursor = Math.max(cursor, end))).join("");
  // Matches can overlap, as pairs of Han characters do, so each marks only what is left of it.
  for (const { term, start, end } of matches) {
    if (end <= cursor || end > passage.end) continue;
    pieces.push(takeUntil(start), html("mark", { style: tint(term) }, takeUntil(end)));
  }
  pieces.push(takeUntil(passage.end), passage.end < characters.length ? " …" : "");
  return pieces;
}
