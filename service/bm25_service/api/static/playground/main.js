// Wires the page: a control changes the state, and the state drives the URL, the search and the views.

import { readAddress, writeAddress } from "./address.js";
import { Outage } from "./api.js";
import { copyAsCurl } from "./curl.js";
import { byId } from "./dom.js";
import { isRelevant, markRelevant } from "./judgments.js";
import { takeKeyFromAddress } from "./key.js";
import { newestWins, slowTimer, throttled } from "./pacing.js";
import { search, searchRequest } from "./search.js";
import { ServiceWatch } from "./service.js";
import { isSame, without } from "./settings.js";
import { openingQuery } from "./state.js";
import { TuningPanel } from "./tuning.js";
import { buildOptions, settingOf, showCorpora, showInputs, showSettings } from "./views/controls.js";
import { saturationChart } from "./views/curve.js";
import { showResults } from "./views/results.js";

let state;
let problem = null; // the error that is shown

const service = new ServiceWatch({
  onAnswer: showService,
  onFailure: showServiceFailure,
  isDown: () => problem instanceof Outage,
});
const tuning = new TuningPanel(update, service);
const waiting = slowTimer(showSlowness, 2500);
const showNewest = newestWins(showAnswer, (error) => {
  waiting.stop();
  showFailure(error);
});
const searchSoon = throttled(() => showNewest(search(state)), 50);

/** `control` names what the user worked, if the change is theirs and so a step for Back. */
function update(change, control) {
  state = { ...state, ...change };
  showInputs(state, service.corpus(state.corpus));
  showCorpora(service.corpora, state.corpus);
  tuning.show(state);
  byId("results").ariaBusy = "true";
  waiting.start();
  searchSoon();
  writeAddress(state, control);
}

/** A setting that is undefined goes back to the corpus's default. */
function set(name, value) {
  const settings = value === undefined ? without(state.settings, [name]) : { ...state.settings, [name]: value };
  update({ settings }, name);
}

function showAnswer(answer) {
  const isCurrent = answer.state === state;
  const corpus = service.corpus(answer.state.corpus);
  waiting.stop();
  if (isCurrent) {
    showSettings(state.settings, corpus, answer.result.params);
    tuning.show(state, answer.result.params);
  } else {
    waiting.start();
  }
  showResults(answer, corpus, actionsFor(answer.state));
  byId("curve").replaceChildren(saturationChart(answer.curves));
  byId("results").ariaBusy = String(!isCurrent);
  byId("results").hidden = false;
  showProblem(null);
}

/** The hits that are shown belong to an earlier search, so they go. */
function showFailure(error) {
  byId("results").hidden = true;
  byId("looked-up").replaceChildren();
  showProblem(error);
}

function showSlowness() {
  waiting.stop();
  if (byId("key-dialog").open) waiting.start(); // it is the user who is being waited for
  else showFailure(new Error("The service is slow to answer. Still waiting…"));
}

function showProblem(error) {
  problem = error;
  byId("problem").hidden = !error;
  byId("problem-text").textContent = error?.message ?? "";
  byId("problem-hint").hidden = !(error instanceof Outage);
}

/** The search is run again after an outage, and when someone else has changed its corpus. */
function showService(corporaBefore) {
  const before = corporaBefore.find(({ name }) => name === state.corpus);
  showCorpora(service.corpora, state.corpus);
  tuning.clearOutage();
  if (problem instanceof Outage || !isSame(before, service.corpus(state.corpus))) update({});
}

/** Any other error still means that the service is back, though perhaps with another key. */
function showServiceFailure(error) {
  if (error instanceof Outage) showProblem(error);
  else showService(service.corpora);
}

/** What the user can do with results. Marks belong to the search that is shown, which may lag behind. */
function actionsFor(shown) {
  return {
    isRelevant: (id) => isRelevant(shown, id),
    mark(id, wanted) {
      markRelevant(shown, id, wanted);
      tuning.show(state);
    },
    turnTo(page) {
      update({ page }, `page ${page}`);
      byId("results").scrollIntoView();
    },
    narrow: (key, value) => set("filter", { ...state.settings.filter, [key]: value }),
  };
}

/** An address that names no search opens the demo, if the service has it. */
async function followAddress() {
  takeKeyFromAddress();
  const isBare = location.hash.length <= 1;
  const opened = (state = readAddress(state));
  showInputs(state);
  tuning.show(state);
  byId("results").ariaBusy = "true";
  waiting.start();
  const error = await service.look({ silent: false });
  if (error) return showNewest(Promise.reject(error));
  const opensDemo = isBare && state === opened && service.corpus("demo");
  update(opensDemo ? { corpus: "demo", query: openingQuery("demo") } : {});
}

buildOptions();
byId("formula").open = matchMedia("(width > 52rem)").matches;
byId("corpus").onfocus = () => service.look();
byId("corpus").onchange = ({ target: { value: corpus } }) => {
  const query = state.query === openingQuery(state.corpus) ? openingQuery(corpus) : state.query;
  update({ corpus, query, page: 1, id: "", settings: {} }, `corpus ${corpus}`);
};
byId("query").oninput = ({ target }) => update({ query: target.value, page: 1 }, "query");
byId("documents").oninput = ({ target }) => update({ documents: target.value, page: 1 }, "documents");
byId("id").oninput = ({ target }) => update({ id: target.value }, "id");
byId("baseline").oninput = ({ target }) => update({ baseline: target.value }, "baseline");
// A typed option is taken when it is complete, and any other as it moves.
byId("settings").oninput = byId("settings").onchange = ({ type, target }) => {
  if (type !== (target.type === "text" ? "change" : "input")) return;
  const value = settingOf(target);
  if (target.reportValidity()) set(target.name, value);
};
byId("settings").onsubmit = (event) => event.preventDefault();
byId("reset").onclick = () => update({ settings: {} }, "reset");
byId("copy").onclick = async ({ target }) => {
  if (!(await copyAsCurl(searchRequest(state)))) return;
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy as curl"), 1500);
};
byId("retry").onclick = () => update({});
window.onpopstate = followAddress;
followAddress();
