// The formula with a hit's own numbers filled in. It is only written out here: each value is the API's.

import { html } from "../dom.js";
import { fourPlaces } from "../format.js";

const IDF = {
  lucene: (N, n) => ["ln(1 + ", fraction(`${N} − ${n} + 0.5`, `${n} + 0.5`), ")"],
  classic: (N, n) => ["ln(", fraction(`${N} − ${n} + 0.5`, `${n} + 0.5`), ")"],
  atire: (N, n) => ["ln(", fraction(N, n), ")"],
};

// The ids of the hits whose explanation is open, so that it stays open while a slider moves.
const opened = new Set();

export function explanation(hit, result, tint) {
  if (!hit.contributions.length) return [];
  const sum = hit.contributions.map(({ score }) => fourPlaces(score)).join(" + ").replaceAll("+ −", "− ");
  const ontoggle = ({ target }) => (target.open ? opened.add(hit.id) : opened.delete(hit.id));
  return html("details", { class: "explanation", open: opened.has(hit.id), ontoggle },
    html("summary", {}, "Why this score"),
    hit.contributions.map((part) =>
      html("div", { class: "working" },
        html("div", {},
          html("mark", { style: tint(part.term) }, part.term),
          html("span", { class: "hint" }, ` tf\u00a0${part.tf}`),
        ),
        html("dl", {}, steps(part, hit, result)),
      ),
    ),
    html("div", { class: "working" }, html("dl", {}, step("total", sum, hit.score))),
  );
}

function steps(part, hit, { terms, stats, params }) {
  const { df, weight } = terms.find(({ term }) => term === part.term);
  const factors = [...(weight === 1 ? [] : [weight]), part.idf, part.tf_weight];
  return [
    step("idf", params.formula === "tf" ? "1" : IDF[params.idf](stats.documents, df), part.idf),
    tfSteps(part, hit, stats, params),
    step("score", factors.map(fourPlaces).join(" × "), part.score),
  ];
}

function tfSteps(part, { length }, { avgdl }, params) {
  const { formula, k1, delta, fields } = params;
  const tfStep = (expression) => step("tf weight", expression, part.tf_weight);
  const saturated = (tf, norm = "") => [
    fraction(`${tf} × (${k1} + 1)`, `${tf} + ${k1}${norm}`),
    formula === "bm25+" ? ` + ${delta}` : "",
  ];
  const b = params.field_b.text ?? params.b;
  const norm = `1 − ${b} + ${b} × ${length} / ${fourPlaces(avgdl)}`;
  const textAlone = fields.join() === "text";

  if (formula === "tf" || formula === "tfidf") return tfStep(textAlone ? part.tf : fieldSum(part, params));
  if (textAlone && formula !== "bm25l") return tfStep(saturated(part.tf, ` × (${norm})`));
  return [
    step("T", textAlone ? fraction(part.tf, norm) : fieldSum(part, params, lengthNorm(params, norm))),
    tfStep(saturated(formula === "bm25l" ? `(T + ${delta})` : "T")),
  ];
}

/** BM25F's sum over the fields that hold the term. `divide` applies a field's length norm. */
function fieldSum({ tf, tf_by_field: counts }, { fields }, divide = (count) => count) {
  return fields
    .map((field) => field.split("^"))
    .map(([name, weight = 1]) => ({ name, weight, count: counts?.[name] ?? tf }))
    .filter(({ count }) => count)
    .map(({ name, weight, count }, index) => [index ? " + " : "", divide(`${weight} × ${count}`, name)]);
}

/** The API gives the lengths of `text` alone, so those of other fields stay in words. */
const lengthNorm = (params, textNorm) => (count, field) => {
  const b = params.field_b[field] ?? params.b;
  return fraction(count, field === "text" ? textNorm : `1 − ${b} + ${b} × ${field} length / average`);
};

function step(name, expression, value) {
  const outcome = value === undefined ? [] : [" = ", html("b", {}, fourPlaces(value))];
  return [html("dt", { class: "hint" }, name), html("dd", {}, expression, outcome)];
}

/** Stacked for the eye. Copied or read aloud, it is (above) / (below). */
function fraction(above, below) {
  const unseen = (text) => html("span", { class: "unseen" }, text);
  return html("span", { class: "fraction" },
    html("span", {}, unseen("("), above, unseen(") / ")),
    html("span", {}, unseen("("), below, unseen(")")),
  );
}
