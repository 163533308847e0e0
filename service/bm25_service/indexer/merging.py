"""Join small segments into larger ones, and clear out what was deleted."""

from collections.abc import Sequence

from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.folders import Coverage
from bm25_service.corpora.settings import layout_of
from bm25_service.corpora.views import OpenSegment
from bm25_service.index.files import byte_size
from bm25_service.index.segment import merge_segments
from bm25_service.store.transaction import CorpusRecord

# A merge must give a segment this many times its largest input, which bounds how often a document is
# rewritten. While writes come in, that work competes with them; once they stop, it buys faster queries.
GROWTH_WHILE_BUSY, GROWTH_WHILE_QUIET = 8, 1.25
DELETED_SHARE_WHILE_BUSY, DELETED_SHARE_WHILE_QUIET = 0.5, 0.1


def merge_once(catalog: Catalog, name: str, quiet: bool) -> bool:
    """Do one merge, if any is worth it."""
    with catalog.database.reading() as transaction:
        corpus = transaction.corpus(name)
        folder = catalog.folder(corpus)
        view = catalog.views.get(transaction, corpus) if folder.coverages() else None
    files = [each for each in view.segments if each.file] if view else []
    deleted_shares = [each.live.deleted_share for each in files]
    sizes = [byte_size(each.live.segment) * (1 - each.live.deleted_share) for each in files]
    largest = min(catalog.config.performance.segment_bytes, max_merge_bytes(catalog))
    run = files[choose_run(sizes, deleted_shares, largest, quiet)]
    if run:
        merge(catalog, corpus, run)
    return bool(run)


def merge(catalog: Catalog, corpus: CorpusRecord, run: Sequence[OpenSegment]) -> None:
    """Replace neighbouring files of the corpus's view with one that has only their live documents."""
    folder = catalog.folder(corpus)
    merged = merge_segments([(each.live.segment, each.live.live) for each in run], layout_of(corpus))
    if _are_unchanged(run):  # or damage would get a fresh checksum
        folder.write(merged, Coverage(run[0].coverage.after, run[-1].coverage.upto, corpus.visible))
        folder.discard_superseded()


def max_merge_bytes(catalog: Catalog) -> int:
    """The bytes that a merge may write. It leaves as many for writes."""
    return catalog.free_bytes() // 2


def choose_run(
    sizes: Sequence[float], deleted_shares: Sequence[float], largest_size: int, quiet: bool
) -> slice:
    """Neighbours to merge, or one segment to rewrite without its dead, or nothing."""
    growth = GROWTH_WHILE_QUIET if quiet else GROWTH_WHILE_BUSY
    for start in range(len(sizes)):
        total, largest, chosen = sizes[start], sizes[start], None
        for last in range(start + 1, len(sizes)):
            total, largest = total + sizes[last], max(largest, sizes[last])
            if total > largest_size:
                break
            if total >= growth * largest:
                chosen = slice(start, last + 1)
        if chosen:
            return chosen
    for index, deleted_share in enumerate(deleted_shares):
        if sizes[index] <= largest_size and deleted_share > (
            DELETED_SHARE_WHILE_QUIET if quiet else DELETED_SHARE_WHILE_BUSY
        ):
            return slice(index, index + 1)
    return slice(0)


def _are_unchanged(segments: Sequence[OpenSegment]) -> bool:
    return all(each.file and each.file.is_unchanged() for each in segments)
