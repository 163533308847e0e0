// Keeps the controls in step with the state.

import { byId, html } from "../dom.js";
import { counted } from "../format.js";
import { OPTIONS, OPTION_GROUPS } from "../options.js";
import { inWords, isBaseline, isSame, valueInWords } from "../settings.js";
import { fitsAddress } from "../state.js";

// When a control would change nothing, by the settings in force.
const IS_IDLE = {
  k1: ({ formula }) => isBaseline(formula),
  b: ({ formula, k1, fields, field_b: own }) =>
    isBaseline(formula) || k1 === 0 || fields.every((field) => field.split("^")[0] in own),
  idf: ({ formula }) => formula === "tf",
  typos: ({ case_sensitive: caseSensitive }) => caseSensitive,
  minimum_match: ({ operator }) => operator !== "or",
  min_normalized_score: ({ formula }) => isBaseline(formula),
  group_size: ({ group_by: key }) => !key,
};

const optionNamed = (name) => OPTIONS.find((option) => option.name === name);

export function buildOptions() {
  const groups = OPTION_GROUPS.map(({ title, forPasted, options }) =>
    html("fieldset", { class: "options", "data-corpus-only": !forPasted },
      html("legend", {}, title),
      options.map(control),
    ),
  );
  byId("options").prepend(...groups);
}

function control({ name, label, on, choices }) {
  if (on) return html("label", { class: "row", title: name }, html("input", { type: "checkbox", name }), label);
  const input = choices
    ? html("select", { name }, choices.map((choice) => new Option(choice)))
    : html("input", { type: "text", name, spellcheck: "false", autocapitalize: "off" });
  return html("label", { class: "option", title: name }, html("span", {}, label), input);
}

export function showCorpora(corpora, chosen) {
  const labels = new Map([["", "Pasted documents"]]);
  for (const { name, documents } of corpora) labels.set(name, `${name} (${counted(documents, "document")})`);
  if (!labels.has(chosen)) labels.set(chosen, chosen);
  const select = byId("corpus");
  // Replacing the options would disturb a list that is open.
  if (!isSame([...labels.values()], Array.from(select.options, ({ text }) => text))) {
    select.replaceChildren(...Array.from(labels, ([name, label]) => new Option(label, name)));
  }
  select.value = chosen;
}

export function showInputs(state, corpus) {
  for (const name of ["query", "documents", "id"]) {
    if (byId(name).value !== state[name]) byId(name).value = state[name];
  }
  for (const radio of byId("baseline").elements) radio.checked = radio.value === state.baseline;
  for (const element of document.querySelectorAll("[data-corpus-only]")) element.hidden = !state.corpus;
  if (state.id) byId("lookup").open = true;
  byId("calculator").hidden = Boolean(state.corpus);
  byId("unshared").hidden = fitsAddress(state.documents);
  byId("defaults").textContent = corpus ? defaultsInWords(corpus) : "";
  const chosen = Object.keys(state.settings).filter(optionNamed).length;
  byId("options-set").textContent = chosen ? `${chosen} set` : "";
  showSettings(state.settings, corpus);
}

function defaultsInWords({ analyzer, defaults }) {
  const own = { ...Object.fromEntries(Object.entries(analyzer).filter(([, value]) => value)), ...defaults };
  return Object.keys(own).length ? `This corpus has ${inWords(own)}.` : "";
}

/** `settings` is what the user chose. `params`, once the service has answered, is all that was in force. */
export function showSettings(settings, corpus, params) {
  const inForce = { ...corpus?.defaults, ...params, ...settings };
  for (const input of byId("settings").querySelectorAll("[name]")) {
    const { name, type } = input;
    const mustBeClearable = type === "text" && name in settings;
    if (params) input.disabled = !mustBeClearable && (IS_IDLE[name]?.(params) ?? false);
    if (type === "text") showText(input, settings[name], corpus?.defaults[name]);
    else if (type === "checkbox" && (params || name in settings)) input.checked = Boolean(inForce[name]);
    else if (name in inForce) showChoice(input, inForce[name]);
  }
}

function showChoice(input, value) {
  if (input.type === "radio") {
    input.checked = input.value === value;
    return;
  }
  if (input.type === "range") {
    if (input.name === "k1" && value > input.max) input.max = Math.ceil(value); // a corpus's may lie beyond it
    byId(`${input.name}-value`).textContent = value;
  }
  input.value = value;
}

/** It writes only when the setting has changed, so that an answer does not wipe what is being typed. */
function showText(input, value, corpusDefault) {
  const { name, example } = optionNamed(input.name);
  input.placeholder = corpusDefault === undefined ? `e.g. ${example}` : valueInWords(name, corpusDefault);
  const text = value === undefined ? "" : asText(optionNamed(name), value);
  if (text === input.defaultValue) return;
  input.value = input.defaultValue = text;
  input.setCustomValidity("");
}

function asText({ none, write }, value) {
  try {
    return none !== undefined && isSame(value, none) ? "none" : write(value);
  } catch {
    return JSON.stringify(value); // an address can hold any value, and the service says what is wrong with it
  }
}

/** Undefined for an empty text. One that cannot be read leaves the input invalid. */
export function settingOf(input) {
  const { name, type, value, checked } = input;
  const option = optionNamed(name);
  if (!option) return type === "range" ? Number(value) : value;
  if (type === "checkbox") return checked ? option.on : option.off;
  const text = value.trim();
  input.setCustomValidity("");
  if (text === "none" && "none" in option) return option.none;
  try {
    return text ? option.read(text) : undefined;
  } catch (error) {
    input.setCustomValidity(error.message);
  }
}
