// Keeps an eye on the service: which corpora it has, and whether it answers at all.

import { call } from "./api.js";

const POLL_MILLISECONDS = 3000;

export class ServiceWatch {
  corpora = [];
  #listeners;
  #looking = null;

  /**
   * `onAnswer` gets the list of corpora as it was before, and `onFailure` an error. While `isDown()`, the watch
   * goes on in the background too. Otherwise it rests there, so that a forgotten tab does not fill the log.
   */
  constructor(listeners) {
    this.#listeners = listeners;
    setInterval(() => (document.hasFocus() || listeners.isDown()) && this.look(), POLL_MILLISECONDS);
    for (const event of ["focus", "online"]) window.addEventListener(event, () => this.look());
  }

  corpus(name) {
    return this.corpora.find((each) => each.name === name);
  }

  /** Resolves to the error, if there is one. */
  look({ silent = true } = {}) {
    if (!silent) return this.#list(false); // one that is under way may have an earlier key
    this.#looking ??= this.#list(true).finally(() => (this.#looking = null));
    return this.#looking;
  }

  /** Takes a corpus as a write has just answered with it. */
  note({ name, defaults }) {
    this.corpora = this.corpora.map((each) => (each.name === name ? { ...each, defaults } : each));
  }

  async #list(silent) {
    const before = this.corpora;
    try {
      this.corpora = (await call("GET", "v1/corpora", undefined, { silent })).corpora;
    } catch (error) {
      this.#listeners.onFailure(error);
      return error;
    }
    this.#listeners.onAnswer(before);
  }
}
