// Calls to the public API. Paths are relative, so the page also works under a proxy's prefix.

import { askForKey, storedKey } from "./key.js";

const KEY_REFUSALS = { 401: "That key is not valid.", 403: "That key cannot write." };

export const corpusPath = (name) => `v1/corpora/${encodeURIComponent(name)}`;

export async function call(method, path, body) {
  const key = storedKey();
  const response = await send(method, path, body, key);
  if (response.ok) return response.json();
  const refusal = key ? KEY_REFUSALS[response.status] : "";
  if (response.status === 401 || refusal) {
    const keyChanged = key !== storedKey(); // while this request was on its way
    if (keyChanged || (await askForKey(refusal))) return call(method, path, body);
  }
  throw new Error(await reasonOf(response));
}

async function send(method, path, body, key) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  try {
    return await fetch(path, { method, headers, body: JSON.stringify(body) });
  } catch (cause) {
    throw new Error("The service cannot be reached.", { cause });
  }
}

async function reasonOf(response) {
  const problem = await response.json().catch(() => ({})); // a proxy's error page is not JSON
  return problem.detail ?? `The service answered with status ${response.status}.`;
}
