// The API key. It lasts as long as the tab, and leaves it only in the Authorization header.

import { byId } from "./dom.js";

const STORED_AS = "bm25-key";
let question = null;

export const storedKey = () => sessionStorage.getItem(STORED_AS);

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
