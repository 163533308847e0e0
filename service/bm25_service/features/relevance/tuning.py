"""Search the settings for the best nDCG@10, and check the search itself on queries that it has not seen.

The search has three stages: repeats and field weights, then k1 and b, then feedback. With vector hits, a
fourth chooses `alpha` and `fusion`. A stage changes a setting only for a gain that stands out from the noise,
which keeps it from fitting most chance. What it finds is recommended only if a paired test on held-out
queries confirms the gain.

The search and the test count each distinct query once. The figures that are reported are means over all the
judgments, so that they can be compared with those of `evaluate`.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bm25_service.documents import TEXT, Json
from bm25_service.features.hybrid import FUSIONS, RANK_FUSION
from bm25_service.features.relevance.metrics import NDCG
from bm25_service.features.relevance.significance import SIGNIFICANCE_LEVEL, Gain, mean_gain, p_value
from bm25_service.features.relevance.study import Study
from bm25_service.features.relevance.trials import Blend, Scores, Trials
from bm25_service.jit import Array
from bm25_service.search.query.options import BASELINES, DEFAULT_FEEDBACK

K1_VALUES = (0.3, 0.6, 0.9, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 6.0)
B_VALUES = (0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0)
ALPHA_VALUES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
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
    gain: Gain | None = None


def tune(study: Study) -> Json:
    trials = Trials(study)
    present = _present_settings(study)
    baseline = fmean(trials.scores(present).by_judgment)
    verdict, note, best, cross_validated, gain = _decide(trials, present, baseline)
    grids = _grids(trials, best)
    if study.pipeline.query.fields is None and best["fields"] == present["fields"]:
        # Left out, so that fields which are added later are searched too.
        best = {key: value for key, value in best.items() if key != "fields"}
    return {
        "best": best,
        "baseline": baseline,
        "cross_validated": cross_validated,
        "gain": gain._asdict() if gain else None,
        "verdict": verdict,
        "note": note,
        **grids,
    }


def _present_settings(study: Study) -> Json:
    query = study.pipeline.query
    present = {
        "k1": query.k1,
        "b": query.b,
        "count_repeats": query.count_repeats,
        "fields": list(query.fields or study.searcher.layout.all_fields),
        "feedback": query.feedback,
    }
    if not study.is_hybrid:
        return present
    # The fusion is for the search to choose, so bare ids start from the one that can use them.
    fusion = study.request.get("fusion", RANK_FUSION if study.has_bare_ids else query.fusion)
    study.check_usable_by(fusion)
    return present | {"alpha": query.alpha, "fusion": fusion}


def _grids(trials: Trials, best: Json) -> Json:
    by_point = zip(_POINTS, trials.at_points(best, _POINTS).by_judgment, strict=True)
    grids: Json = {"grid": [{"k1": k1, "b": b, NDCG: fmean(row)} for (k1, b), row in by_point]}
    if trials.study.is_hybrid:
        blends = _blends(trials.study)
        by_blend = zip(blends, trials.at_blends(best, blends).by_judgment, strict=True)
        grids["fusion_grid"] = [
            {"alpha": alpha, "fusion": fusion, NDCG: fmean(row)} for (fusion, alpha), row in by_blend
        ]
    return grids


def _decide(trials: Trials, present: Json, baseline: float) -> _Outcome:
    count = len(trials.queries)
    if count < FEWEST_QUERIES:
        note = (
            f"Telling a gain from chance takes {FEWEST_QUERIES} distinct queries that have a relevant "
            f"document in the corpus. These judgments have {count}."
        )
        return _Outcome("too_few_judgments", note, present, baseline)

    held_out = _cross_validate(trials, present)
    cross_validated = fmean(held_out.by_judgment)
    gain = mean_gain(held_out.by_judgment - trials.scores(present).by_judgment, trials.queries)
    p = p_value((held_out.by_query - trials.scores(present).by_query).tolist())
    found = _Search(trials, np.ones(count, bool)).best(present)
    if cross_validated <= baseline or found == present:
        note = f"Nothing beat the present settings on {count:,} distinct queries."
        return _Outcome("no_gain", note, present, cross_validated, gain)

    lift = f"On held-out queries, tuning lifts nDCG@10 from {baseline:.4f} to {cross_validated:.4f}"
    test = f"a paired test on {count:,} distinct queries"
    if p >= SIGNIFICANCE_LEVEL:
        note = (
            f"{lift}, but that may be chance: {test} gives p = {p:.2g}, and a gain needs less than "
            f"{SIGNIFICANCE_LEVEL}. More judged queries may settle it."
        )
        return _Outcome("no_gain", note, present, cross_validated, gain)
    note = f"{lift}, and {test} confirms it (p < {SIGNIFICANCE_LEVEL})."
    return _Outcome("improved", note, found, cross_validated, gain)


def _cross_validate(trials: Trials, present: Json) -> Scores:
    """Each query's scores under the settings that the search finds without that query's fold.

    A fold is a run of the sorted queries, so that rewordings, which mostly sort together, mostly share one.
    """
    count = len(trials.queries)
    folds = np.arange(count) * FOLDS // count
    held_out = Scores(np.zeros(len(trials.study.judged)), np.zeros(count))
    for fold in range(FOLDS):
        scores = trials.scores(_Search(trials, folds != fold).best(present))
        for query in np.flatnonzero(folds == fold):
            copies = trials.queries[query]
            held_out.by_judgment[copies] = scores.by_judgment[copies]
            held_out.by_query[query] = scores.by_query[query]
    return held_out


class _Search:
    """The search for the best settings, as some of the queries see it."""

    def __init__(self, trials: Trials, training: Array) -> None:
        self._trials = trials
        self._training = training

    def best(self, present: Json) -> Json:
        if not self._trials.study.is_hybrid:
            return self._best_keywords(present)
        # Fusing costs several times as much as ranking, so the keyword settings are tuned on the keyword
        # hits alone. They are kept only if the fused ranking gains by them too.
        keywords = {key: value for key, value in present.items() if key not in ("alpha", "fusion")}
        tuned = present | self._best_keywords(keywords)
        return self._pick(self._best_blend(present), [self._best_blend(tuned)])

    def _best_keywords(self, present: Json) -> Json:
        settings = present | {"feedback": None}  # it is slow, so it comes in last
        settings = self._pick(settings, [settings | {"count_repeats": choice} for choice in (False, True)])
        for index in range(len(settings["fields"])):
            settings = self._pick(settings, [settings, *_with_other_weights(settings, index)])
        if self._trials.study.pipeline.query.formula not in BASELINES:
            means = self._means(self._trials.at_points(settings, _POINTS)).reshape(-1, len(B_VALUES))
            k1, b = _POINTS[int(_smoothed(_smoothed(means.T).T).argmax())]
            settings = self._pick(settings, [settings | {"k1": k1, "b": b}])
        rivals = [settings | {"feedback": each} for each in FEEDBACK]
        return self._pick(settings | {"feedback": present["feedback"]}, rivals)

    def _best_blend(self, settings: Json) -> Json:
        blends = _blends(self._trials.study)
        means = self._means(self._trials.at_blends(settings, blends)).reshape(-1, len(ALPHA_VALUES))
        fusion, alpha = blends[int(_smoothed(means).argmax())]
        return self._pick(settings, [settings | {"alpha": alpha, "fusion": fusion}])

    def _pick(self, incumbent: Json, rivals: Sequence[Json]) -> Json:
        """The best rival, if it gains more than one standard error."""
        scores = self._trials.scores
        rival = max(rivals, key=lambda each: scores(each).by_query[self._training].mean())
        gains = (scores(rival).by_query - scores(incumbent).by_query)[self._training]
        return rival if gains.mean() > gains.std() / np.sqrt(len(gains)) else incumbent

    def _means(self, grid: Scores) -> Array:
        means: Array = grid.by_query[:, self._training].mean(axis=1)
        return means


def _blends(study: Study) -> list[Blend]:
    return list(product([RANK_FUSION] if study.has_bare_ids else FUSIONS, ALPHA_VALUES))


def _with_other_weights(settings: Json, index: int) -> Iterator[Json]:
    fields = settings["fields"]
    name = fields[index].partition("^")[0]
    if name != TEXT and len(fields) > 1:  # `text` is what the others are weighed against
        for weight in FIELD_WEIGHTS:
            yield settings | {
                "fields": [*fields[:index], name if weight == 1 else f"{name}^{weight}", *fields[index + 1 :]]
            }


def _smoothed(rows: Array) -> Array:
    """Each value with its neighbours in the row: a broad hill generalises better than a lone spike."""
    padded = np.pad(rows, [(0, 0), (1, 1)], mode="edge")
    smoothed: Array = padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]
    return smoothed
