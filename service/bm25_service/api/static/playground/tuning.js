// The tuning panel: judgments go in, a heat map comes out, and its best becomes the corpus's defaults.

import { call, corpusPath } from "./api.js";
import { byId } from "./dom.js";
import { counted } from "./format.js";
import { readJudgments } from "./judgment-files.js";
import { judgmentsOf, setJudgments } from "./judgments.js";
import { newestWins } from "./pacing.js";
import { heatMap, selectCell } from "./views/heat-map.js";

export class TuningPanel {
  #update;
  #state;
  #run = null; // the latest call of `tune`: its state, its judgments and, once there, its answer

  /** `update` changes the page's state. */
  constructor(update) {
    this.#update = update;
    byId("tune").onclick = () => report("Tuning…", this.#tune());
    byId("apply-best").onclick = () => report("Saving…", this.#apply(this.#run.answer.best));
    byId("apply-present").onclick = () => report("Saving…", this.#apply({}));
    byId("clear-judgments").onclick = () => this.#judge(this.#state.corpus, []);
    byId("judgment-files").onchange = ({ target }) => {
      report("Reading…", this.#load([...target.files]));
      target.value = ""; // or choosing the same file again would fire no event
    };
  }

  show(state) {
    this.#state = state;
    const judgments = judgmentsOf(state.corpus);
    if (this.#run && (this.#run.judgments !== judgments || premise(this.#run.state) !== premise(state))) {
      this.#run = null;
      showStatus("");
    }
    byId("judged").textContent = counted(judgments.length, "judged query", "judged queries");
    byId("tune").disabled = byId("clear-judgments").disabled = !judgments.length;
    byId("tuned").hidden = !this.#run?.answer;
    selectCell(byId("heat-map"), state.settings);
  }

  async #load(files) {
    const { corpus } = this.#state;
    this.#judge(corpus, await readJudgments(files));
    return "";
  }

  #judge(corpus, judgments) {
    setJudgments(corpus, judgments);
    this.#update({});
  }

  async #tune() {
    const state = this.#state;
    const run = (this.#run = { state, judgments: judgmentsOf(state.corpus) });
    this.show(state);
    const body = { ...state.settings, judgments: run.judgments };
    run.answer = await call("POST", `${corpusPath(state.corpus)}/tune`, body);
    if (run === this.#run) this.#showAnswer(run.answer);
    return "";
  }

  #showAnswer(answer) {
    const pick = (cell) => this.#update({ settings: { ...this.#state.settings, ...cell } });
    byId("heat-map").replaceChildren(heatMap(answer.grid, pick));
    byId("verdict").textContent = conclusion(answer);
    byId("apply-best").disabled = answer.verdict !== "improved";
    this.show(this.#state);
  }

  async #apply(best) {
    const { corpus, settings } = this.#state;
    await call("PATCH", corpusPath(corpus), { defaults: { ...settings, ...best } });
    if (corpus === this.#state.corpus) this.#update({ settings: {} });
    return `Saved as the defaults of ${corpus}.`;
  }
}

/** What a heat map takes as given: all but its own two axes. */
function premise({ corpus, settings: { k1, b, ...others } }) {
  return JSON.stringify([corpus, others]);
}

function conclusion({ verdict, note, best }) {
  const settings = Object.entries(best).map(([name, value]) => `${name}\u00a0${JSON.stringify(value)}`);
  return verdict === "improved" ? `${note} Best: ${settings.join(", ")}.` : note;
}

function showStatus(text, failed = false) {
  byId("tuning-status").textContent = text;
  byId("tuning-status").classList.toggle("failed", failed);
}

const showOutcome = newestWins(showStatus, (error) => showStatus(error.message, true));

function report(progress, outcome) {
  showStatus(progress);
  showOutcome(outcome);
}
