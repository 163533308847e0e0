// Reads the API's JSON list of judgments, or BEIR's queries.jsonl with a qrels table.
// `File.text()` drops a byte order mark.

export async function readJudgments(files) {
  const [list, queries, qrels] = [".json", ".jsonl", ".tsv"].map((ending) =>
    files.find((file) => file.name.toLowerCase().endsWith(ending)),
  );
  if (list && files.length === 1) return readList(list);
  if (queries && qrels && files.length === 2) return readBeir(queries, qrels);
  throw new Error("Choose one .json file, or queries.jsonl and a qrels .tsv together.");
}

async function readList(file) {
  const judgments = parseJson(await file.text(), file.name);
  if (!Array.isArray(judgments) || !judgments.length) throw new Error(`${file.name} must list judgments.`);
  const flawed = judgments.findIndex((judgment) => !isJudgment(judgment));
  if (flawed >= 0) {
    throw new Error(`${file.name}, item ${flawed + 1} must be {"query": text, "relevant": {id: grade}}.`);
  }
  return judgments;
}

const isJudgment = (value) =>
  typeof value?.query === "string" &&
  value.relevant instanceof Object &&
  !Array.isArray(value.relevant) &&
  Object.values(value.relevant).every(Number.isFinite);

async function readBeir(queries, qrels) {
  const texts = await readQueries(queries);
  const grades = new Map();
  for (const { line, place } of await linesOf(qrels)) {
    if (line.startsWith("query-id\t")) continue;
    const [, queryId, id, grade] = line.match(/^([^\t]+)\t([^\t]+)\t(-?\d+)\s*$/) ?? [];
    if (!grade) throw new Error(`${place} must hold a query id, a document id and a grade, between tabs.`);
    if (!texts.has(queryId)) throw new Error(`${place} names a query that ${queries.name} lacks.`);
    if (!grades.has(queryId)) grades.set(queryId, new Map());
    grades.get(queryId).set(id, Number(grade));
  }
  if (!grades.size) throw new Error(`${qrels.name} holds no judgments.`);
  return Array.from(grades, ([queryId, relevant]) => ({
    query: texts.get(queryId),
    relevant: Object.fromEntries(relevant),
    ignore: relevant.has(queryId) ? [] : [queryId], // in some collections, a query is also a document
  }));
}

async function readQueries(file) {
  const texts = new Map();
  for (const { line, place } of await linesOf(file)) {
    const query = parseJson(line, place);
    if (typeof query?.text !== "string" || !("_id" in query)) throw new Error(`${place} needs _id and text.`);
    texts.set(String(query._id), query.text);
  }
  return texts;
}

async function linesOf(file) {
  const lines = (await file.text()).split(/\r?\n/);
  return lines
    .map((line, index) => ({ line, place: `${file.name}, line ${index + 1}` }))
    .filter(({ line }) => line.trim());
}

function parseJson(text, place) {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${place} is not valid JSON: ${cause.message}`, { cause });
  }
}
