"""The size of the index, as one segment, for several kinds of corpus that are made from the passages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import msgspec

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import LOAD_BATCH
from benchmarks.variations import chinese
from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.documents import Json, Row
from bm25_service.index.files import byte_size
from bm25_service.index.layout import Layout
from bm25_service.index.segment import Segment, build_segment, merge_segments

_PASSAGES_IN_LONG_DOCUMENT = 100
_CHINESE_PASSAGES = 200_000  # making them is slow

Rewrite = Callable[[Iterator[Json]], Iterable[Json]]


def _long(passages: Iterator[Json]) -> Iterator[Json]:
    while some := list(islice(passages, _PASSAGES_IN_LONG_DOCUMENT)):
        yield some[0] | {"text": "\n".join(each["text"] for each in some)}


def _with_three_fields(passages: Iterator[Json]) -> Iterator[Json]:
    for passage in passages:
        title = " ".join(passage["text"].split()[:6])
        yield passage | {"fields": {"title": title, "path": passage["metadata"]["source"]}}


def _in_chinese(passages: Iterator[Json]) -> Iterator[Json]:
    return (each | {"text": chinese(each["text"])} for each in islice(passages, _CHINESE_PASSAGES))


_KINDS: dict[str, tuple[Rewrite, Layout]] = {
    "Passages": (iter, Layout()),
    "With `language: english`": (iter, Layout(analyzer=Analyzer("english"))),
    "With `identifiers`": (iter, Layout(analyzer=Analyzer(identifiers=True))),
    "With two short further fields": (_with_three_fields, Layout(("title", "path"))),
    "Documents of 100 passages": (_long, Layout()),
    "Chinese passages": (_in_chinese, Layout()),
}


def run(inputs: Inputs) -> None:
    table, parts = [], Counter[str]()
    for name, (rewrite, layout) in _KINDS.items():
        segment, text_bytes = _index(rewrite(inputs.passages()), layout)
        documents, size = len(segment.seqs), byte_size(segment)
        table.append((name, f"{documents:,}", f"{size / documents:,.0f}", f"{size / text_bytes:.2f}"))
        if not parts:
            named = {**segment.text._asdict(), **segment._asdict()}
            for part in ("vocabulary", "tokens", "postings", "metadata", "ids"):
                parts[part] = byte_size(named[part]) / documents
            parts["the rest"] = size / documents - parts.total()
    print_table(("Corpus", "Documents", "Index bytes for each", "For each byte of text"), *table)
    print_table(("Part", "Bytes a passage"), *((part, f"{size:.0f}") for part, size in parts.items()))


def _index(documents: Iterable[Json], layout: Layout) -> tuple[Segment, int]:
    """The merged segment, and the bytes of searchable text in it."""
    parts, text_bytes = [], 0
    numbered = enumerate(documents)
    while some := list(islice(numbered, LOAD_BATCH)):
        rows = []
        for seq, document in some:
            fields = document.get("fields", {})
            text_bytes += sum(len(text.encode()) for text in (document["text"], *fields.values()))
            as_json = (msgspec.json.encode(each).decode() for each in (fields, document["metadata"]))
            rows.append(Row(seq, seq, document["id"], document["text"], *as_json))
        parts.append((build_segment(rows, layout), bitmaps.full(len(rows))))
    return merge_segments(parts, layout), text_bytes
