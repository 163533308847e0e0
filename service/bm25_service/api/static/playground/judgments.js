// Each corpus's judgments, in the API's shape: [{query, relevant: {id: grade}}].

const byCorpus = new Map();
const storedAs = (corpus) => `bm25-judgments/${corpus}`;

export function judgmentsOf(corpus) {
  if (!byCorpus.has(corpus)) byCorpus.set(corpus, JSON.parse(sessionStorage.getItem(storedAs(corpus))) ?? []);
  return byCorpus.get(corpus);
}

export function setJudgments(corpus, judgments) {
  byCorpus.set(corpus, judgments);
  try {
    sessionStorage.setItem(storedAs(corpus), JSON.stringify(judgments));
  } catch {
    sessionStorage.removeItem(storedAs(corpus)); // over the quota: they work, but do not outlive a reload
  }
}

export const isRelevant = ({ corpus, query }, id) => judgmentOf(corpus, query)?.relevant[id] > 0;

export function markRelevant({ corpus, query }, id, wanted) {
  const before = judgmentOf(corpus, query);
  const relevant = { ...before?.relevant, [id]: 1 };
  if (!wanted) delete relevant[id];
  const judgments = judgmentsOf(corpus).filter((judgment) => judgment !== before);
  if (Object.keys(relevant).length) judgments.push({ ...before, query, relevant });
  setJudgments(corpus, judgments);
}

const judgmentOf = (corpus, query) =>
  judgmentsOf(corpus).find((judgment) => judgment.query.trim() === query.trim());
