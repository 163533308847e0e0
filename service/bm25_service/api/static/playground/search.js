// The requests behind the page. It computes no score of its own.

import { call, corpusPath } from "./api.js";

const INCLUDE = ["text", "fields", "contributions", "highlights"];
const SHOWN_HITS = { corpus: 10, calculator: 100 };
const CURVE_COUNTS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const CURVE_LENGTHS = [10, 20, 30]; // evenly spaced, so the middle one is the average

export function searchRequest({ corpus, query, documents, settings }) {
  const body = { query, ...settings, include: INCLUDE, count: true };
  if (corpus) return { path: `${corpusPath(corpus)}/query`, body: { ...body, top_k: SHOWN_HITS.corpus } };
  const texts = documents.split("\n").filter((line) => line.trim());
  const named = texts.map((text, index) => ({ id: `doc-${index + 1}`, text }));
  return { path: "v1/score", body: { ...body, top_k: SHOWN_HITS.calculator, documents: named } };
}

/** The ranking, the same hits under the baseline formula, and the saturation curves. */
export async function search(state) {
  const { path, body } = searchRequest(state);
  const result = await call("POST", path, body);
  const [baseline, curves] = await Promise.all([
    call("POST", path, {
      ...body,
      ids: result.hits.map((hit) => hit.id),
      formula: state.baseline,
      include: ["contributions"],
      feedback: null, // it would add other terms than those shown
      min_normalized_score: 0, // a corpus may default to a cut-off, which the baselines refuse
    }),
    saturationCurves(result.params),
  ]);
  return { state, result, baseline, curves };
}

/** Scores made-up documents that hold one term 0 to 10 times, at each of three lengths. */
async function saturationCurves({ k1, b, formula, delta }) {
  const idOf = (tf, length) => `${tf} in ${length}`;
  const documents = CURVE_LENGTHS.flatMap((length) =>
    CURVE_COUNTS.map((tf) => ({ id: idOf(tf, length), text: "x ".repeat(tf) + "y ".repeat(length - tf) })),
  );
  const body = { query: "x", documents, k1, b, formula, delta, include: ["contributions"] };
  const { hits, stats } = await call("POST", "v1/score", body);
  const weights = new Map(hits.map((hit) => [hit.id, hit.contributions[0]?.tf_weight ?? 0]));
  return CURVE_LENGTHS.map((length) => ({
    relativeLength: length / stats.avgdl,
    weights: CURVE_COUNTS.map((tf) => weights.get(idOf(tf, length))),
  }));
}
