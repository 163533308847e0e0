// The tuning panel: judgments go in, figures and heat maps come out, and settings become the corpus's defaults.

import { Outage, call, corpusPath } from "./api.js";
import { byId } from "./dom.js";
import { counted, fourPlaces } from "./format.js";
import { Judging } from "./judging.js";
import { newestWins } from "./pacing.js";
import {
  inWords,
  isSame,
  storableSettings,
  studySettings,
  unsavedSettings,
  unstorableSettings,
  without,
} from "./settings.js";
import { evaluationFigures, gainInWords } from "./views/figures.js";
import { HeatMap } from "./views/heat-map.js";

// What `tune` varies. Its heat maps hold as long as all the other settings stay.
const TUNED = ["k1", "b", "count_repeats", "fields", "feedback", "alpha", "fusion"];
const BUILT_IN = { k1: 1.2, b: 0.75, alpha: 0.5, fusion: "relative_score" };
const IDS_CHECKED = 10_000; // the check for missing documents is only a hint, so it makes one request

export class TuningPanel {
  #update;
  #service;
  #judging;
  #state;
  #params = {}; // the settings of the latest search, with the defaults filled in
  #tuning = null; // the latest answer of `tune`, with its premise and its heat maps
  #evaluation = null; // the premise of the latest answer of `evaluate`
  #isBusy = false;
  #failure = null;
  #showOutcome = newestWins((text) => this.#showStatus(text), (error) => this.#showStatus(error.message, error));

  /** `update` changes the page's state. */
  constructor(update, service) {
    this.#update = update;
    this.#service = service;
    this.#judging = new Judging(() => update({}), (progress, outcome) => this.#report(progress, outcome));
    byId("tune").onclick = () => this.#work("Tuning…", () => this.#tune());
    byId("evaluate").onclick = () => this.#work("Evaluating…", () => this.#evaluate());
    byId("apply-best").onclick = () => this.#work("Saving…", () => this.#apply(this.#tuning.answer.best));
    byId("apply-present").onclick = () => this.#work("Saving…", () => this.#apply({}));
  }

  show(state, params = this.#params) {
    if (state.corpus !== this.#state?.corpus && !this.#isBusy) this.#showStatus("");
    this.#state = state;
    this.#params = params;
    this.#judging.show(state.corpus);

    const unsaved = inWords(unsavedSettings(state.settings, this.#defaults()));
    byId("unsaved").textContent = unsaved ? `Not saved yet: ${unsaved}.` : "The settings are the corpus's own.";
    byId("apply-present").disabled = !unsaved;
    byId("tune").disabled = byId("evaluate").disabled = !this.#judging.version[0].length;
    byId("tuning").ariaBusy = String(this.#isBusy);

    byId("evaluated").hidden = !holds(this.#evaluation, this.#premise([]));
    const isTuned = holds(this.#tuning?.premise, this.#premise(TUNED));
    byId("tuned").hidden = !isTuned;
    byId("outdated").hidden = isTuned || this.#tuning?.corpus !== state.corpus;
    byId("apply-best").disabled = !isTuned || this.#tuning.answer.verdict !== "improved";
    if (isTuned) this.#markCells();
  }

  /** Call this when the service answers, so that no error about an outage outlasts it. */
  clearOutage() {
    if (this.#failure instanceof Outage) this.#showStatus("That was cut short, but the service answers again.");
  }

  #defaults() {
    return this.#service.corpus(this.#state.corpus)?.defaults ?? {};
  }

  /** All that a figure depends on, but for the settings that are `free`. */
  #premise(free) {
    const { corpus, settings } = this.#state;
    const given = Object.entries(without({ ...this.#defaults(), ...settings }, free)).sort();
    return [corpus, JSON.stringify(given), ...this.#judging.version];
  }

  /** One piece of work runs at a time. Further clicks would only queue behind it and hide its outcome. */
  #work(progress, work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    const outcome = work().finally(() => {
      this.#isBusy = false;
      this.show(this.#state);
    });
    this.#report(progress, outcome);
    this.show(this.#state);
  }

  #report(progress, outcome) {
    this.#showStatus(progress);
    this.#showOutcome(outcome);
  }

  #showStatus(text, failure = null) {
    this.#failure = failure;
    byId("tuning-status").textContent = text;
    byId("tuning-status").classList.toggle("failed", Boolean(failure));
  }

  async #evaluate() {
    const { corpus, settings } = this.#state;
    const [premise, judgments] = [this.#premise([]), this.#judging.sent()];
    const warning = await checkDocuments(corpus, judgments);
    const answer = await study("evaluate", corpus, settings, judgments);
    this.#evaluation = premise;
    byId("evaluated").replaceChildren(...evaluationFigures(answer));
    return warning;
  }

  async #tune() {
    const { corpus, settings } = this.#state;
    const [premise, judgments] = [this.#premise(TUNED), this.#judging.sent()];
    const warning = await checkDocuments(corpus, judgments);
    const answer = await study("tune", corpus, settings, judgments);
    this.#tuning = { corpus, premise, answer, maps: this.#heatMaps(answer) };
    byId("heat-map").replaceChildren(...this.#tuning.maps.map((map) => map.element));
    byId("verdict").textContent = conclusion(answer);
    return warning;
  }

  #heatMaps({ best, grid, fusion_grid: fusionGrid }) {
    const tuned = Object.fromEntries(Object.entries(best).filter(([name]) => TUNED.includes(name)));
    const pick = (cell) => this.#update({ settings: { ...without(this.#state.settings, TUNED), ...cell } }, "cell");
    const map = (points, axes, rest) => new HeatMap(points, axes, without(rest, axes), pick);
    return [
      map(grid, ["k1", "b"], { ...tuned, feedback: null }),
      ...(fusionGrid ? [map(fusionGrid, ["fusion", "alpha"], tuned)] : []),
    ];
  }

  #markCells() {
    const { answer, maps } = this.#tuning;
    const saved = { ...BUILT_IN, ...this.#defaults() };
    const present = { ...saved, ...this.#params, ...this.#state.settings };
    const isChosen = (cell) => Object.entries(cell).every(([name, value]) => isSame(value, present[name]));
    for (const map of maps) map.mark(isChosen, { saved, recommended: answer.verdict === "improved" && answer.best });
  }

  /** The figure that it reports is measured afterwards, on the corpus as every caller now finds it. */
  async #apply(best) {
    const { corpus, settings } = this.#state;
    const judgments = this.#judging.sent();
    const defaults = storableSettings({ ...settings, ...best });
    this.#service.note(await call("PATCH", corpusPath(corpus), { defaults }));
    const rest = unstorableSettings(settings);
    if (settings === this.#state.settings) this.#update({ settings: rest });
    const saved = `Saved as the defaults of ${corpus}: ${inWords(defaults)}.`;
    if (!judgments.length) return saved;
    return study("evaluate", corpus, rest, judgments).then(
      ({ metrics }) => `${saved} On these judgments they give nDCG@10 ${fourPlaces(metrics["ndcg@10"])}.`,
      (error) => `${saved} They could not be measured: ${error.message}`,
    );
  }
}

const holds = (premise, now) => Boolean(premise?.every((part, index) => part === now[index]));

function study(endpoint, corpus, settings, judgments) {
  const body = { ...studySettings(settings, judgments), judgments };
  return call("POST", `${corpusPath(corpus)}/${endpoint}`, body, { slow: true });
}

/** Resolves to a warning, if any. Judgments for another corpus would otherwise just seem to rank badly. */
async function checkDocuments(corpus, judgments) {
  const relevant = judgments.flatMap((each) => Object.keys(each.relevant).filter((id) => each.relevant[id] > 0));
  const ids = [...new Set(relevant)].slice(0, IDS_CHECKED);
  const { total } = await call("POST", `${corpusPath(corpus)}/fetch`, { ids, limit: 1 });
  if (total === ids.length) return "";
  const judged = counted(ids.length, "relevant document");
  if (!total) throw new Error(`${corpus} has none of the ${judged}. Are these judgments for another corpus?`);
  return `${corpus} lacks ${ids.length - total} of the ${judged}, which lowers every figure.`;
}

function conclusion({ verdict, note, gain, best }) {
  const sentences = [
    note,
    gain && gainInWords(gain, "the settings that it started from"),
    verdict === "improved" && `Best: ${inWords(best)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
