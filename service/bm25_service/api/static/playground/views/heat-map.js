// nDCG@10 over two settings. The cells are radio buttons: one tab stop, and the arrow keys move within it.

import { html } from "../dom.js";
import { fourPlaces } from "../format.js";
import { inWords } from "../settings.js";

const METRIC = "ndcg@10";
const MARKS = { recommended: "★", saved: "●" };

export class HeatMap {
  element;
  #axes;
  #cells = [];

  /** `rest` is the other settings that the figures were measured with. `pick` gets all those of a chosen cell. */
  constructor(grid, [down, across], rest, pick) {
    this.#axes = [down, across];
    const axis = (name) => [...new Set(grid.map((point) => point[name]))];
    const values = grid.map((point) => point[METRIC]);
    const [worst, best] = [Math.min(...values), Math.max(...values)];

    const cell = ({ [METRIC]: value, ...point }) => {
      // Squared, to tell apart the good cells, which crowd together.
      const heat = best > worst ? ((value - worst) / (best - worst)) ** 2 : 0;
      const settings = { ...rest, ...point };
      const radio = html("input", { type: "radio", name: down, class: "unseen", onchange: () => pick(settings) });
      const label = html("label", {}, radio, fourPlaces(value));
      this.#cells.push({ settings, name: `${inWords(point)}: ${fourPlaces(value)}`, radio, label });
      return html("td", { class: heat === 1 ? "best" : "", style: { "--heat": heat } }, label);
    };

    this.element = html("figure", { class: "heat-map stack" },
      html("div", { class: "scrolling" },
        html("table", {},
          html("tr", {},
            html("th", {}, `${down} \\ ${across}`),
            axis(across).map((value) => html("th", { scope: "col" }, value)),
          ),
          axis(down).map((value) =>
            html("tr", {},
              html("th", { scope: "row" }, value),
              grid.filter((point) => point[down] === value).map(cell),
            ),
          ),
        ),
      ),
      html("figcaption", { class: "hint" },
        `nDCG@10 with ${inWords(rest)}. Choose a cell to take all its settings. `,
        `${MARKS.recommended} is recommended, and ${MARKS.saved} is the corpus's ${down} and ${across}.`,
      ),
    );
  }

  /** `isChosen` tells whether a cell's settings are the page's. `marked` has the settings of each mark. */
  mark(isChosen, marked) {
    for (const { settings, name, radio, label } of this.#cells) {
      const isHere = (mark) => this.#axes.every((axis) => marked[mark]?.[axis] === settings[axis]);
      const marks = Object.keys(MARKS).filter(isHere);
      radio.checked = isChosen(settings);
      radio.ariaLabel = [name, ...marks].join(", ");
      label.dataset.marks = marks.map((mark) => MARKS[mark]).join("");
    }
  }
}
