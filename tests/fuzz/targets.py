"""What the fuzzer calls. test_findings.py replays inputs through the same checks."""

from functools import cache
from itertools import cycle
from random import Random

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget
from bm25_service.config import Limits
from bm25_service.documents import Row
from bm25_service.errors import InvalidRequestError
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.search.matching.filters import passing
from tests.oracle import analysis
from tests.oracle.filters import passes
from tests.support import generators
from tests.support.engine import stored

OPERATORS = "and or not eq ne gt gte lt lte in nin all exists contains starts_with ends_with unknown"
KEYS = ["a", "tags", "o", "o.k", "n", "absent", *(f"${name}" for name in OPERATORS.split())]


def scanner(data):
    text = data.decode(errors="ignore")
    if len(text) <= 64:  # too short for the run of marks that the scanner would cut
        assert Analyzer().terms(text) == analysis.terms(text)
    for analyzer in (
        Analyzer(),
        Analyzer("persian"),
        Analyzer("turkish", fold_accents=True, identifiers=True),
    ):
        terms, spans, _ = analyzer.tokens(text.split("|"))
        assert all(start < end <= len(text) for start, end in spans.tolist())
        segment = build_segment(
            [Row(0, 0, "", part, "{}", "{}") for part in text.split("|")], Layout(analyzer=analyzer)
        )
        stems = {stem.encode() for term in terms for stem in term.split("\t")}
        assert set(segment.text.vocabulary.terms.strings.table.strings()) == stems


def filters(data):
    documents, index = _sample()
    filter = _value(cycle(data or b"\0"), depth=4, kind=0)
    try:
        found = index.in_write_order(passing(index, filter, Budget(Limits(max_query_seconds=600))))
    except InvalidRequestError:
        return
    assert found == [seq for seq, each in enumerate(documents) if passes(each["metadata"], filter)]


def _value(choices, depth, kind=None):
    kind = next(choices) % 6 if kind is None else kind
    if depth and kind <= 1:
        return {KEYS[next(choices) % len(KEYS)]: _value(choices, depth - 1) for _ in range(next(choices) % 3)}
    if depth and kind == 2:
        return [_value(choices, depth - 1) for _ in range(next(choices) % 3)]
    if kind == 3:
        return bytes(next(choices) for _ in range(next(choices) % 24)).decode(errors="ignore")
    return generators.VALUES[next(choices) % len(generators.VALUES)]


@cache
def _sample():
    random = Random(1)
    documents = [generators.document(random, str(id)) for id in range(150)]
    rows = [Row(seq, seq + 1, *stored(each)) for seq, each in enumerate(documents)]
    return documents, IndexReader(
        [LiveSegment.whole(build_segment(part, Layout())) for part in (rows[:149], [], rows[149:])]
    )
