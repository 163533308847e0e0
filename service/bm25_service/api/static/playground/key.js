// The API key. It lasts as long as the tab, and leaves it only in the Authorization header.

import { byId } from "./dom.js";

const STORED_AS = "bm25-key";
const SENDABLE = /^[ -~]+$/; // with any other character in a header, every request would fail
let onTrial = null; // a new key replaces the stored one only once the service has accepted it
let question = null;

export const currentKey = () => onTrial ?? sessionStorage.getItem(STORED_AS);

/** Tells what the service made of a key. */
export function settleKey(key, isAccepted) {
  if (!key || key !== onTrial) return;
  onTrial = null;
  if (isAccepted) sessionStorage.setItem(STORED_AS, key);
}

function offerKey(key) {
  if (!SENDABLE.test(key)) return;
  if (sessionStorage.getItem(STORED_AS)) onTrial = key;
  else sessionStorage.setItem(STORED_AS, key); // there is none to lose
}

/** Keeps the key of a link that `serve` printed, and takes it out of the address before anyone can share it. */
export function takeKeyFromAddress() {
  const entries = new URLSearchParams(location.hash.slice(1));
  if (!entries.has("key")) return;
  offerKey(entries.get("key").trim());
  entries.delete("key");
  history.replaceState(null, "", `#${entries}`);
}

/** Resolves to whether a key was given. Requests that are refused together share one question. */
export function askForKey(refusal) {
  question ??= new Promise((resolve) => {
    const [dialog, input] = [byId("key-dialog"), byId("key")];
    byId("key-refusal").textContent = refusal;
    dialog.returnValue = "";
    dialog.onclose = () => {
      const given = dialog.returnValue === "use";
      if (given) offerKey(input.value.trim());
      input.value = "";
      question = null;
      resolve(given);
    };
    dialog.showModal();
  });
  return question;
}
