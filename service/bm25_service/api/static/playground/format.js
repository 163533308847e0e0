export const FORMULA_NAMES = { bm25: "BM25", "bm25+": "BM25+", bm25l: "BM25L", tfidf: "TF-IDF", tf: "Raw TF" };

export const fourPlaces = (number) => number.toFixed(4).replace("-", "−");

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
