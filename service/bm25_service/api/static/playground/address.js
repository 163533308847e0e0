// Keeps the state in the browser's history, so that reloading, Back and Forward work.

import { throttled } from "./pacing.js";
import { fitsAddress, fromFragment, toFragment } from "./state.js";

// Typing a query or dragging a slider is many changes, but one step for Back. A step ends when the user turns
// to another control, or rests for longer than between two keystrokes.
const PAUSE_MILLISECONDS = 1500;

let unsaved = null; // a state, and whether it starts a step
let last = { control: null, time: 0 };

// Safari refuses more than ten changes of the URL a second.
const saveSoon = throttled(save, 150);

/** A corpus's address has no pasted text, so that of the `present` state stays. */
export function readAddress(present) {
  unsaved = null;
  last = { control: null, time: 0 };
  const state = { ...fromFragment(location.hash), ...history.state };
  return state.corpus && present ? { ...state, documents: present.documents } : state;
}

/** `control` names what the user worked. Without one, the present entry of the history is amended. */
export function writeAddress(state, control) {
  const time = performance.now();
  const isStep = Boolean(control) && (control !== last.control || time - last.time > PAUSE_MILLISECONDS);
  if (control) last = { control, time };
  if (isStep) save(); // the end of the step before
  unsaved = { state, isStep };
  if (isStep) save();
  else saveSoon();
}

function save() {
  if (!unsaved) return;
  const { state, isStep } = unsaved;
  const { corpus, documents } = state;
  unsaved = null;
  const fragment = toFragment(state);
  const kept = corpus || fitsAddress(documents) ? null : { documents }; // it outlives a reload, but is not shared
  if (isStep && fragment !== location.hash) history.pushState(kept, "", fragment);
  else history.replaceState(kept, "", fragment);
}
