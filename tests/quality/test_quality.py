"""nDCG@10 on public judged collections, over HTTP, with title and text joined."""

from math import log2
from random import Random
from statistics import mean

import bm25s
import pytest
import pytrec_eval

from bm25_service.analysis.analyzer import Analyzer
from tests.support.api import ids
from tests.support.judged import Judged
from tests.support.typos import with_typo

REPEATS = {"count_repeats": True}
NO_TYPOS = {"typos": False}
FIGURES = [
    ("scifact", None, {}, 0.662),
    ("scifact", None, REPEATS, 0.663),
    ("scifact", "english", NO_TYPOS | {"count_repeats": False}, 0.693),
    ("arguana", None, {}, 0.412),
    ("arguana", None, REPEATS, 0.461),
    ("xquad-en", None, {}, 0.960),
    ("xquad-de", None, {}, 0.915),
    ("xquad-de", "german", {}, 0.940),
    ("xquad-hi", None, {}, 0.946),
    ("xquad-tr", None, {}, 0.894),
    ("xquad-tr", "turkish", {}, 0.937),
    ("xquad-zh", None, {}, 0.966),
    ("xquad-th", None, {}, 0.964),
]


def ndcg(ranked, grades):
    def gain(values):
        return sum(value / log2(rank + 1) for rank, value in enumerate(values[:10], 1))

    return gain([grades.get(id, 0) for id in ranked]) / gain(sorted(grades.values(), reverse=True))


@pytest.mark.parametrize(("collection", "language", "options", "figure"), FIGURES)
def test_ranking_quality(server, name, collections, collection, language, options, figure):
    judged = Judged(collections / collection)
    measured = mean(
        ndcg([id for id in ids(hits) if id not in judged.ignored(query)], judged.grades[query])
        for query, hits in judged.hits(server, name, language, **options).items()
    )
    print(f"{collection} {language} {options}: {measured:.4f}")
    assert measured >= figure - 0.005
    if collection == "scifact":
        assert round(measured, 3) == figure


@pytest.mark.parametrize(
    ("collection", "least"), [("scifact", 0.688), ("arguana", 0.485), ("xquad-en", 0.968)]
)
def test_a_language_alone_ranks_well_and_a_typo_costs_little(server, name, collections, collection, least):
    judged, random = Judged(collections / collection), Random(1)
    corpus, judgments = judged.load(server, name, "english"), judged.judgments()
    mistyped = [each | {"query": with_typo(each["query"], random)} for each in judgments]
    clean, repaired, unrepaired = (
        corpus.post("evaluate", judgments=each, **options)["metrics"]["ndcg@10"]
        for each, options in ((judgments, {}), (mistyped, {}), (mistyped, NO_TYPOS))
    )
    print(f"{collection}: {clean:.4f}; with a typo {repaired:.4f}; without repair {unrepaired:.4f}")
    assert clean >= least
    assert repaired >= 0.94 * clean


def test_scores_agree_with_bm25s(server, name, collections):
    judged, analyzer = Judged(collections / "scifact"), Analyzer()
    peer = bm25s.BM25(k1=1.2, b=0.75, method="lucene", dtype="float64")
    peer.index([analyzer.terms(text) for text in judged.texts.values()], show_progress=False)
    for query, hits in judged.hits(server, name, **REPEATS).items():
        # bm25s leaves out the constant factor k1 + 1.
        scores = dict(
            zip(judged.texts, 2.2 * peer.get_scores(analyzer.terms(judged.queries[query])), strict=True)
        )
        assert [hit["score"] for hit in hits] == pytest.approx([scores[id] for id in ids(hits)], rel=1e-9)
        assert [hit["score"] for hit in hits] == pytest.approx(
            sorted(scores.values(), reverse=True)[:11], rel=1e-9
        )


@pytest.mark.parametrize("collection", ["scifact", "arguana"])
def test_metrics_equal_pytrec_evals(server, name, collections, collection):
    judged = Judged(collections / collection)
    corpus, judgments = judged.load(server, name), judged.judgments()[:300]
    measured = corpus.post("evaluate", judgments=judgments)["queries"]
    for id, judgment, ours in zip(judged.queries, judgments, measured, strict=False):
        hits = corpus.query(judgment["query"], top_k=1001, include=[])["hits"]
        # Ranks stand in for scores, since trec_eval would reorder ties by id.
        ranked = [each for each in ids(hits) if each not in judgment["ignore"]][:1000]
        runs = [{id: {each: -rank for rank, each in enumerate(ranked[:depth])}} for depth in (1000, 10)]
        evaluator = pytrec_eval.RelevanceEvaluator(
            {id: judgment["relevant"]}, {"ndcg_cut.10", "recip_rank", "recall.100", "map"}
        )
        deep, top = (evaluator.evaluate(run)[id] for run in runs)
        assert list(ours["metrics"].values()) == pytest.approx(
            [deep["ndcg_cut_10"], top["recip_rank"], deep["recall_100"], deep["map"]]
        )


@pytest.mark.parametrize(("collection", "least"), [("scifact", 0.685), ("arguana", 0.515)])
def test_tuning_beats_the_best_published_figures(server, name, collections, collection, least):
    judged = Judged(collections / collection)
    result = judged.load(server, name, "english").post("tune", judgments=judged.judgments())
    print(f"{collection}: {result['note']} {result['best']}")
    assert result["cross_validated"] >= least
    if collection == "arguana":
        assert result["verdict"] == "improved"


@pytest.mark.parametrize("language", [None, "english"])
def test_tuning_on_a_small_sample_rarely_recommends_a_loss(server, name, collections, language):
    judged, random = Judged(collections / "scifact"), Random(1)
    corpus, judgments = judged.load(server, name, language), judged.judgments()
    losses = 0
    for _ in range(40):
        random.shuffle(judgments)
        result = corpus.post("tune", judgments=judgments[:25])
        if result["verdict"] == "improved":
            before, after = (
                corpus.post("evaluate", judgments=judgments[25:], **settings)["metrics"]["ndcg@10"]
                for settings in ({}, result["best"])
            )
            losses += after < before
    print(f"{language}: {losses} of 40 samples recommend a loss")
    assert losses <= 3
