"""Search the settings for the best nDCG@10, and check the search itself on queries that it has not seen.

The search has three stages: repeats and field weights, then k1 and b, then feedback. A stage changes a
setting only for a gain that stands out from the noise, which keeps it from fitting most chance. What it
finds is recommended only if a paired test on held-out queries confirms the gain.

The search and the test count each distinct query once. The figures that are reported are means over all the
judgments, so that they can be compared with those of `evaluate`.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

import msgspec
import numpy as np

from bm25_service.documents import TEXT, Json
from bm25_service.features.relevance.evaluation import Study
from bm25_service.features.relevance.metrics import NDCG, ndcg
from bm25_service.features.relevance.significance import SIGNIFICANCE_LEVEL, p_value
from bm25_service.jit import Array
from bm25_service.search.query.options import BASELINES, DEFAULT_FEEDBACK

K1_VALUES = (0.3, 0.6, 0.9, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0)
B_VALUES = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0)
FIELD_WEIGHTS = (0.5, 1, 2, 4)
FEEDBACK = (None, DEFAULT_FEEDBACK)
FOLDS = 5
FEWEST_QUERIES = 20
_POINTS = list(product(K1_VALUES, B_VALUES))


class _Outcome(NamedTuple):
    verdict: str
    note: str
    best: Json
    cross_validated: float


def tune(study: Study) -> Json:
    trials = _Trials(study)
    query = study.pipeline.query
    fields = query.fields or study.searcher.layout.all_fields
    present = {
        "k1": query.k1,
        "b": query.b,
        "count_repeats": query.count_repeats,
        "fields": list(fields),
        "feedback": query.feedback,
    }
    baseline = fmean(trials.scores(present).by_judgment)
    verdict, note, best, cross_validated = _decide(trials, present, baseline)
    grid = map(fmean, trials.grid(best).by_judgment)
    if query.fields is None and best["fields"] == present["fields"]:
        # Left out, so that fields which are added later are searched too.
        best = {key: value for key, value in best.items() if key != "fields"}
    return {
        "best": best,
        "baseline": baseline,
        "cross_validated": cross_validated,
        "verdict": verdict,
        "note": note,
        "grid": [{"k1": k1, "b": b, NDCG: value} for (k1, b), value in zip(_POINTS, grid, strict=True)],
    }


def _decide(trials: "_Trials", present: Json, baseline: float) -> _Outcome:
    count = len(trials.queries)
    if count < FEWEST_QUERIES:
        note = (
            f"Telling a gain from chance takes {FEWEST_QUERIES} distinct queries that have a relevant "
            f"document in the corpus. These judgments have {count}."
        )
        return _Outcome("too_few_judgments", note, present, baseline)

    held_out = _cross_validate(trials, present)
    cross_validated = fmean(held_out.by_judgment)
    p = p_value((held_out.by_query - trials.scores(present).by_query).tolist())
    found = _search(trials, present, np.ones(count, bool))
    if cross_validated <= baseline or found == present:
        note = f"Nothing beat the present settings on {count:,} distinct queries."
        return _Outcome("no_gain", note, present, cross_validated)

    gain = f"On held-out queries, tuning lifts nDCG@10 from {baseline:.4f} to {cross_validated:.4f}"
    test = f"a paired test on {count:,} distinct queries"
    if p >= SIGNIFICANCE_LEVEL:
        note = (
            f"{gain}, but that may be chance: {test} gives p = {p:.2g}, and a gain needs less than "
            f"{SIGNIFICANCE_LEVEL}. More judged queries may settle it."
        )
        return _Outcome("no_gain", note, present, cross_validated)
    note = f"{gain}, and {test} confirms it (p < {SIGNIFICANCE_LEVEL})."
    return _Outcome("improved", note, found, cross_validated)


def _cross_validate(trials: "_Trials", present: Json) -> "_Scores":
    """Each query's scores under the settings that the search finds without that query's fold.

    A fold is a run of the sorted queries, so that rewordings, which mostly sort together, mostly share one.
    """
    count = len(trials.queries)
    folds = np.arange(count) * FOLDS // count
    held_out = _Scores(np.zeros(len(trials.study.judged)), np.zeros(count))
    for fold in range(FOLDS):
        scores = trials.scores(_search(trials, present, folds != fold))
        for query in np.flatnonzero(folds == fold):
            copies = trials.queries[query]
            held_out.by_judgment[copies] = scores.by_judgment[copies]
            held_out.by_query[query] = scores.by_query[query]
    return held_out


def _search(trials: "_Trials", present: Json, training: Array) -> Json:
    def pick(incumbent: Json, rivals: Sequence[Json]) -> Json:
        rival = max(rivals, key=lambda each: trials.scores(each).by_query[training].mean())
        gains = (trials.scores(rival).by_query - trials.scores(incumbent).by_query)[training]
        return rival if gains.mean() > gains.std() / np.sqrt(len(gains)) else incumbent

    settings = present | {"feedback": None}  # it is slow, so it comes in last
    settings = pick(settings, [settings | {"count_repeats": choice} for choice in (False, True)])
    for index in range(len(settings["fields"])):
        settings = pick(settings, [settings, *_with_other_weights(settings, index)])
    if trials.study.pipeline.query.formula not in BASELINES:
        means = trials.grid(settings).by_query[:, training].mean(axis=1)
        k1, b = _POINTS[int(_smoothed(means).argmax())]
        settings = pick(settings, [settings | {"k1": k1, "b": b}])
    return pick(
        settings | {"feedback": present["feedback"]}, [settings | {"feedback": each} for each in FEEDBACK]
    )


def _with_other_weights(settings: Json, index: int) -> Iterator[Json]:
    fields = settings["fields"]
    name = fields[index].partition("^")[0]
    if name != TEXT and len(fields) > 1:  # `text` is what the others are weighed against
        for weight in FIELD_WEIGHTS:
            yield settings | {
                "fields": [*fields[:index], name if weight == 1 else f"{name}^{weight}", *fields[index + 1 :]]
            }


def _smoothed(means: Array) -> Array:
    """Each point of the grid with its neighbours: a broad hill generalises better than a lone spike."""
    padded = np.pad(means.reshape(len(K1_VALUES), len(B_VALUES)), 1, mode="edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.ravel(rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:])


class _Scores(NamedTuple):
    """nDCG@10. In a grid, each array has a row for each point."""

    by_judgment: Array
    by_query: Array  # for each distinct query, the mean over its copies


class _Trials:
    """The scores under some settings. The folds mostly try the same settings, so each runs once."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.queries = study.distinct_queries()
        self._done: dict[bytes, _Scores] = {}

    def scores(self, settings: Json) -> _Scores:
        grid = self._run(settings, [(settings["k1"], settings["b"])])
        return _Scores(grid.by_judgment[0], grid.by_query[0])

    def grid(self, settings: Json) -> _Scores:
        """At every k1 and b, without feedback."""
        return self._run(settings | {"k1": 1.0, "b": 1.0, "feedback": None}, _POINTS)

    def _run(self, settings: Json, points: Sequence[tuple[float, float]]) -> _Scores:
        key = msgspec.json.encode([settings, points], order="sorted")
        if key not in self._done:
            by_judgment = self._measure(settings, points)
            by_query = np.empty((len(points), len(self.queries)))
            for column, copies in enumerate(self.queries):
                # Sorted, so that the order of the judgments does not decide how the sum rounds.
                by_query[:, column] = np.sort(by_judgment[:, copies]).mean(axis=1)
            self._done[key] = _Scores(by_judgment, by_query)
        return self._done[key]

    def _measure(self, settings: Json, points: Sequence[tuple[float, float]]) -> Array:
        scores = np.empty((len(points), len(self.study.judged)))
        pipeline = self.study.searcher.pipeline({**self.study.request, **settings})
        for column, (judged, plan) in enumerate(self.study.plans(pipeline)):
            for row, (k1, b) in enumerate(points):
                hits = pipeline.top(pipeline.with_k1_and_b(plan, k1, b), 10)
                scores[row, column] = ndcg(judged.grades_of(hits), judged.ideal)
        return scores
