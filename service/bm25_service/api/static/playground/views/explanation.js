// The formula with a hit's own numbers filled in. Each is the API's, but for the steps to T and an age.

import { html } from "../dom.js";
import { fourPlaces } from "../format.js";
import { isBaseline } from "../settings.js";
import { originOf } from "./terms.js";

const IDF = {
  lucene: (N, n) => ["ln(1 + ", fraction(`${N} − ${n} + 0.5`, `${n} + 0.5`), ")"],
  classic: (N, n) => ["ln(", fraction(`${N} − ${n} + 0.5`, `${n} + 0.5`), ")"],
  atire: (N, n) => ["ln(", fraction(N, n), ")"],
};

const DAY_MILLISECONDS = 86_400_000;

// The ids of the hits whose explanation is open, so that it stays open while a slider moves.
const opened = new Set();

export function explanation(hit, result, tint) {
  if (!hit.contributions.length) return [];
  const sum = hit.contributions.map(({ score }) => fourPlaces(score)).join(" + ").replaceAll("+ −", "− ");
  const ontoggle = ({ target }) => (target.open ? opened.add(hit.id) : opened.delete(hit.id));
  return html("details", { class: "explanation", open: opened.has(hit.id), ontoggle },
    html("summary", { "data-key": `why ${hit.id}` }, "Why this score"),
    hit.recency === undefined ? [] : recencyWorking(hit, result.params.recency),
    hit.contributions.map((part) =>
      html("div", { class: "working" },
        html("div", {},
          html("mark", { style: tint(part.term) }, part.term),
          html("span", { class: "hint" }, ` tf\u00a0${part.tf}`),
          html("p", { class: "hint" }, originOf(result.terms.find(({ term }) => term === part.term))),
        ),
        html("dl", {}, steps(part, hit, result)),
      ),
    ),
    html("div", { class: "working" }, html("dl", {}, step("total", sum, hit.score))),
  );
}

function steps(part, hit, { terms, stats, params }) {
  const { df, weight } = terms.find(({ term }) => term === part.term);
  const factors = [...(weight === 1 ? [] : [weight]), part.idf, part.tf_weight, hit.recency ?? []].flat();
  return [
    step("idf", params.formula === "tf" ? "1" : IDF[params.idf](stats.documents, df), part.idf),
    tfSteps(part, hit, stats, params),
    step("score", factors.map(fourPlaces).join(" × "), part.score),
  ];
}

function tfSteps(part, hit, stats, params) {
  const { formula, k1, delta } = params;
  const tfStep = (expression) => step("tf weight", expression, part.tf_weight);
  const saturated = (tf, norm = "") => [
    fraction(`${tf} × (${k1} + 1)`, `${tf} + ${k1}${norm}`),
    formula === "bm25+" ? ` + ${delta}` : "",
  ];
  const fields = fieldsHolding(part, hit, stats, params);
  const textAlone = params.fields.join() === "text";

  if (isBaseline(formula)) {
    return tfStep(textAlone ? part.tf : fields.map(({ weight, tf }) => `${weight} × ${tf}`).join(" + "));
  }
  if (textAlone && formula !== "bm25l") return tfStep(saturated(part.tf, ` × (${lengthNorm(fields[0])})`));

  // BM25F: each field's tf is weighed and normalised by itself, and their sum T is saturated.
  const shares = fields.map(({ weight, tf, b, length, average }) => (weight * tf) / (1 - b + (b * length) / average));
  const total = shares.reduce((sum, share) => sum + share);
  const isSum = shares.length > 1;
  return [
    fields.map((field, index) => fieldStep(isSum ? field.name : "T", field, shares[index])),
    isSum ? step("T", shares.map(fourPlaces).join(" + "), total) : [],
    tfStep(saturated(formula === "bm25l" ? `(${fourPlaces(total)} + ${delta})` : fourPlaces(total))),
  ];
}

function fieldsHolding(part, hit, stats, params) {
  const fields = params.fields.map((field) => {
    const [name, weight = 1] = field.split("^");
    return {
      name,
      weight: Number(weight),
      tf: part.tf_by_field?.[name] ?? part.tf,
      b: params.field_b[name] ?? params.b,
      length: hit.length_by_field?.[name] ?? hit.length,
      average: stats.avgdl_by_field?.[name] ?? stats.avgdl,
    };
  });
  return fields.filter(({ tf }) => tf);
}

const lengthNorm = ({ b, length, average }) => `1 − ${b} + ${b} × ${length} / ${fourPlaces(average)}`;

function fieldStep(label, field, share) {
  const { name, weight, tf, length, average } = field;
  return [
    step(label, fraction(`${weight} × ${tf}`, lengthNorm(field)), share),
    note(`${name}: weight ${weight}, tf ${tf}, length ${length}, average ${fourPlaces(average)}`),
  ];
}

function recencyWorking({ metadata, recency }, { key, half_life_days: halfLife, weight, now }) {
  const date = Object.hasOwn(metadata, key) ? metadata[key] : key.split(".").reduce((value, part) => value?.[part], metadata);
  const age = Math.max(0, (millisecondsOf(now) - millisecondsOf(date)) / DAY_MILLISECONDS);
  const isDated = Number.isFinite(age);
  const decay = isDated ? ` + ${weight} × 0.5^(${age.toFixed(2)} / ${halfLife})` : "";
  return html("div", { class: "working" },
    html("dl", {},
      step("recency", `1 − ${weight}${decay}`, recency),
      note(isDated ? `${key} ${date}, ${age.toFixed(2)} days old` : `no date under ${key}`),
    ),
  );
}

/** Of Unix seconds or an ISO date. The service takes a time without a zone as UTC, and a browser would not. */
function millisecondsOf(date) {
  if (typeof date === "number") return 1000 * date;
  if (!/^\d{4}-\d\d-\d\d/.test(date)) return NaN;
  return Date.parse(/[T ][\d:.]+$/.test(date) ? `${date}Z` : date);
}

function step(name, expression, value) {
  const outcome = [" = ", html("b", {}, fourPlaces(value))];
  return [html("dt", { class: "hint" }, name), html("dd", {}, expression, outcome)];
}

const note = (text) => html("dd", { class: "note hint" }, text);

/** Stacked for the eye. Copied or read aloud, it is (above) / (below). */
function fraction(above, below) {
  const unseen = (text) => html("span", { class: "unseen" }, text);
  return html("span", { class: "fraction" },
    html("span", {}, unseen("("), above, unseen(") / ")),
    html("span", {}, unseen("("), below, unseen(")")),
  );
}
