"""Indexing alone, against tantivy: one thread, from documents in memory to as many segments on disk.

Both index the text with positions, the id and the metadata, and store nothing.
"""

import tempfile
from collections.abc import Sequence
from math import ceil
from pathlib import Path

import msgspec
import tantivy

from benchmarks.measuring import cpu_seconds, here
from benchmarks.peers.figures import OURS, SMALL, Recorder
from benchmarks.peers.plan import Plan
from bm25_service.documents import Row
from bm25_service.index.files import write_segment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment


def compare_indexers(plan: Plan, recorder: Recorder) -> None:
    schema, rows, documents = _schema(), [], []
    for seq, passage in enumerate(plan.inputs.passages()):
        key, text, metadata = passage["id"], passage["text"], passage["metadata"]
        rows.append(Row(seq, seq, key, text, "{}", msgspec.json.encode(metadata).decode()))
        documents.append(tantivy.Document.from_dict({"id": key, "text": text, **metadata}, schema))
    with tempfile.TemporaryDirectory(dir=plan.inputs.work) as folder:
        segments = 1

        def theirs() -> None:
            nonlocal segments
            segments = _index_with_tantivy(documents, schema, Path(tempfile.mkdtemp(dir=folder)))

        def ours() -> None:
            _index(rows, segments, Path(tempfile.mkdtemp(dir=folder)))

        _index(rows[:SMALL], 1, Path(folder))  # which loads the kernels
        seconds = cpu_seconds({"tantivy": here(theirs), OURS: here(ours)}, plan.rounds, 0)
    recorder.compare("indexing", seconds)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder().add_text_field("text", index_option="position")
    for name in ("id", "source", "tenant"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    return builder.add_integer_field("year", indexed=True).build()


def _index_with_tantivy(documents: Sequence[tantivy.Document], schema: tantivy.Schema, folder: Path) -> int:
    """Returns how many segments it made."""
    index = tantivy.Index(schema, str(folder))
    writer = index.writer(num_threads=1)
    for document in documents:
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    return len(list(folder.glob("*.idx")))


def _index(rows: Sequence[Row], segments: int, folder: Path) -> None:
    size = ceil(len(rows) / segments)
    for start in range(0, len(rows), size):
        write_segment(build_segment(rows[start : start + size], Layout()), folder / f"{start}.segment")
