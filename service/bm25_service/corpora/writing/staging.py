"""A change that is too large for one transaction is staged in several, beyond the log's head.

No read looks there, so the change takes effect all at once, when its last step moves the head. Until then
the corpus's record holds a lease: the time of the latest step. Other writers of documents wait while the
lease is fresh. Once it has run out, anyone may revoke it and undo what was staged.

Each step first checks that the lease is still the one that it wrote. A writer that was only slow therefore
fails without effect, and a wrong clock can delay or fail a change but never split it.
"""

import time
from contextlib import suppress

from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.waiting import finish
from bm25_service.errors import ServiceError, UnavailableError
from bm25_service.store.transaction import CorpusRecord, Transaction

_REVOKED = 0  # a lease that ran out long ago by any clock


def await_turn(catalog: Catalog, name: str) -> None:
    """Wait, without a lock, until any change that is staged has taken effect or is undone.

    The request may then start over, so it must not have changed anything yet.
    """
    reason = "A large change to the corpus is under way. Nothing was written."
    finish(catalog.until(lambda: _is_free(catalog, name), reason), starts_over=True)


def renew(transaction: Transaction, corpus: CorpusRecord) -> CorpusRecord:
    """Take or renew the lease, and return the record as it is saved."""
    leased = corpus._replace(lease=time.time_ns())
    transaction.save(leased)
    return leased


def resume(transaction: Transaction, leased: CorpusRecord) -> CorpusRecord:
    """Read the corpus's record for a further step, and raise if the lease was lost."""
    corpus = transaction.corpus(leased.name)
    if (corpus.uid, corpus.lease) != (leased.uid, leased.lease):
        raise UnavailableError("The change was interrupted, so nothing was changed.")
    return corpus


def give_up(catalog: Catalog, leased: CorpusRecord) -> None:
    """Spare other writers the wait for the lease to run out, if the store allows."""
    with suppress(ServiceError), catalog.database.writing(leased.name) as transaction:
        corpus = resume(transaction, leased)
        transaction.save(corpus._replace(lease=_REVOKED))


def is_abandoned(catalog: Catalog, corpus: CorpusRecord) -> bool:
    if corpus.lease is None:
        return False
    seconds = abs(time.time_ns() - corpus.lease) / 1e9  # A clock may have been put back.
    return seconds > catalog.config.performance.lease_seconds


def undo_some(catalog: Catalog, name: str) -> bool:
    """Undo a step's worth of an abandoned change, and return whether more remains."""
    size = catalog.disk.make_room()
    with catalog.database.writing(name) as transaction:
        corpus = transaction.corpus(name)
        if not is_abandoned(catalog, corpus):
            return False
        has_undone = transaction.unstage(corpus, *size)
        transaction.save(corpus._replace(lease=_REVOKED if has_undone else None))
    return has_undone


def _is_free(catalog: Catalog, name: str) -> bool:
    corpus = catalog.record(name)
    if not is_abandoned(catalog, corpus):
        return corpus.lease is None
    while undo_some(catalog, name):
        pass
    return True
