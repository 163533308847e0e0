"""The results of `evaluate` and `tune` as text for people."""

import json
from collections.abc import Iterator, Mapping

from bm25_service.cli.output.columns import table
from bm25_service.cli.output.terminal import printable
from bm25_service.client.types import Tuning


def render_metrics(metrics: Mapping[str, float], queries: int) -> str:
    values = [f"{value:.4f}" for value in metrics.values()]
    return "\n".join(table([["queries", *metrics], [f"{queries:,}", *values]]))


def render_tuning(tuning: Tuning) -> str:
    scores = [
        ["", "ndcg@10"],
        ["present settings", f"{tuning['baseline']:.4f}"],
        ["tuned, on held-out queries", f"{tuning['cross_validated']:.4f}"],
    ]
    outcome = [
        printable(tuning["note"]),
        "Best: " + printable(json.dumps(tuning["best"], ensure_ascii=False)),
    ]
    if tuning["applied"]:
        outcome.append("These are now the corpus's defaults.")
    elif tuning["verdict"] == "improved":
        outcome.append("--apply makes these the corpus's defaults.")
    return "\n".join([*_grid(tuning["grid"]), "", *table(scores), "", *outcome])


def _grid(points: list[dict[str, float]]) -> Iterator[str]:
    """nDCG@10 without feedback, with a row for each k1 and a column for each b."""
    cells = {(point["k1"], point["b"]): f"{point['ndcg@10']:.4f}" for point in points}
    k1s = sorted({k1 for k1, _ in cells})
    bs = sorted({b for _, b in cells})
    rows = [[f"{k1:g}", *(cells.get((k1, b), "") for b in bs)] for k1 in k1s]
    return table([["k1 \\ b", *(f"{b:g}" for b in bs)], *rows])
