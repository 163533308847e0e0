// The controls under "More options". Each sets the query key of its name.
//
// A switch has the value that it takes when `on` and `off`. A text has `read` and `write`, and is empty
// while the corpus's default holds. Where that default can be set aside, typing "none" gives `none`.

const list = (separator) => ({
  read: (text) => text.split(separator).map((item) => item.trim()).filter(Boolean),
  write: (items) => items.join(`${separator} `),
});
const COMMAS = list(",");
const TEXT = { read: String, write: String };
const NUMBER = { read: readNumber, write: String };
const SWITCH = { on: true, off: false };

const STOPWORDS = {
  read: (text) => (text.includes(",") ? COMMAS.read(text) : text),
  write: (value) => (Array.isArray(value) ? `${COMMAS.write(value)}${value.length === 1 ? "," : ""}` : value),
};
const SYNONYMS = {
  read: (text) => list(";").read(text).map(COMMAS.read),
  write: (groups) => groups.map(COMMAS.write).join("; "),
};
const RECENCY = {
  read(text) {
    const [key, days, weight] = COMMAS.read(text);
    return { key, ...(days && { half_life_days: readNumber(days) }), ...(weight && { weight: readNumber(weight) }) };
  },
  write: ({ key, half_life_days: days, weight }) => COMMAS.write([key, days, weight].filter((part) => part != null)),
};
const JSON_TEXT = { read: JSON.parse, write: JSON.stringify };

function readNumber(text) {
  if (!Number.isFinite(Number(text))) throw new Error(`“${text}” is not a number.`);
  return Number(text);
}

/** Pasted documents have no fields or metadata and are all ranked, so only some groups apply to them. */
export const OPTION_GROUPS = [
  {
    title: "Words",
    forPasted: true,
    options: [
      { name: "case_sensitive", label: "Match case", ...SWITCH },
      { name: "count_repeats", label: "Count repeats in the query", ...SWITCH },
      { name: "typos", label: "Repair typos", ...SWITCH },
      { name: "feedback", label: "Add terms from the best hits", on: {}, off: null },
      { name: "stopwords", label: "Stop words", example: "english", none: [], ...STOPWORDS },
      { name: "synonyms", label: "Synonyms", example: "k8s, kubernetes; fk, foreign key", none: [], ...SYNONYMS },
    ],
  },
  {
    title: "Matching",
    options: [
      { name: "fields", label: "Fields", example: "title^2, text", ...COMMAS },
      { name: "operator", label: "Operator", choices: ["or", "and", "and_cross"], ...TEXT },
      { name: "minimum_match", label: "Fewest words", example: "2", ...NUMBER },
      { name: "phrases", label: "Phrases", example: "rate limit; api key", ...list(";") },
      { name: "exclude", label: "Exclude", example: "draft; old plan", ...list(";") },
      { name: "filter", label: "Filter", example: '{"year": 2025}', ...JSON_TEXT },
      { name: "min_normalized_score", label: "Cut-off", example: "0.3", none: 0, ...NUMBER },
    ],
  },
  {
    title: "Results",
    options: [
      { name: "group_by", label: "Group by", example: "source", none: null, ...TEXT },
      { name: "group_size", label: "Hits a group", example: "2", ...NUMBER },
      { name: "facets", label: "Facets", example: "topic, year", none: [], ...COMMAS },
      { name: "recency", label: "Recency", example: "key, half-life in days", none: null, ...RECENCY },
      { name: "context", label: "Show neighbouring passages", on: {}, off: null },
    ],
  },
];

export const OPTIONS = OPTION_GROUPS.flatMap(({ options }) => options);

export const CORPUS_ONLY = OPTION_GROUPS.filter(({ forPasted }) => !forPasted)
  .flatMap(({ options }) => options)
  .map(({ name }) => name);
