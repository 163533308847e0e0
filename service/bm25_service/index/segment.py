"""A segment: the immutable index of some documents, numbered from 0 in the order of the log."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.string_rows import StringRows, concatenate, renumber, starts_of
from bm25_service.arrays.string_table import ids_of, intern
from bm25_service.documents import Row
from bm25_service.index.doc_ids import Docs
from bm25_service.index.ids import IdIndex, build_id_index, id_rows
from bm25_service.index.layout import Layout
from bm25_service.index.lengths import encode_lengths, padded_lengths
from bm25_service.index.metadata.lists import MetadataIndex, build_metadata_index, key_stream
from bm25_service.index.postings.lists import Postings, build_postings
from bm25_service.jit import Array, frozen


class Segment(NamedTuple):
    seqs: Array  # each document's place in the log, by which the store finds it
    write_order: Array  # each document's place in write order, which breaks ties
    row_sizes: Array  # the characters of each document's row, so that a reader knows them before it reads
    lengths: Array  # [field, document], padded with zeros to whole bitmap blocks; field 0 is `text`
    length_codes: Array
    forms: StringRows  # a row for each field of each document: read by phrases and merges
    by_term: Postings
    by_form: Postings  # for case-sensitive queries
    metadata: MetadataIndex
    ids: IdIndex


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
    forms = layout.analyzer.stream(texts)
    keys = key_stream(metadata)
    return _assemble(
        np.array(seqs, np.int64),
        np.array(write_order, np.int64),
        row_sizes,
        forms,
        keys,
        id_rows(ids),
        layout,
    )


def build_for_terms(
    texts: Sequence[str], terms: Sequence[str], analyzer: Analyzer, case_sensitive: bool
) -> Segment:
    """Build a quick segment for one query. It tells only these terms apart, and has no ids or metadata."""
    forms, counts = analyzer.forms_of_all(texts)
    dictionary = intern("\n".join(["", *terms, ""]).encode())[1]  # the empty string stands for all others
    token_lines = forms if case_sensitive else analyzer.fold(forms)
    term_ids = ids_of(dictionary, token_lines.encode()).clip(0)  # ABSENT becomes the empty string's id
    rows = StringRows(dictionary, frozen(term_ids.astype(np.uint32)), starts_of(counts))
    lengths = padded_lengths(counts[:, None])
    codes = encode_lengths(lengths)
    postings = build_postings(rows, dictionary, np.arange(dictionary.size, dtype=np.uint32), codes)
    order = frozen(np.arange(len(texts)))
    no_sizes = frozen(np.zeros(len(texts), np.uint32))
    return Segment(order, order, no_sizes, lengths, codes, rows, postings, postings, *_no_metadata_or_ids())


@cache
def _no_metadata_or_ids() -> tuple[MetadataIndex, IdIndex]:
    return build_metadata_index(key_stream([])), build_id_index(id_rows([]))


def merge_segments(parts: Sequence[tuple[Segment, Bitmap]], layout: Layout) -> Segment:
    """Join the live documents of several segments, which are given in log order with their live bitmaps."""
    fields = len(layout.all_fields)
    kept = [(segment, bitmaps.members(live)) for segment, live in parts]
    return _assemble(
        np.concatenate([segment.seqs[docs] for segment, docs in kept]),
        np.concatenate([segment.write_order[docs] for segment, docs in kept]),
        np.concatenate([segment.row_sizes[docs] for segment, docs in kept]),
        concatenate([(segment.forms, _rows_of(docs, fields)) for segment, docs in kept]),
        concatenate([(segment.metadata.keys, docs) for segment, docs in kept]),
        concatenate([(segment.ids.rows, docs) for segment, docs in kept]),
        layout,
    )


def term_ids_in(segment: Segment, postings: Postings, docs: Docs, fields: Sequence[int]) -> Array:
    """List the distinct terms of `postings` that some fields of some documents hold."""
    starts = segment.forms.starts
    rows = _rows_of(docs, len(segment.lengths)).reshape(len(docs), -1)[:, fields].ravel().tolist()
    form_ids = np.concatenate([segment.forms.ids[starts[row] : starts[row + 1]] for row in rows])
    form_ids.sort()
    is_first = np.ones(len(form_ids), bool)
    is_first[1:] = form_ids[1:] != form_ids[:-1]
    term_ids = np.searchsorted(postings.first_forms, form_ids[is_first], side="right") - 1
    distinct: Array = term_ids[np.diff(term_ids, prepend=-1) > 0]
    return distinct


def _rows_of(docs: Docs, fields: int) -> Array:
    return np.ravel(docs[:, None] * fields + np.arange(fields))


def _assemble(
    seqs: Array,
    write_order: Array,
    row_sizes: Array,
    forms: StringRows,
    keys: StringRows,
    ids: StringRows,
    layout: Layout,
) -> Segment:
    lengths = padded_lengths(np.diff(forms.starts).reshape(-1, len(layout.all_fields)))
    folded = layout.analyzer.fold(forms.table.lines.tobytes().decode())
    term_of_form, terms = intern(folded.encode(), forms.table.size // 2)  # a guess; the table can grow
    # With the forms of a term numbered side by side, "is this token that term?" is one range check.
    order = np.argsort(term_of_form, kind="stable")
    forms = renumber(forms, order)
    codes = encode_lengths(lengths)

    return Segment(
        frozen(seqs),
        frozen(write_order),
        frozen(row_sizes.astype(np.uint32)),
        lengths,
        codes,
        forms,
        build_postings(forms, terms, term_of_form[order], codes),
        build_postings(forms, forms.table, np.arange(len(order), dtype=np.uint32), codes),
        build_metadata_index(keys),
        build_id_index(ids),
    )
