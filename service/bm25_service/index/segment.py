"""A segment: the immutable index of some documents, numbered from 0 in the order of the log.

docs/index-format.md draws it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.lines import escaped_lines
from bm25_service.arrays.string_lookup import StringLookup, build_lookup
from bm25_service.arrays.string_table import StringTable, intern, select
from bm25_service.documents import Row
from bm25_service.errors import invalid
from bm25_service.index.doc_ids import Docs
from bm25_service.index.layout import Layout
from bm25_service.index.lengths import encode_lengths, padded_lengths
from bm25_service.index.metadata.building import build_metadata_index, merge_metadata_indexes
from bm25_service.index.metadata.lists import MetadataIndex
from bm25_service.index.postings.inverting import build_postings
from bm25_service.index.postings.lists import Postings
from bm25_service.index.postings.sparse import MAX_DOCS as MAX_DOCS
from bm25_service.index.tokens import DecodedRows, Tokens, count_forms, decode_rows, encode_tokens
from bm25_service.index.vocabulary import Numbering, Vocabulary, build_vocabulary
from bm25_service.jit import Array, frozen


class TextIndex(NamedTuple):
    vocabulary: Vocabulary
    tokens: Tokens
    postings: Postings
    lengths: Array  # [field, document], padded with zeros to whole bitmap blocks; field 0 is `text`
    length_codes: Array


class Segment(NamedTuple):
    seqs: Array  # each document's place in the log, by which the store finds it
    write_order: Array  # each document's place in write order, which breaks ties
    row_sizes: Array  # the characters of each document's row, so that a reader knows them before it reads
    text: TextIndex
    metadata: MetadataIndex
    ids: StringLookup


class _Encoded(NamedTuple):
    """A TextIndex before its lists are built. What it was made from can be freed by then."""

    vocabulary: Vocabulary
    numbering: Numbering
    tokens: Tokens
    lengths: Array


def build_segment(rows: Sequence[Row], layout: Layout) -> Segment:
    seqs, write_order, ids, texts, fields_json, metadata = zip(*rows, strict=True) if rows else [()] * 6
    row_sizes = np.zeros(len(rows), np.int64)
    for column in (texts, fields_json, metadata):
        row_sizes += np.fromiter(map(len, column), np.int64, len(rows))
    if layout.fields:
        texts = tuple(
            text
            for body, others in zip(texts, map(msgspec.json.decode, fields_json), strict=True)
            for text in (body, *[others.get(field, "") for field in layout.fields])
        )
    return Segment(
        *_orders(np.array(seqs, np.int64), np.array(write_order, np.int64)),
        frozen(row_sizes.astype(np.uint32)),
        _index_texts(texts, layout),
        build_metadata_index(metadata),
        build_lookup(StringTable.of(escaped_lines(ids))),
    )


def build_for_texts(texts: Sequence[str], analyzer: Analyzer) -> Segment:
    """A segment of bare texts, whose seqs count from 0. It has no ids or metadata."""
    order = frozen(np.arange(len(texts)))
    no_sizes = frozen(np.zeros(len(texts), np.uint32))
    return Segment(
        order, order, no_sizes, _index_texts(texts, Layout(analyzer=analyzer)), *_no_metadata_or_ids()
    )


def merge_segments(
    parts: Sequence[tuple[Segment, Bitmap]], layout: Layout, folder: Path | None = None
) -> Segment:
    """Join the live documents of several segments, which are given in log order with their live bitmaps.

    With a folder, the large arrays are kept in nameless files there, and take no memory of the process's own.
    """
    kept = [(segment, bitmaps.members(live)) for segment, live in parts]
    return Segment(
        *_orders(
            np.concatenate([segment.seqs[docs] for segment, docs in kept]),
            np.concatenate([segment.write_order[docs] for segment, docs in kept]),
        ),
        frozen(np.concatenate([segment.row_sizes[docs] for segment, docs in kept])),
        _invert(_join_texts([(segment.text, docs) for segment, docs in kept], layout, folder), folder),
        merge_metadata_indexes([(segment.metadata, docs) for segment, docs in kept]),
        build_lookup(StringTable.of(b"".join([select(segment.ids.table, docs) for segment, docs in kept]))),
    )


def form_ids_in(text: TextIndex, docs: Docs, fields: Sequence[int]) -> Array:
    """List the distinct forms that some fields of some documents hold."""
    rows = _rows_of(docs, len(text.lengths)).reshape(len(docs), -1)[:, fields].ravel()
    form_ids = np.concatenate([piece.form_ids for piece in decode_rows(text.tokens, rows)])
    form_ids.sort()
    is_first = np.ones(len(form_ids), bool)
    is_first[1:] = form_ids[1:] != form_ids[:-1]
    return form_ids[is_first].astype(np.int64)


@cache
def _no_metadata_or_ids() -> tuple[MetadataIndex, StringLookup]:
    return build_metadata_index([]), build_lookup(StringTable.of(b""))


def _orders(seqs: Array, write_order: Array) -> tuple[Array, Array]:
    """The two differ only where metadata was updated. One array that serves as both is stored once."""
    return frozen(seqs), seqs if np.array_equal(seqs, write_order) else frozen(write_order)


def _rows_of(docs: Docs, fields: int) -> Array:
    return np.ravel(docs[:, None] * fields + np.arange(fields))


def _index_texts(texts: Sequence[str], layout: Layout) -> TextIndex:
    forms, form_ids, starts = layout.analyzer.stream(texts)
    return _invert(_encode(forms, lambda: [DecodedRows(form_ids, starts)], layout, None), None)


def _join_texts(parts: Sequence[tuple[TextIndex, Docs]], layout: Layout, folder: Path | None) -> _Encoded:
    tables = [text.vocabulary.forms for text, _ in parts]
    joined_ids, forms = intern(b"".join([table.lines.data for table in tables]))
    ids_by_part = np.split(joined_ids, np.cumsum([table.size for table in tables])[:-1])

    def read_rows() -> Iterator[DecodedRows]:
        for (text, docs), new_ids in zip(parts, ids_by_part, strict=True):
            yield from decode_rows(text.tokens, _rows_of(docs, len(layout.all_fields)), new_ids)

    return _encode(forms, read_rows, layout, folder)


def _encode(
    forms: StringTable, read_rows: Callable[[], Iterable[DecodedRows]], layout: Layout, folder: Path | None
) -> _Encoded:
    """The rows are read twice: to count their forms, and to store them."""
    counts = np.zeros(forms.size, np.uint32)
    for rows in read_rows():
        count_forms(rows.form_ids, counts)
    vocabulary, numbering = build_vocabulary(forms, counts, layout.analyzer)
    tokens, row_lengths = encode_tokens(read_rows(), numbering.new_ids, vocabulary.spans, folder)
    lengths = padded_lengths(row_lengths.reshape(-1, len(layout.all_fields)))
    return _Encoded(vocabulary, numbering, tokens, lengths)


def _invert(encoded: _Encoded, folder: Path | None) -> TextIndex:
    vocabulary, numbering, tokens, lengths = encoded
    if lengths.shape[1] > MAX_DOCS:
        raise invalid(f"At most {MAX_DOCS:,} documents can be indexed at once.", "documents")
    length_codes = encode_lengths(lengths)
    postings = build_postings(tokens, vocabulary.is_term, numbering, length_codes, folder)
    return TextIndex(vocabulary, tokens, postings, lengths, length_codes)
