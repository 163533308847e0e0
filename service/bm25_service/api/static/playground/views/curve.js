// How a term's weight grows with its count, in a short, an average and a long document.

import { html, svg } from "../dom.js";
import { fourPlaces } from "../format.js";

const PLOT = { left: 22, right: 272, top: 20, bottom: 150 };
const LEAST_TOP = 4; // the sliders stay under it, so the axis holds still while they move
const LINES = ["short", "average", "long"];

export function saturationChart(curves) {
  const counts = [...curves[0].weights.keys()];
  const tick = Math.ceil(Math.max(LEAST_TOP, ...curves.flatMap(({ weights }) => weights)) / LEAST_TOP);
  const levels = Array.from({ length: LEAST_TOP + 1 }, (_, index) => index * tick);
  const x = (tf) => PLOT.left + ((PLOT.right - PLOT.left) * tf) / counts.at(-1);
  const y = (weight) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * weight) / levels.at(-1);

  const line = ({ weights }, index) =>
    svg("g", { class: LINES[index] },
      svg("polyline", { points: weights.map((weight, tf) => `${x(tf)},${y(weight)}`).join(" ") }),
      weights.map((weight, tf) =>
        svg("circle", { cx: x(tf), cy: y(weight), r: 2.5 }, svg("title", {}, `tf ${tf}: ${fourPlaces(weight)}`)),
      ),
    );

  return html("figure", {},
    svg("svg", { viewBox: "0 0 280 184", role: "img", "aria-label": description(curves) },
      svg("text", { x: PLOT.left - 14, y: 9, class: "start" }, "tf weight"),
      levels.map((level) => [
        svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(level), y2: y(level) }),
        svg("text", { x: PLOT.left - 11, y: y(level) + 4 }, level),
      ]),
      counts.map((tf) => svg("text", { x: x(tf), y: PLOT.bottom + 15 }, tf)),
      svg("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.bottom + 31 }, "times the term occurs"),
      curves.map(line),
    ),
    html("figcaption", { class: "row hint" },
      "Length:",
      curves.map(({ relativeLength }, index) =>
        html("span", { class: LINES[index] }, relativeLength === 1 ? "average" : `${relativeLength}×`),
      ),
    ),
  );
}

function description([, { weights }]) {
  const [once, most] = [weights[1], weights.at(-1)].map(fourPlaces);
  return `At average length, a term weighs ${once} once and ${most} after ${weights.length - 1} times.`;
}
