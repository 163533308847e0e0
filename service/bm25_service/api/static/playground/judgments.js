// Each corpus's judgments, in the API's shape: [{query, relevant: {id: grade}}]. One that was read from BEIR's
// files also has its query's `id`. They are kept in the browser, so they outlive the tab.

const byKey = new Map();
const unkept = new Set(); // the keys of those that were too large for the browser's storage

// Services behind one proxy share an origin, so the path tells them apart.
const keyOf = (corpus) => `bm25-judgments${location.pathname}${corpus}`;

window.addEventListener("storage", ({ key }) => unkept.has(key) || byKey.delete(key)); // another tab wrote
window.addEventListener("beforeunload", (event) => unkept.size && event.preventDefault()); // asks the user

export const areKept = (corpus) => !unkept.has(keyOf(corpus));

export function judgmentsOf(corpus) {
  const key = keyOf(corpus);
  if (!byKey.has(key)) byKey.set(key, JSON.parse(localStorage.getItem(key)) ?? []);
  return byKey.get(key);
}

export function setJudgments(corpus, judgments) {
  const key = keyOf(corpus);
  byKey.set(key, judgments);
  try {
    if (judgments.length) localStorage.setItem(key, JSON.stringify(judgments));
    else localStorage.removeItem(key);
    unkept.delete(key);
  } catch {
    unkept.add(key);
  }
}

/** As the API takes them. In some collections a query is also a document, which should not be its own hit. */
export const asSent = (judgments, ignoreIdenticalIds) =>
  judgments.map(({ id, ...judgment }) => (id && ignoreIdenticalIds ? { ...judgment, ignore: [id] } : judgment));

/** Adds loaded judgments to the present ones, and counts the present grades that they would change. */
export function merged(present, loaded) {
  const judgments = [...present];
  const placesByText = Map.groupBy(present.keys(), (place) => present[place].query.trim());
  let changed = 0;
  for (const judgment of loaded) {
    // A collection can have two queries with one text, so each present judgment takes in at most one.
    const place = placesByText.get(judgment.query.trim())?.shift() ?? judgments.length;
    const before = judgments[place]?.relevant ?? {};
    const relevant = { ...before, ...judgment.relevant };
    changed += Object.entries(before).filter(([id, grade]) => relevant[id] !== grade).length;
    judgments[place] = { ...judgments[place], ...judgment, relevant };
  }
  return { judgments, changed };
}

export const isRelevant = ({ corpus, query }, id) => judgmentOf(corpus, query)?.relevant[id] > 0;

export function markRelevant({ corpus, query }, id, wanted) {
  const before = judgmentOf(corpus, query);
  const relevant = { ...before?.relevant, [id]: 1 };
  if (!wanted) delete relevant[id];
  const judgments = judgmentsOf(corpus).filter((judgment) => judgment !== before);
  if (Object.keys(relevant).length || before?.vector_hits) judgments.push({ ...before, query, relevant });
  setJudgments(corpus, judgments);
}

const judgmentOf = (corpus, query) =>
  judgmentsOf(corpus).find((judgment) => judgment.query.trim() === query.trim());
