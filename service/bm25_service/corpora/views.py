"""A process's view of an index at one seq: segment files, then a short tail that it indexes itself."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from bm25_service.config import Config
from bm25_service.corpora.folders import SegmentFolder, Span, chain, reach
from bm25_service.corpora.log import size_between
from bm25_service.corpora.removals import removed_docs
from bm25_service.corpora.settings import layout_of
from bm25_service.index.files import SMALL_FILE, SegmentFile, byte_size, read_segment
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.segment import build_segment
from bm25_service.store.transaction import Corpus, Transaction

MAX_MAPPED_FILES = 400  # each holds a descriptor


class Piece(NamedTuple):
    span: Span
    live: LiveSegment
    current_to: int  # the seq up to which deletes are applied
    file: SegmentFile | None


class View:
    """Never changed, so threads share it without a lock."""

    def __init__(self, seq: int, pieces: Sequence[Piece]) -> None:
        self.seq = seq
        self.pieces = pieces
        self._files = [piece.file for piece in pieces if piece.file]

    @cached_property
    def index(self) -> IndexReader:
        return IndexReader([piece.live for piece in self.pieces])

    def files_are_unchanged(self) -> bool:
        return all(map(SegmentFile.is_unchanged, self._files))


class Views:
    """The latest view of the corpora that were used last."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._lock = threading.Lock()
        self._latest: LRUCache[tuple[str, str], View] = LRUCache(config.performance.cache_bytes, self._cost)

    def get(self, transaction: Transaction, corpus: Corpus) -> View | None:
        """The view at the corpus's visible seq, or None while the files are too far behind it."""
        key = (corpus.uid, layout_of(corpus).fingerprint)
        with self._lock:
            last = self._latest.get(key)
        if last and last.seq == corpus.visible and last.files_are_unchanged():
            return last
        held = [piece for piece in last.pieces if piece.current_to <= corpus.visible] if last else []
        pieces = self._cover(transaction, corpus, held)
        if pieces is None:
            return None
        view = View(corpus.visible, _apply_deletes(pieces, transaction, corpus))
        with self._lock:
            self._latest[key] = view
        return view

    def release_removed_files(self) -> None:
        """A removed file keeps its disk space for as long as it is mapped."""
        with self._lock:
            views = list(self._latest.items())
        for key, view in views:
            if not view.files_are_unchanged():
                with self._lock:
                    if self._latest.get(key) is view:
                        del self._latest[key]

    def _cover(self, transaction: Transaction, corpus: Corpus, held: list[Piece]) -> list[Piece] | None:
        folder = SegmentFolder(self._config.data_dir, corpus)
        usable = [span for span in folder.spans() if max(span.upto, span.as_of) <= corpus.visible]
        spans = chain(usable, corpus.origin)
        sealed = reach(spans, corpus.origin)
        if size_between(sealed, corpus.visible) > self._config.performance.tail_bytes:
            return None
        opened = {piece.span: piece for piece in held if piece.file and piece.file.is_unchanged()}
        try:
            pieces = [opened.get(span) or _open(folder, span) for span in spans]
        except FileNotFoundError:  # merged or found damaged just now
            return None
        if pieces and sealed == corpus.visible:
            return pieces
        return pieces + _tail(transaction, corpus, sealed, [piece for piece in held if not piece.file])

    def _cost(self, view: View) -> int:
        budget = self._config.performance.cache_bytes
        sizes = ((byte_size(piece.live.segment), piece.file) for piece in view.pieces)
        return min(
            budget,
            sum(budget // MAX_MAPPED_FILES if file and size >= SMALL_FILE else size for size, file in sizes),
        )


def _open(folder: SegmentFolder, span: Span) -> Piece:
    segment, file = read_segment(folder.file(span))
    return Piece(span, LiveSegment.whole(segment), span.as_of, file)


def _tail(transaction: Transaction, corpus: Corpus, sealed: int, held: list[Piece]) -> list[Piece]:
    """Keep the tail's pieces while each is far wider than all that follows it. That leaves few, cheaply."""
    pieces, after = [], sealed
    for piece in held:
        if piece.span.after == after and piece.span.upto - after > 4 * (corpus.visible - piece.span.upto):
            pieces.append(piece)
            after = piece.span.upto
    if after < corpus.visible or not pieces:
        rows = list(transaction.rows_between(after, corpus.visible, alive_at=corpus.visible))
        segment = build_segment(rows, layout_of(corpus))
        span = Span(after, corpus.visible, corpus.visible)
        pieces.append(Piece(span, LiveSegment.whole(segment), corpus.visible, None))
    return pieces


def _apply_deletes(pieces: list[Piece], transaction: Transaction, corpus: Corpus) -> list[Piece]:
    """A document that died since a piece was current is either a killed row or in the record of removals."""
    since = min(piece.current_to for piece in pieces)
    killed = np.array(transaction.seqs_killed_between(since, corpus.visible), np.int64)
    removals = transaction.removals_between(since, corpus.visible)
    current = []
    for piece in pieces:
        live = piece.live.without(killed)
        if removals and piece.current_to < corpus.visible:
            live = live.without_docs(removed_docs(live.segment.seqs, removals))
        current.append(piece._replace(live=live, current_to=corpus.visible))
    return current
