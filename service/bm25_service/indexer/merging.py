"""Merge small segments into larger ones, leaving out their deleted documents."""

from collections.abc import Sequence

from bm25_service.arrays import bitmaps
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import Coverage
from bm25_service.corpora.settings import layout_of
from bm25_service.corpora.views import OpenSegment
from bm25_service.index.files import byte_size
from bm25_service.index.segment import MAX_DOCS, merge_segments
from bm25_service.store.transaction import CorpusRecord

# Merging a small segment into a large one rewrites much and gains little. So a merge must give a segment this
# many times the size of its largest input, which bounds how often a document is rewritten. While writes come
# in, merging competes with them: with a factor of 8, a document is rewritten about three times while its
# segment grows 500-fold. Once they stop, faster queries matter more: with 1.25, neighbours stay apart only if
# one is over four times the size of the other, which leaves few segments.
GROWTH_WHILE_BUSY = 8
GROWTH_WHILE_QUIET = 1.25

# Deleted documents take disk space and query time until their segment is rewritten, which happens once they
# exceed this share of it. At a half, a rewrite copies no more than it frees, so it is affordable during
# writes. A quiet corpus can afford more work, and keeps at most a tenth.
DELETED_SHARE_WHILE_BUSY = 0.5
DELETED_SHARE_WHILE_QUIET = 0.1


def merge_once(catalog: Catalog, name: str, quiet: bool, halvings: int = 0) -> bool:
    """Do one merge if any is worth its cost, and return whether there was one."""
    with catalog.database.reading() as transaction:
        corpus = transaction.corpus(name)
        folder = catalog.folder(corpus)
        view = catalog.views.get(transaction, corpus) if folder.coverages() else None
    files = [each for each in view.segments if each.file] if view else []
    deleted_shares = [each.live.deleted_share for each in files]
    sizes = [live_bytes(each) for each in files]
    largest = min(catalog.config.performance.segment_bytes >> halvings, max_merge_bytes(catalog))
    documents = [bitmaps.size(each.live.live) for each in files]
    run = files[choose_run(sizes, documents, deleted_shares, largest, quiet)]
    if run:
        merge(catalog, corpus, run)
    return bool(run)


def merge(catalog: Catalog, corpus: CorpusRecord, run: Sequence[OpenSegment]) -> None:
    """Replace neighbouring files of the corpus's view with one that has only their live documents."""
    folder = catalog.folder(corpus)
    inputs = [(each.live.segment, each.live.live) for each in run]
    try:
        merged = merge_segments(inputs, layout_of(corpus), folder.path)
    except FileNotFoundError:  # The corpus was evicted or dropped, and its folder is gone.
        return
    # If an input was damaged meanwhile, writing the result would give the damage a valid checksum.
    if _are_unchanged(run):
        folder.write(merged, Coverage(run[0].coverage.after, run[-1].coverage.upto, corpus.visible))
        folder.discard_superseded()


def live_bytes(segment: OpenSegment) -> float:
    """An estimate of the segment's size without its deleted documents."""
    return byte_size(segment.live.segment) * (1 - segment.live.deleted_share)


def max_merge_bytes(catalog: Catalog) -> int:
    """The largest segment that a merge may make.

    Most of it is written twice, to spool files and to its own. A third of the free disk space thus leaves
    more than a third for writes.
    """
    return catalog.disk.free_bytes() // 3


def choose_run(
    sizes: Sequence[float],
    documents: Sequence[int],
    deleted_shares: Sequence[float],
    largest_size: int,
    quiet: bool,
) -> slice:
    """Choose the segments to merge next. The slice is empty if no merge is worth its cost.

    The first choice is the earliest run of neighbours that grows enough, taken as long as `largest_size` and
    MAX_DOCS allow. The second is a single segment with too many deleted documents.
    """
    growth = GROWTH_WHILE_QUIET if quiet else GROWTH_WHILE_BUSY
    for start in range(len(sizes)):
        total = largest = sizes[start]
        total_documents = documents[start]
        chosen = None
        for last in range(start + 1, len(sizes)):
            total += sizes[last]
            largest = max(largest, sizes[last])
            total_documents += documents[last]
            if total > largest_size or total_documents > MAX_DOCS:
                break
            if total >= growth * largest:
                chosen = slice(start, last + 1)
        if chosen:
            return chosen
    tolerated_share = DELETED_SHARE_WHILE_QUIET if quiet else DELETED_SHARE_WHILE_BUSY
    for index, deleted_share in enumerate(deleted_shares):
        if sizes[index] <= largest_size and deleted_share > tolerated_share:
            return slice(index, index + 1)
    return slice(0)


def _are_unchanged(segments: Sequence[OpenSegment]) -> bool:
    return all(each.file and each.file.is_unchanged() for each in segments)
