"""One run of `ingest`, which shows its progress and says how far it got if it is stopped."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bm25_service.cli.loading.documents import DocumentMaker
from bm25_service.cli.loading.files import FileLoad
from bm25_service.cli.loading.rows import RowLoad
from bm25_service.cli.loading.target import Target
from bm25_service.cli.output.progress import progress_bar
from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers import ROW_FORMATS, Source
from bm25_service.client import UnavailableError, UnreachableError


def load(
    target: Target, maker: DocumentMaker, sources: Sequence[Source], synced_paths: Sequence[Path] | None
) -> None:
    """Write the sources in order. A sync writes files of rows whole too, and then removes what is gone."""
    syncs = synced_paths is not None
    rows = RowLoad(target, maker)
    files = FileLoad(target, maker, syncs)
    with (
        _reporting_how_far_it_got(target, rows),
        progress_bar(
            itertools.count(),  # stands in for the length when that is unknown, as a pipe's is
            length=sum(source.size for source in sources) or None,
            item_show_func=lambda _: counted(target.accepted, "document"),
            update_min_steps=1 << 18,  # drawing is slow, so the bar is redrawn only after each 256 KiB
        ) as bar,
    ):
        for streams, some in itertools.groupby(
            sources, lambda each: each.format in ROW_FORMATS and not syncs
        ):
            (rows if streams else files).run(some, bar.update)
        if synced_paths:
            files.remove_gone(synced_paths, sources)


@contextmanager
def _reporting_how_far_it_got(target: Target, rows: RowLoad) -> Iterator[None]:
    try:
        yield
    except (UnreachableError, UnavailableError, KeyboardInterrupt):
        tell(f"{_progress(target, rows)} A batch that was under way may have been stored since.")
        raise
    except Exception:
        tell(_progress(target, rows))
        raise


def _progress(target: Target, rows: RowLoad) -> str:
    if not target.has_changed:
        return "Nothing was stored."
    rest = f" The load stopped short of {rows.in_flight[0].place}." if rows.in_flight else ""
    return f"{target.summary()} before the error.{rest}"
