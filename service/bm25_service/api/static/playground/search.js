// The requests behind the page. It computes no score of its own.

import { call, corpusPath } from "./api.js";
import { searchSettings, without } from "./settings.js";

const INCLUDE = ["text", "fields", "metadata", "contributions", "highlights"];
const PAGE_SIZES = { corpus: 10, calculator: 100 };
const CURVE_COUNTS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const CURVE_LENGTHS = [10, 20, 30]; // evenly spaced, so the middle one is the average

export function searchRequest({ corpus, query, documents, page, settings }) {
  const size = corpus ? PAGE_SIZES.corpus : PAGE_SIZES.calculator;
  const paging = { top_k: size, ...(page > 1 && { offset: size * (page - 1) }), count: true };
  const body = { query, ...searchSettings(settings), include: INCLUDE, ...paging };
  if (corpus) return { path: `${corpusPath(corpus)}/query`, body };
  const texts = documents.split("\n").filter((line) => line.trim());
  const named = texts.map((text, index) => ({ id: `doc-${index + 1}`, text }));
  return { path: "v1/score", body: { ...body, documents: named } };
}

/** The ranking, the same hits under the baseline formula, the saturation curves and the document looked up. */
export async function search(state) {
  const { path, body } = searchRequest(state);
  const result = await call("POST", path, body);
  const [baseline, curves, matching, explanation] = await Promise.all([
    call("POST", path, {
      ...body,
      ids: result.hits.map((hit) => hit.id),
      offset: 0,
      formula: state.baseline,
      include: ["contributions"],
      facets: null,
      context: null,
      feedback: null, // it would add other terms than those shown
      min_normalized_score: 0, // a corpus may default to a cut-off, which the baselines refuse
    }),
    saturationCurves(result.params),
    state.corpus ? result.total : countMatching(result, body),
    state.corpus && state.id ? explain(state) : null,
  ]);
  return { state, result, baseline, curves, matching, explanation };
}

/** The calculator ranks every document, also those that hold no term. The least cut-off leaves them out. */
async function countMatching({ hits, total }, body) {
  if (hits.length === total) return hits.filter((hit) => hit.contributions.length).length;
  const positive = { formula: "bm25", idf: "lucene", min_normalized_score: Number.EPSILON };
  return (await call("POST", "v1/score", { ...body, ...positive, top_k: 0, offset: 0 })).total;
}

function explain({ corpus, query, id, settings }) {
  const body = { query, ...without(searchSettings(settings), ["facets"]), ids: [id], include: INCLUDE };
  return call("POST", `${corpusPath(corpus)}/explain`, body);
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
