"""The results of `evaluate` and `tune` as text for people."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bm25_service.cli.output.columns import table
from bm25_service.cli.output.terminal import printable
from bm25_service.client.types import Evaluation, Gain, Tuning

_RIVALS = {"keyword": "keywords", "vector": "vectors", "defaults": "the corpus's defaults"}


def render_evaluation(evaluation: Evaluation) -> str:
    metrics = evaluation["metrics"]
    queries = f"{len(evaluation['queries']):,}"
    if "keyword" in evaluation:
        rankings = {"keywords": evaluation["keyword"], "vectors": evaluation["vector"], "fused": metrics}
        rows = [[name, queries, *_figures(each)] for name, each in rankings.items()]
        lines = list(table([["", "queries", *metrics], *rows]))
    else:
        lines = list(table([["queries", *metrics], [queries, *_figures(metrics)]]))
    if gains := {_RIVALS[rival]: gain for rival, gain in evaluation["gain_over"].items()}:
        lines += ["", *_gains(gains)]
    return "\n".join(lines)


def render_tuning(tuning: Tuning) -> str:
    scores = [
        ["", "ndcg@10"],
        ["present settings", f"{tuning['baseline']:.4f}"],
        ["tuned, on held-out queries", f"{tuning['cross_validated']:.4f}"],
    ]
    blocks = [_grid(tuning["grid"], "k1", "b")]
    if "fusion_grid" in tuning:
        blocks.append(_grid(tuning["fusion_grid"], "alpha", "fusion"))
    blocks.append(table(scores))
    if tuning["gain"]:
        blocks.append(_gains({"present settings": tuning["gain"]}))
    outcome = [
        printable(tuning["note"]),
        "Best: " + printable(json.dumps(tuning["best"], ensure_ascii=False)),
    ]
    if tuning["applied"]:
        outcome.append("These are now the corpus's defaults.")
    elif tuning["verdict"] == "improved":
        outcome.append("--apply makes these the corpus's defaults.")
    return "\n\n".join(map("\n".join, [*blocks, iter(outcome)]))


def _figures(metrics: Mapping[str, float]) -> list[str]:
    return [f"{value:.4f}" for value in metrics.values()]


def _gains(gains: Mapping[str, Gain]) -> Iterator[str]:
    rows = [[rival, f"{gain['mean']:+.4f}", _interval(gain)] for rival, gain in gains.items()]
    return table([["gain over", "ndcg@10", "95% interval"], *rows])


def _interval(gain: Gain) -> str:
    return "too few queries" if gain["low"] is None else f"{gain['low']:+.4f} to {gain['high']:+.4f}"


def _grid(points: Sequence[Mapping[str, Any]], down: str, across: str) -> Iterator[str]:
    """nDCG@10, with a row for each value of one setting and a column for each value of another."""
    cells = {(point[down], point[across]): f"{point['ndcg@10']:.4f}" for point in points}
    columns = sorted({column for _, column in cells})
    rows = [
        [_label(row), *(cells[row, column] for column in columns)]
        for row in sorted({row for row, _ in cells})
    ]
    return table([[f"{down} \\ {across}", *map(_label, columns)], *rows])


def _label(value: float | str) -> str:
    return printable(value) if isinstance(value, str) else f"{value:g}"
