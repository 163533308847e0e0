// What `evaluate` and `tune` measured, with the interval of each gain.

import { html } from "../dom.js";
import { fourPlaces } from "../format.js";

const RIVALS = { keyword: "keywords alone", vector: "vectors alone", defaults: "the corpus's defaults" };

const signed = (number) => `${number < 0 ? "" : "+"}${fourPlaces(number)}`;

export function gainInWords({ mean, low, high }, rival) {
  const interval = low === null ? "too few queries for an interval" : `95% interval ${signed(low)} to ${signed(high)}`;
  return `Gain over ${rival}: ${signed(mean)} (${interval}).`;
}

export function evaluationFigures({ metrics, keyword, vector, gain_over: gains }) {
  const rankings = keyword ? { Keywords: keyword, Vectors: vector, Fused: metrics } : { "These settings": metrics };
  return [
    html("div", { class: "scrolling" },
      html("table", { class: "figures" },
        html("tr", {}, html("td"), Object.keys(metrics).map((name) => html("th", { scope: "col" }, name))),
        Object.entries(rankings).map(([name, values]) =>
          html("tr", {},
            html("th", { scope: "row" }, name),
            Object.values(values).map((value) => html("td", {}, fourPlaces(value))),
          ),
        ),
      ),
    ),
    ...Object.entries(gains).map(([rival, gain]) => html("p", {}, gainInWords(gain, RIVALS[rival]))),
  ];
}
