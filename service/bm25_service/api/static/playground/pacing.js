/** Runs `action` once, `milliseconds` after the first of any number of calls. */
export function throttled(action, milliseconds) {
  let timer = null;
  return () => {
    timer ??= setTimeout(() => {
      timer = null;
      action();
    }, milliseconds);
  };
}

/**
 * Gives a function that waits for an answer and shows it, unless a later one has been shown already.
 * Earlier requests are not aborted: on a slow link, nothing would then show until a slider stops.
 */
export function newestWins(showAnswer, showError) {
  let asked = 0;
  let shown = 0;
  return async (answer) => {
    const turn = ++asked;
    const [{ status, value, reason }] = await Promise.allSettled([answer]);
    if (turn < shown) return;
    shown = turn;
    if (status === "fulfilled") showAnswer(value);
    else showError(reason);
  };
}

/** Calls `onSlow` once some work has been waited for that long without any answer. */
export function slowTimer(onSlow, milliseconds) {
  let timer = null;
  return {
    start: () => (timer ??= setTimeout(onSlow, milliseconds)),
    stop() {
      clearTimeout(timer);
      timer = null;
    },
  };
}
