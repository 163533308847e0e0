// Wires the page: a control changes the state, and the state drives the URL, the search and the views.

import { call } from "./api.js";
import { copyAsCurl } from "./curl.js";
import { byId } from "./dom.js";
import { isRelevant, markRelevant } from "./judgments.js";
import { takeKeyFrom } from "./key.js";
import { newestWins, throttled } from "./pacing.js";
import { search, searchRequest } from "./search.js";
import { fromFragment, openingQuery, toFragment } from "./state.js";
import { TuningPanel } from "./tuning.js";
import { settingOf, showCorpora, showInputs, showSettings } from "./views/controls.js";
import { saturationChart } from "./views/curve.js";
import { showResults } from "./views/results.js";

let state;
const tuning = new TuningPanel(update);
const showNewest = newestWins(showAnswer, showProblem);
const searchSoon = throttled(() => showNewest(search(state)), 50);
// Safari refuses more than ten changes of the URL a second.
const saveSoon = throttled(() => history.replaceState(null, "", toFragment(state)), 150);

function update(change) {
  state = { ...state, ...change };
  showInputs(state);
  tuning.show(state);
  byId("results").ariaBusy = "true";
  saveSoon();
  searchSoon();
}

function showAnswer(answer) {
  const isCurrent = answer.state === state;
  if (isCurrent) showSettings(answer.result.params);
  showResults(answer, answer.state.corpus ? marksOf(answer.state) : null);
  byId("curve").replaceChildren(saturationChart(answer.curves));
  byId("results").ariaBusy = String(!isCurrent);
  byId("results").hidden = false;
  byId("problem").hidden = true;
}

function showProblem(error) {
  byId("results").hidden = true;
  byId("problem").hidden = false;
  byId("problem-text").textContent = error.message;
}

/** Marks belong to the search that is shown, which may lag behind the one being typed. */
function marksOf(shown) {
  return {
    has: (id) => isRelevant(shown, id),
    set(id, wanted) {
      markRelevant(shown, id, wanted);
      tuning.show(state);
    },
  };
}

function load(wanted) {
  update(wanted);
  showCorpora([], state.corpus);
  call("GET", "v1/corpora").then(({ corpora }) => showCorpora(corpora, state.corpus), showProblem);
}

function follow(fragment) {
  takeKeyFrom(fragment);
  load(fromFragment(fragment));
}

byId("corpus").onchange = ({ target: { value: corpus } }) => {
  const untouched = state.query === openingQuery(state.corpus);
  update({ corpus, query: untouched ? openingQuery(corpus) : state.query, settings: {} });
};
byId("query").oninput = ({ target }) => update({ query: target.value });
byId("documents").oninput = ({ target }) => update({ documents: target.value });
byId("baseline").oninput = ({ target }) => update({ baseline: target.value });
byId("settings").oninput = ({ target }) => update({ settings: { ...state.settings, ...settingOf(target) } });
byId("settings").onsubmit = (event) => event.preventDefault();
byId("reset").onclick = () => update({ settings: {} });
byId("copy").onclick = async ({ target }) => {
  if (!(await copyAsCurl(searchRequest(state)))) return;
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy as curl"), 1500);
};
byId("retry").onclick = () => load(state);
window.onhashchange = ({ newURL }) => follow(new URL(newURL).hash);
follow(location.hash);
