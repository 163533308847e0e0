// Calls to the public API. Paths are relative, so the page also works under a proxy's prefix.

import { askForKey, currentKey, settleKey } from "./key.js";

// The service ends a search after ten seconds, so one that takes twice as long has been lost on the way.
const TIMEOUT_SECONDS = 20;
const PASSING_STATUSES = [429, 502, 503, 504];

/** A failure that is no fault of the request, and may be over in a moment. */
export class Outage extends Error {}

export const corpusPath = (name) => `v1/corpora/${encodeURIComponent(name)}`;

/** A `slow` call has no time limit. One that the user did not ask for is `silent`, and never asks for a key. */
export async function call(method, path, body, { slow = false, silent = false } = {}) {
  let complaint = ""; // about the key that was refused before this one
  for (;;) {
    const key = currentKey();
    const { status, ok, answer } = await send(method, path, body, key, slow);
    const reason = answer?.detail ?? `The service answered with status ${status}.`;
    if (PASSING_STATUSES.includes(status)) throw new Outage(reason);

    const isRefused = status === 401 || (status === 403 && key);
    settleKey(key, !isRefused);
    if (ok && answer) return answer;
    if (!isRefused) throw new Error(reason);

    if (key) complaint ||= status === 401 ? "That key is not valid, or has expired." : reason;
    if (key !== currentKey()) continue; // another has come meanwhile, or the stored one is back
    if (silent || !(await askForKey(complaint))) throw new Error(reason);
    complaint = "";
  }
}

async function send(method, path, body, key, slow) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const signal = slow ? null : AbortSignal.timeout(1000 * TIMEOUT_SECONDS);
  try {
    const response = await fetch(path, { method, headers, body: JSON.stringify(body), signal });
    const isJson = response.headers.get("Content-Type")?.includes("json"); // a proxy's error page is not
    return { status: response.status, ok: response.ok, answer: isJson ? await response.json() : null };
  } catch (cause) {
    const failure = signal?.aborted ? `gave no answer in ${TIMEOUT_SECONDS} seconds` : "cannot be reached";
    throw new Outage(`The service ${failure}.`, { cause });
  }
}
