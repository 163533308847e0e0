// Keeps the controls in step with the state.

import { byId } from "../dom.js";
import { counted } from "../format.js";

export function showCorpora(corpora, chosen) {
  const labels = new Map([["", "Pasted documents"]]);
  for (const { name, documents } of corpora) labels.set(name, `${name} (${counted(documents, "document")})`);
  if (!labels.has(chosen)) labels.set(chosen, chosen);
  const options = Array.from(labels, ([name, label]) => new Option(label, name, false, name === chosen));
  byId("corpus").replaceChildren(...options);
}

export function showInputs({ corpus, query, documents, baseline, settings }) {
  byId("query").value = query;
  byId("documents").value = documents;
  for (const radio of byId("baseline").elements) radio.checked = radio.value === baseline;
  byId("calculator").hidden = Boolean(corpus);
  byId("tuning").hidden = !corpus;
  showSettings(settings);
}

export function showSettings(settings) {
  for (const input of byId("settings").elements) {
    const value = settings[input.name];
    if (value === undefined) continue;
    if (input.type === "range") {
      input.value = value;
      byId(`${input.name}-value`).textContent = value; // a corpus's k1 may lie beyond the slider
    } else {
      input.checked = input.type === "radio" ? input.value === value : value;
    }
  }
}

export function settingOf({ name, type, value, checked }) {
  return { [name]: { range: Number(value), checkbox: checked, radio: value }[type] };
}
