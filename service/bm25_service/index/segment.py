"""A segment: the immutable index of some documents, numbered from 0 in the order of the log."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.string_rows import StringRows, concatenate, renumber, starts_of
from bm25_service.arrays.string_table import ids_of, intern, select
from bm25_service.documents import Row
from bm25_service.index.ids import IdIndex, build_id_index, id_rows
from bm25_service.index.layout import Layout
from bm25_service.index.lengths import encode_lengths, padded_lengths
from bm25_service.index.metadata.lists import MetadataIndex, build_metadata_index, key_stream
from bm25_service.index.postings.lists import Postings, build_postings
from bm25_service.jit import Array, frozen


class Segment(NamedTuple):
    seqs: Array  # each document's place in the log, which is its key in the store
    write_order: Array  # each document's place in write order, which breaks ties
    lengths: Array  # [field, document], padded with zeros to whole bitmap words; field 0 is `text`
    length_codes: Array
    forms: StringRows  # a row for each field of each document: read by phrases and merges
    by_term: Postings
    by_form: Postings  # for case-sensitive queries
    metadata: MetadataIndex
    ids: IdIndex


def build_segment(rows: Sequence[Row], layout: Layout) -> Segment:
    seqs, write_order, ids, texts, further, metadata = zip(*rows, strict=True) if rows else [()] * 6
    if layout.fields:
        texts = tuple(
            text
            for body, others in zip(texts, map(msgspec.json.decode, further), strict=True)
            for text in (body, *[others.get(field, "") for field in layout.fields])
        )
    forms, keys = layout.analyzer.stream(texts), key_stream(metadata)
    return _assemble(
        np.array(seqs, np.int64), np.array(write_order, np.int64), forms, keys, id_rows(ids), layout
    )


def build_for_terms(
    texts: Sequence[str], terms: Sequence[str], analyzer: Analyzer, case_sensitive: bool
) -> Segment:
    """A quick segment for one query: it tells only these terms apart, and has no ids or metadata."""
    forms, counts = analyzer.forms_of_all(texts)
    vocabulary = intern("\n".join(["", *terms, ""]).encode())[1]  # the empty word stands for all others
    tokens = ids_of(vocabulary, (forms if case_sensitive else analyzer.fold(forms)).encode()).clip(0)
    stream = StringRows(vocabulary, frozen(tokens.astype(np.uint32)), starts_of(counts))
    lengths = padded_lengths(counts[:, None])
    codes = encode_lengths(lengths)
    postings = build_postings(stream, vocabulary, np.arange(vocabulary.size, dtype=np.uint32), codes)
    numbers = frozen(np.arange(len(texts)))
    return Segment(numbers, numbers, lengths, codes, stream, postings, postings, *_no_metadata_or_ids())


@cache
def _no_metadata_or_ids() -> tuple[MetadataIndex, IdIndex]:
    return build_metadata_index(key_stream([])), build_id_index(id_rows([]))


def merge_segments(parts: Sequence[tuple[Segment, Array]], layout: Layout) -> Segment:
    """One segment of the live documents of several, given in log order with their live bitmaps."""
    fields = len(layout.all_fields)
    kept = [(segment, bitmaps.members(live)) for segment, live in parts]
    return _assemble(
        np.concatenate([segment.seqs[docs] for segment, docs in kept]),
        np.concatenate([segment.write_order[docs] for segment, docs in kept]),
        concatenate([(segment.forms, _rows_of(docs, fields)) for segment, docs in kept]),
        concatenate([(segment.metadata.keys, docs) for segment, docs in kept]),
        concatenate([(segment.ids.rows, docs) for segment, docs in kept]),
        layout,
    )


def terms_in(segment: Segment, docs: Array, fields: Sequence[int], case_sensitive: bool) -> list[str]:
    """The terms, or the forms, in some fields of some documents."""
    postings, (_, tokens, starts) = segment.by_form if case_sensitive else segment.by_term, segment.forms
    rows = _rows_of(docs, len(segment.lengths)).reshape(len(docs), -1)[:, fields].ravel().tolist()
    forms = np.sort(np.concatenate([tokens[starts[row] : starts[row + 1]] for row in rows]))
    words = np.searchsorted(postings.first_forms, forms, side="right") - 1
    return select(postings.dictionary, words[np.diff(words, prepend=-1) > 0]).decode().split("\n")[:-1]


def _rows_of(docs: Array, fields: int) -> Array:
    return np.ravel(docs[:, None] * fields + np.arange(fields))


def _assemble(
    seqs: Array, write_order: Array, forms: StringRows, keys: StringRows, ids: StringRows, layout: Layout
) -> Segment:
    lengths = padded_lengths(np.diff(forms.starts).reshape(-1, len(layout.all_fields)))
    folded = layout.analyzer.fold(forms.table.lines.tobytes().decode())
    term_of_form, terms = intern(folded.encode(), forms.table.size // 2)
    # With the forms of a term numbered side by side, "is this token that term?" is one range check.
    order = np.argsort(term_of_form, kind="stable")
    forms, codes = renumber(forms, order), encode_lengths(lengths)

    return Segment(
        frozen(seqs),
        frozen(write_order),
        lengths,
        codes,
        forms,
        build_postings(forms, terms, term_of_form[order], codes),
        build_postings(forms, forms.table, np.arange(len(order), dtype=np.uint32), codes),
        build_metadata_index(keys),
        build_id_index(ids),
    )
