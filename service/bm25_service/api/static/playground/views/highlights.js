// A hit's fields and text, whole or cut to their best passages, with the matches marked.

import { html } from "../dom.js";

const OPENING = { start: 0, end: 500 }; // shown of a text without a match
const WHOLE = { start: 0, end: Infinity };

const textsOf = ({ text, fields }) => Object.entries({ ...fields, text }).filter(([, value]) => value);

const passageOf = ({ highlights }, name) => highlights[name]?.passage ?? OPENING;

export const isCut = (hit) =>
  textsOf(hit).some(([name, value]) => {
    const { start, end } = passageOf(hit, name);
    return start > 0 || end < Array.from(value).length;
  });

export function excerpts(hit, tint, isWhole) {
  return textsOf(hit).map(([name, value]) =>
    html("p", { class: "excerpt", dir: "auto" },
      name === "text" ? [] : html("bdi", { class: "field hint" }, name),
      marked(value, hit.highlights[name]?.matches ?? [], isWhole ? WHOLE : passageOf(hit, name), tint),
    ),
  );
}

function marked(text, matches, passage, tint) {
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
