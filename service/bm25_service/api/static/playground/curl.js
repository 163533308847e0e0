// A request as a command that is safe to paste.

import { byId } from "./dom.js";
import { currentKey } from "./key.js";

// What could end a shell's single quotes, expand its history, or drive the terminal. JSON can escape it all.
const UNSAFE = /['!]|[^ -~\p{L}\p{M}\p{N}]/gu;
// Linux refuses an argument over 128 KiB, and a character takes up to three bytes for each UTF-16 unit.
const LONGEST_ARGUMENT = 40_000;

/** Resolves to whether the clipboard took it. Pages on plain HTTP have none, and show the command. */
export async function copyAsCurl(request) {
  const command = curlCommand(request);
  try {
    await navigator.clipboard.writeText(command);
    return true;
  } catch {
    byId("curl").value = command;
    byId("curl-dialog").showModal();
    byId("curl").select();
    return false;
  }
}

function curlCommand({ path, body }) {
  const url = new URL(path, location.origin + location.pathname).href;
  const json = JSON.stringify(body).replace(UNSAFE, jsonEscape);
  return [
    `curl '${url.replaceAll("'", "%27")}'`,
    "-H 'Content-Type: application/json'",
    ...(currentKey() ? ['-H "Authorization: Bearer $BM25_API_KEY"'] : []),
    json.length <= LONGEST_ARGUMENT ? `-d '${json}'` : `-d @- <<'END'\n${json}\nEND`,
  ].join(" \\\n  ");
}

function jsonEscape(character) {
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  return units.map((unit) => `\\u${unit.toString(16).padStart(4, "0")}`).join("");
}
