// A score as a bar stacked by term. Negative parts run left from zero.

import { html } from "../dom.js";
import { FORMULA_NAMES, fourPlaces } from "../format.js";

const SIDES = { negative: -1, positive: 1 };

/** Gives a function that draws the bar of a hit, on a scale that all of the result's hits share. */
export function scoreBars({ hits, params }, tint) {
  const sides = Object.entries(SIDES).map(([name, sign]) => ({
    name,
    sign,
    reach: Math.max(...hits.map((hit) => size(partsOf(hit, sign)))),
  }));
  const span = sides[0].reach + sides[1].reach;

  const side = (hit, { name, sign, reach }) =>
    html("div", { class: name, style: { width: share(reach, span) } },
      partsOf(hit, sign).map(({ term, score }) =>
        html("span", {
          title: `${term}: ${fourPlaces(score)}`,
          style: { ...tint(term), width: share(Math.abs(score), reach) },
        }),
      ),
    );

  return (id) => {
    const hit = hits.find((each) => each.id === id);
    if (!hit) return []; // deleted between two requests
    return html("div", { class: "score" },
      html("span", { class: "hint" }, FORMULA_NAMES[params.formula]),
      html("span", { class: "hint", title: "Its rank among the hits shown" }, hit.rank ? `#${hit.rank}` : ""),
      html("data", { value: hit.score }, fourPlaces(hit.score)),
      html("div", { class: "bar", "aria-hidden": "true" }, sides.map((each) => side(hit, each))),
    );
  };
}

const partsOf = (hit, sign) => hit.contributions.filter(({ score }) => Math.sign(score) === sign);

const size = (parts) => parts.reduce((sum, { score }) => sum + Math.abs(score), 0);

const share = (part, whole) => `${whole && (100 * part) / whole}%`;
