// nDCG@10 over k1 and b. The cells are radio buttons: one tab stop, and the arrow keys move within it.

import { html } from "../dom.js";
import { fourPlaces } from "../format.js";

const METRIC = "ndcg@10";

/** `pick` is called with the k1 and b of the cell that the user chooses. */
export function heatMap(grid, pick) {
  const axis = (name) => [...new Set(grid.map((point) => point[name]))].sort((one, other) => one - other);
  const values = grid.map((point) => point[METRIC]);
  const [worst, best] = [Math.min(...values), Math.max(...values)];

  const cell = (k1, b) => {
    const value = grid.find((point) => point.k1 === k1 && point.b === b)[METRIC];
    // Squared, to tell apart the good cells, which crowd together.
    const heat = best > worst ? ((value - worst) / (best - worst)) ** 2 : 0;
    const radio = html("input", {
      type: "radio",
      name: "cell",
      class: "unseen",
      value: cellName({ k1, b }),
      "aria-label": `${cellName({ k1, b })}: ${fourPlaces(value)}`,
      onchange: () => pick({ k1, b }),
    });
    return html("td", { class: heat === 1 ? "best" : "", style: { "--heat": heat } },
      html("label", {}, radio, fourPlaces(value)),
    );
  };

  return html("figure", { class: "stack" },
    html("div", { class: "scrolling" },
      html("table", {},
        html("tr", {}, html("th", {}, "k1 \\ b"), axis("b").map((b) => html("th", { scope: "col" }, b))),
        axis("k1").map((k1) =>
          html("tr", {}, html("th", { scope: "row" }, k1), axis("b").map((b) => cell(k1, b))),
        ),
      ),
    ),
    html("figcaption", { class: "hint" },
      `nDCG@10 without feedback, from ${fourPlaces(worst)} to ${fourPlaces(best)}. `,
      "Choose a cell to move the sliders there.",
    ),
  );
}

export function selectCell(map, settings) {
  for (const radio of map.querySelectorAll("input")) radio.checked = radio.value === cellName(settings);
}

const cellName = ({ k1, b }) => `k1 ${k1}, b ${b}`;
