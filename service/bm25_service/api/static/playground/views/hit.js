// The card of one hit.

import { html } from "../dom.js";
import { counted } from "../format.js";
import { explanation } from "./explanation.js";
import { excerpts, isCut } from "./highlights.js";

// The ids of the hits that are shown whole, so that they stay so while a slider moves.
const whole = new Set();

/** `bars` draw its score. `marks` says and sets whether it is relevant, and is null where nothing is judged. */
export function hitCard(hit, result, { tint, bars, marks, rank }) {
  return html("li", { class: "hit card stack" },
    html("div", { class: "heading" },
      rank ? html("span", { class: "rank" }, rank) : [],
      html("h3", {}, hit.id),
      html("span", { class: "hint" }, counted(hit.length, "term"), hit.contributions.length ? "" : " · no match"),
      marks ? relevanceBox(hit.id, marks) : [],
    ),
    neighbours(hit.before),
    content(hit, tint),
    neighbours(hit.after),
    html("div", { class: "scores" }, bars.map((bar) => bar(hit.id))),
    explanation(hit, result, tint),
  );
}

function content(hit, tint) {
  const hasMetadata = Object.keys(hit.metadata).length > 0;
  const text = html("div", { class: "texts" });
  const toggle = html("button", { class: "link", "data-key": `whole ${hit.id}` });
  const show = () => {
    const isWhole = whole.has(hit.id);
    const metadata = isWhole && hasMetadata ? [html("code", { class: "hint" }, JSON.stringify(hit.metadata))] : [];
    text.replaceChildren(...excerpts(hit, tint, isWhole), ...metadata);
    toggle.textContent = isWhole ? "Show less" : `Show ${isCut(hit) ? "the whole text" : "metadata"}`;
  };
  toggle.onclick = () => {
    if (!whole.delete(hit.id)) whole.add(hit.id);
    show();
  };
  show();
  return [text, isCut(hit) || hasMetadata ? toggle : []];
}

const neighbours = (documents = []) =>
  documents.map(({ id, text }) => html("p", { class: "neighbour hint", dir: "auto" }, html("bdi", { class: "field" }, id), text));

function relevanceBox(id, marks) {
  const box = html("input", {
    type: "checkbox",
    "aria-label": `Relevant: ${id}`,
    "data-key": `relevant ${id}`,
    checked: marks.isRelevant(id),
    onchange() {
      marks.mark(id, box.checked);
      // A document that is looked up may be among the hits too.
      for (const twin of document.querySelectorAll(".heading input")) {
        if (twin.dataset.key === box.dataset.key) twin.checked = box.checked;
      }
    },
  });
  return html("label", { class: "row" }, box, "Relevant");
}
