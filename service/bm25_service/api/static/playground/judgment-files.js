// Reads the API's JSON list of judgments, BEIR's queries.jsonl with a qrels table, and a TREC run of vector hits.
// `File.text()` drops a byte order mark.

const KINDS = { json: "list", jsonl: "queries", tsv: "qrels", run: "run", trec: "run", txt: "run" };
const RUN_DEPTH = 100; // as on the command line

/** BEIR keeps its two files in different folders, so the one that is picked first waits for the other. */
export class JudgmentFiles {
  #waiting = {};

  /** Resolves to the judgments that were `loaded`, and a `note`. A run adds to those, or else to the `present`. */
  async read(files, present) {
    const { list, queries, qrels, run } = { ...this.#waiting, ...byKind(files) };
    this.#waiting = {};
    const loaded = [...(list ? await readList(list) : []), ...(queries && qrels ? await readBeir(queries, qrels) : [])];
    if (Boolean(queries) !== Boolean(qrels)) {
      this.#waiting = { queries, qrels, run };
      const other = queries ? "the .tsv file in the qrels folder" : "queries.jsonl";
      return { loaded, note: `${(queries ?? qrels).name} is half of the judgments. Now load ${other}.` };
    }
    return { loaded: run ? await withRun(loaded.length ? loaded : present, run) : loaded, note: "" };
  }
}

function byKind(files) {
  const found = {};
  for (const file of files) {
    const kind = KINDS[file.name.toLowerCase().split(".").at(-1)];
    if (!kind) throw new Error(`${file.name} must end in one of: .${Object.keys(KINDS).join(", .")}.`);
    if (kind in found) throw new Error(`Load ${found[kind].name} and ${file.name} one after the other.`);
    found[kind] = file;
  }
  return found;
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
  return Array.from(grades, ([id, relevant]) => ({ id, query: texts.get(id), relevant: Object.fromEntries(relevant) }));
}

/** The judgments from BEIR's files, each with its best hits in the run. As in trec_eval, scores decide. */
async function withRun(judgments, run) {
  const hits = new Map(judgments.filter(({ id }) => id).map(({ id }) => [id, []]));
  for (const { line, place } of await linesOf(run)) {
    const [queryId, , id, , score, ...tag] = line.trim().split(/\s+/);
    if (tag.length !== 1 || !Number.isFinite(Number(score))) {
      throw new Error(`${place} must be: query id, Q0, document id, rank, score and tag.`);
    }
    hits.get(queryId)?.push({ id, score: Number(score) });
  }
  if (![...hits.values()].some((found) => found.length)) {
    throw new Error(`${run.name} has hits for none of the judged queries. Load their BEIR files first.`);
  }
  const best = (id) => hits.get(id).sort((one, other) => other.score - one.score).slice(0, RUN_DEPTH);
  return judgments.filter(({ id }) => id).map((judgment) => ({ ...judgment, vector_hits: best(judgment.id) }));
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
