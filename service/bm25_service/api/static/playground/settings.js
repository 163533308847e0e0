// The keys of a query that the page can set: where each applies, and how it is put into words.

import { counted } from "./format.js";

const BASELINES = ["tf", "tfidf"];
const FUSION = ["alpha", "fusion"]; // only judgments with vector hits have a use for them
const NOT_STORED = ["phrases", "exclude", "filter"];
const NOT_STUDIED = ["facets", "context"];

export const isBaseline = (formula) => BASELINES.includes(formula);

export const without = (object, names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));

export const isSame = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/** The baselines have no normalized score, so they set a cut-off aside, also one that is the corpus's. */
const usable = (settings) => (isBaseline(settings.formula) ? { ...settings, min_normalized_score: 0 } : settings);

export const searchSettings = (settings) => without(usable(settings), FUSION);

export const studySettings = (settings, judgments) =>
  without(usable(settings), [...NOT_STUDIED, ...(judgments.some((each) => each.vector_hits) ? [] : FUSION)]);

export const storableSettings = (settings) => without(usable(settings), NOT_STORED);

/** What saving these settings would change in a corpus's defaults. */
export function unsavedSettings(settings, defaults) {
  const storable = Object.entries(storableSettings(settings));
  return Object.fromEntries(storable.filter(([name, value]) => !isSame(value, defaults[name])));
}

/** The settings that stay with the search, since a corpus has no defaults for them. */
export const unstorableSettings = (settings) =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => NOT_STORED.includes(name)));

const quoted = (texts) => texts.map((text) => `“${text}”`).join(" and ");

const IN_WORDS = {
  feedback: ({ documents, terms, weight }) =>
    terms ? `of ${counted(terms, "term")} from ${counted(documents, "hit")} at weight ${weight}` : "on",
  recency: ({ key, half_life_days: days }) => `by ${key}${days ? `, halved in ${counted(days, "day")}` : ""}`,
  synonyms: (groups) => `in ${counted(groups.length, "group")}`,
  stopwords: (words) => (Array.isArray(words) ? `of ${counted(words.length, "word")}` : words),
  context: () => "on",
  phrases: quoted,
  exclude: quoted,
  filter: JSON.stringify,
};

export function valueInWords(name, value) {
  if (value === null || value === false) return "off";
  if (value === true) return "on";
  if (Array.isArray(value) && !value.length) return "none";
  if (name in IN_WORDS) return IN_WORDS[name](value);
  if (Array.isArray(value)) return value.join(" + ");
  return typeof value === "object" ? Object.entries(value).map((pair) => pair.join(" ")).join(" + ") : `${value}`;
}

/** Such as "k1 0.9, fields title^2 + text, feedback off". The names are the API's. */
export const inWords = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `${name} ${valueInWords(name, value)}`)
    .join(", ");
