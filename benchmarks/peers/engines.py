"""The engine, and `batch` over HTTP, against PISA and bm25s in this process."""

from collections.abc import Sequence
from functools import partial

from benchmarks.engine import Engine
from benchmarks.measuring import cpu_seconds, here
from benchmarks.peers.agreement import CHECKED, Reference, as_pisa_scores
from benchmarks.peers.contender import Service
from benchmarks.peers.figures import OURS, Recorder
from benchmarks.peers.libraries import Bm25s, Pisa
from benchmarks.peers.plan import CORPUS, Plan
from benchmarks.service import posting
from bm25_service.config import Limits

_BATCH, _SINGLY = "batch", "singly"


def compare_engines(plan: Plan, service: Service, recorder: Recorder) -> None:
    engine = Engine(service.data_dir, CORPUS)
    pisa = Pisa(plan.inputs.texts(), plan.inputs.work / f"pisa-{plan.size}")
    bm25s = Bm25s(plan.inputs.texts(), plan.inputs.work / f"bm25s-{plan.size}")
    kinds = {
        "short": plan.short_queries(),
        "in-domain": plan.in_domain_queries(),
        "long": plan.long_queries(),
    }
    for kind, queries in kinds.items():
        for k in (10, 100) if queries else ():
            key, sample = f"{kind} {k}", queries[: min(CHECKED, len(queries) // 4)]
            agreement = _agreement(service, engine, pisa, bm25s, sample, k)  # which warms them all up
            runs = {
                OURS: here(partial(engine.search, queries, k)),
                "PISA": here(partial(pisa.search, queries, k, _fastest_algorithm(pisa, kind, sample, k))),
                "bm25s": here(partial(bm25s.search, queries, k)),
            }
            if key == "short 10":
                runs[_BATCH] = posting(service.server, f"/v1/corpora/{CORPUS}/batch", _batches(queries))
                runs[_SINGLY] = here(partial(engine.search_singly, queries, k))
            seconds = {
                name: spent / len(queries) for name, spent in cpu_seconds(runs, plan.rounds, 0).items()
            }
            if batch := seconds.pop(_BATCH, None):
                recorder.compare("batch", {OURS: batch, "PISA": seconds["PISA"]}, agreement)
                recorder.compare("singly", {OURS: seconds.pop(_SINGLY), "PISA": seconds["PISA"]}, agreement)
                recorder.compare("bm25s", {OURS: seconds[OURS], "bm25s": seconds["bm25s"]}, agreement)
            recorder.compare(key, seconds, agreement)


def _agreement(
    service: Service, engine: Engine, pisa: Pisa, bm25s: Bm25s, texts: Sequence[str], k: int
) -> dict[str, float]:
    reference = Reference(service, [{"query": text} for text in texts], k)
    if reference.share(engine.ids(texts, k)) < 1:
        raise RuntimeError("The engine in this process does not return what the service does")
    return {
        "PISA": Reference(service, as_pisa_scores(service, texts), k).share(pisa.ids(texts, k)),
        "bm25s": reference.share(bm25s.ids(texts, k)),
    }


def _fastest_algorithm(pisa: Pisa, kind: str, sample: Sequence[str], k: int) -> str:
    """All are exact, and which one wins depends on the queries. WAND is hopeless on long ones."""
    algorithms = ["maxscore", "block_max_maxscore"] + ([] if kind == "long" else ["block_max_wand"])
    seconds = cpu_seconds({name: here(partial(pisa.search, sample, k, name)) for name in algorithms}, 1, 0)
    return min(algorithms, key=seconds.__getitem__)


def _batches(texts: Sequence[str]) -> list[dict[str, object]]:
    queries, size = [{"query": text, "include": []} for text in texts], Limits().max_batch
    return [{"queries": queries[start : start + size]} for start in range(0, len(queries), size)]
