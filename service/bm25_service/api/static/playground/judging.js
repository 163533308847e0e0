// The part of the tuning panel that loads, downloads and clears judgments.

import { byId, html } from "./dom.js";
import { counted } from "./format.js";
import { JudgmentFiles } from "./judgment-files.js";
import { areKept, asSent, judgmentsOf, merged, setJudgments } from "./judgments.js";

const judgedQueries = (count) => counted(count, "judged query", "judged queries");

export class Judging {
  #corpus;
  #files = new JudgmentFiles();
  #onChange;

  /** `report` takes a word on the work in hand, and a promise of the word on its outcome. */
  constructor(onChange, report) {
    this.#onChange = onChange;
    byId("ignore-identical").onchange = onChange;
    byId("download-judgments").onclick = () => this.#download();
    byId("clear-judgments").onclick = () => this.#clear();
    byId("judgment-files").onchange = ({ target }) => {
      report("Reading…", this.#load([...target.files]));
      target.value = ""; // or choosing the same file again would fire no event
    };
  }

  /** Equal as long as `sent` gives the same judgments. */
  get version() {
    return [judgmentsOf(this.#corpus), byId("ignore-identical").checked];
  }

  sent() {
    return asSent(...this.version);
  }

  show(corpus) {
    if (corpus !== this.#corpus) this.#files = new JudgmentFiles();
    this.#corpus = corpus;
    const judgments = judgmentsOf(corpus);
    const fused = judgments.filter((each) => each.vector_hits).length;
    byId("judged").textContent = judgedQueries(judgments.length) + (fused ? `, ${fused} with vector hits` : "");
    byId("download-judgments").disabled = byId("clear-judgments").disabled = !judgments.length;
    byId("ignore-identical").closest("label").hidden = !judgments.some((each) => each.id);
    byId("unkept").hidden = areKept(corpus);
  }

  async #load(files) {
    const corpus = this.#corpus;
    const { loaded, note } = await this.#files.read(files, judgmentsOf(corpus));
    if (!loaded.length) return note;
    const { judgments, changed } = merged(judgmentsOf(corpus), loaded);
    if (changed && !confirm(`This changes ${counted(changed, "grade")} that you have now. Load it?`)) {
      return "Nothing was loaded.";
    }
    setJudgments(corpus, judgments);
    this.#onChange();
    return `Loaded ${judgedQueries(loaded.length)}. ${note}`.trim();
  }

  #download() {
    const lines = this.sent().map((judgment) => JSON.stringify(judgment));
    const href = URL.createObjectURL(new Blob([`[\n${lines.join(",\n")}\n]\n`], { type: "application/json" }));
    html("a", { href, download: `${this.#corpus}-judgments.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000); // the browser reads it after the click has returned
  }

  #clear() {
    if (!confirm(`Delete the ${judgedQueries(judgmentsOf(this.#corpus).length)} of ${this.#corpus}?`)) return;
    setJudgments(this.#corpus, []);
    this.#onChange();
  }
}
