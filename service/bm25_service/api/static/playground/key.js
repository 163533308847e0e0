// The API key. It lasts as long as the tab, and leaves it only in the Authorization header.

import { byId } from "./dom.js";

const STORED_AS = "bm25-key";
const SENDABLE = /^[ -~]+$/; // with any other character in a header, every request would fail
let question = null;

export const storedKey = () => sessionStorage.getItem(STORED_AS);

/** Keeps the key of a link that `serve` printed, and takes it out of the address before anyone can share it. */
export function takeKeyFrom(fragment) {
  const entries = new URLSearchParams(fragment.slice(1));
  if (!entries.has("key")) return;
  const key = entries.get("key").trim();
  if (SENDABLE.test(key)) sessionStorage.setItem(STORED_AS, key);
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
      if (given) sessionStorage.setItem(STORED_AS, input.value.trim());
      input.value = "";
      question = null;
      resolve(given);
    };
    dialog.showModal();
  });
  return question;
}
