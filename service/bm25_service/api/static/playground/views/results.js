// The query's terms, and a card for each hit.

import { byId, html } from "../dom.js";
import { counted, fourPlaces } from "../format.js";
import { scoreBars } from "./bars.js";
import { explanation } from "./explanation.js";
import { excerpts } from "./highlights.js";

const COLOURS = 8; // as in base.css

/** `marks` says and sets which hits are relevant. It is null where nothing can be judged. */
export function showResults({ state, result, baseline }, marks) {
  const colours = new Map(result.terms.map(({ term }, index) => [term, `var(--term-${index % COLOURS})`]));
  const tint = (term) => ({ "--term": colours.get(term) ?? "GrayText" });
  const [ownBar, baselineBar] = [scoreBars(result, tint), scoreBars(baseline, tint)];
  const cards = result.hits.map((hit) =>
    html("li", { class: "hit card stack" },
      heading(hit, marks),
      excerpts(hit, tint),
      html("div", { class: "scores" }, ownBar(hit.id), baselineBar(hit.id)),
      explanation(hit, result, tint),
    ),
  );
  byId("summary").textContent = summary(result);
  byId("terms").replaceChildren(...result.terms.map((term) => chip(term, tint)));
  byId("hits").replaceChildren(...(cards.length ? cards : [emptyNotice(state, result)]));
}

function summary({ hits, total, stats }) {
  const shown = hits.length < total ? `Top ${hits.length} of ` : "";
  const length = `average length ${fourPlaces(stats.avgdl)}`;
  return `${shown}${counted(total, "result")} · ${counted(stats.documents, "document")} · ${length}`;
}

function chip({ term, df, idf, weight }, tint) {
  const weighted = weight === 1 ? "" : ` · weight ${fourPlaces(weight)}`;
  return html("li", { class: "chip" },
    html("mark", { style: tint(term) }, term),
    html("span", { class: "hint" }, ` df ${df} · idf ${fourPlaces(idf)}`, weighted),
  );
}

function heading({ rank, id, length }, marks) {
  return html("div", { class: "heading" },
    html("span", { class: "rank" }, rank),
    html("h3", {}, id),
    html("span", { class: "hint" }, counted(length, "term")),
    marks ? relevanceBox(id, marks) : [],
  );
}

function relevanceBox(id, marks) {
  const box = html("input", {
    type: "checkbox",
    "aria-label": `Relevant: ${id}`,
    checked: marks.has(id),
    onchange: () => marks.set(id, box.checked),
  });
  return html("label", { class: "row" }, box, "Relevant");
}

function emptyNotice({ corpus }, { stats, terms }) {
  let notice = "No document matches this query.";
  if (!terms.length) notice = "Type a query to rank the documents.";
  if (!stats.documents) notice = corpus ? "This corpus is empty." : "Paste some documents to rank.";
  return html("li", { class: "empty card hint" }, notice);
}
