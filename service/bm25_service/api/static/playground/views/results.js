// The answer to a search: its terms, its hits, and what became of the document that was looked up.

import { byId, html, redraw } from "../dom.js";
import { counted, fourPlaces } from "../format.js";
import { inWords, isBaseline } from "../settings.js";
import { scoreBars } from "./bars.js";
import { hitCard } from "./hit.js";
import { facetRows, termChips, tints } from "./terms.js";

/** `corpus` is its entry in the list of corpora, if any. `actions` is what the user can do with the results. */
export function showResults(answer, corpus, actions) {
  const { state, result, baseline, explanation } = answer;
  const tint = tints(result.terms);
  const marks = state.corpus ? actions : null;
  const bars = [scoreBars(result, tint), scoreBars(ranksOnPage(baseline, result.params.offset), tint)];
  const cards = result.hits.map((hit) =>
    hitCard(hit, result, { tint, bars, marks, rank: hit.contributions.length ? hit.rank : null }),
  );
  byId("summary").textContent = summary(answer);
  byId("limits").textContent = limitsInWords(answer, corpus);
  redraw("terms", termChips(result, tint));
  redraw("facets", facetRows(result, actions.narrow));
  redraw("hits", cards.length ? cards : [emptyNotice(state, result)]);
  redraw("pages", pageButtons(state, result, actions.turnTo));
  redraw("looked-up", explanation ? fate(explanation, marks) : []);
}

/** The baseline ranks only the hits of this page, and so deals out this page's ranks among them. */
const ranksOnPage = (baseline, offset) => ({
  ...baseline,
  hits: baseline.hits.map((hit) => ({ ...hit, rank: hit.rank + offset })),
});

function summary({ state, result: { hits, total, stats, params }, matching }) {
  const documents = counted(stats.documents, "document");
  const found = state.corpus
    ? `${counted(total, "result")}${params.group_by ? " before grouping" : ""} · ${documents}`
    : `${matching.toLocaleString("en")} of ${documents} ${matching === 1 ? "matches" : "match"}`;
  const shown = hits.length && hits.length < total ? `Ranks ${hits[0].rank} to ${hits.at(-1).rank} · ` : "";
  return `${shown}${found} · average length ${fourPlaces(stats.avgdl)}`;
}

/** The settings in force that keep a document out although it holds a word of the query. */
function limitsInWords({ state: { settings }, result: { params } }, corpus) {
  const { operator, minimum_match: fewest, min_normalized_score: cutOff, group_by: group } = params;
  const limits = Object.entries({
    operator: operator !== "or" && operator,
    minimum_match: operator === "or" && fewest > 1 && fewest,
    phrases: settings.phrases,
    exclude: settings.exclude,
    filter: settings.filter,
    min_normalized_score: cutOff,
    group_by: group,
  }).filter(([, value]) => value);
  const searched = params.fields.map((field) => field.split("^")[0]);
  const unsearched = ["text", ...(corpus?.fields ?? [])].filter((field) => !searched.includes(field));
  const isCutOffSetAside = isBaseline(params.formula) && { ...corpus?.defaults, ...settings }.min_normalized_score;
  const sentences = [
    limits.length && `Hits are limited by ${inWords(Object.fromEntries(limits))}.`,
    unsearched.length && `Not searched: ${unsearched.join(", ")}.`,
    isCutOffSetAside && "This formula has no normalized score, so the cut-off is set aside.",
  ];
  return sentences.filter(Boolean).join(" ");
}

function emptyNotice({ corpus, page }, { stats, terms }) {
  let notice = "No document holds a word of this query.";
  if (terms.some(({ df }) => df)) notice = "Some documents hold these words, but none is within the limits above.";
  if (page > 1) notice = "There are no hits on this page.";
  if (!terms.length) notice = "Type a query to rank the documents.";
  if (!stats.documents) notice = corpus ? "There are no documents to search." : "Paste some documents to rank.";
  return html("li", { class: "empty card hint" }, notice);
}

function pageButtons({ page }, { hits, total, params }, turnTo) {
  const hasNext = hits.length === params.top_k && params.offset + hits.length < total;
  const button = (label, to) => html("button", { "data-key": label, onclick: () => turnTo(to) }, label);
  return [...(page > 1 ? [button("Previous", page - 1)] : []), ...(hasNext ? [button("Next", page + 1)] : [])];
}

function fate(explanation, marks) {
  const [{ rank, reasons, hit }] = explanation.documents;
  const tint = tints(explanation.terms);
  const bars = [scoreBars({ ...explanation, hits: hit ? [{ ...hit, rank }] : [] }, tint)];
  return [
    html("ul", { class: "reasons", role: "status" }, reasons.map(({ detail }) => html("li", {}, detail.replaceAll("`", "")))),
    ...(hit ? [html("ul", {}, hitCard(hit, explanation, { tint, bars, marks, rank }))] : []),
  ];
}
