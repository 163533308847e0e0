"""Copy every corpus from one store to another, with its settings, documents and order."""

from bm25_service.store.database import Database


def copy_corpora(source: Database, target: Database) -> tuple[int, int]:
    """Copy the state of one moment, all or nothing. Return how many corpora and documents were copied."""
    with source.reading() as reading, target.writing("") as writing:
        reading.allow_format_1()
        corpora = reading.corpora()
        for old in corpora:
            new = writing.create_corpus(old.name, old.next_settings or old.settings)
            # The copy may get another range of seqs, so every seq moves by the same amount.
            shift = new.origin - old.origin
            rows = reading.rows_between(old.origin, old.head, live_at=old.head)
            writing.insert(
                row._replace(seq=row.seq + shift, write_order=row.write_order + shift) for row in rows
            )
            head = old.head + shift
            writing.save(new._replace(head=head, visible=head, documents=old.documents))
    return len(corpora), sum(corpus.documents for corpus in corpora)
