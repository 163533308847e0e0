"""`bm25-service ingest`."""

import itertools
from pathlib import Path
from typing import Any, get_args

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.loading import Load
from bm25_service.cli.options import encoding_option
from bm25_service.cli.output.progress import progress_bar
from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers import READERS, ReadOptions, find_sources, read
from bm25_service.cli.settings import combined, ensure_corpus, read_settings
from bm25_service.client import Client
from bm25_service.client.types import Analyzer, OnDuplicate, Settings


@click.command()
@click.argument("corpus")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True)
)
@click.option(
    "--on-duplicate",
    type=click.Choice(get_args(OnDuplicate)),
    default="replace",
    show_default=True,
    help="What to do with an id that the corpus holds.",
)
@click.option("--language", help="Stem, and drop stop words, in this language.")
@click.option("--fold-accents/--no-fold-accents", default=None, help="Let cafe match café.")
@click.option("--identifiers/--no-identifiers", default=None, help="Also index ERR_42, 10.2.3 and C++ whole.")
@click.option(
    "--field", "fields", multiple=True, metavar="NAME", help="Search this key or column too. Repeatable."
)
@click.option(
    "--settings",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Apply the settings that `export --settings` saved.",
)
@click.option("--format", type=click.Choice(list(READERS)), help="Read files as this, whatever their names.")
@encoding_option
@click.option("--id-column", metavar="NAME", help="The column or key of the id.  [default: id or _id]")
@click.option("--text-column", default="text", show_default=True, metavar="NAME", help="That of the text.")
@click.option(
    "--json-column",
    "json_columns",
    multiple=True,
    metavar="NAME",
    help="Read this column's cells as JSON: numbers, true, lists. Repeatable.",
)
@click.option("--literal-quotes", is_flag=True, help='In a table, " is a character like any other.')
@click.option(
    "--passage-chars",
    type=click.IntRange(min=1),
    metavar="N",
    help="Cut text files into passages of at most N characters.",
)
@with_client
def ingest(
    client: Client,
    corpus: str,
    paths: tuple[str, ...],
    on_duplicate: OnDuplicate,
    language: str | None,
    fold_accents: bool | None,
    identifiers: bool | None,
    fields: tuple[str, ...],
    settings: Path | None,
    format: str | None,
    **reading: Any,
) -> None:
    """Load files into CORPUS, creating it if need be.

    A PATH is a JSON Lines, JSON, CSV, TSV, text or Markdown file (gzipped or not), a folder of text and
    Markdown files, a BEIR folder, or - for standard input.
    """
    sources = find_sources(paths, format)
    if reading["passage_chars"] and all(source.format != "text" for source in sources):
        raise click.UsageError("--passage-chars cuts text and Markdown files, and none was given.")

    analyzer = _analyzer(language, fold_accents, identifiers)
    saved = read_settings(settings) if settings else Settings()
    wanted = combined(saved, Settings(fields=list(fields), analyzer=analyzer))
    target = ensure_corpus(client, corpus, wanted)
    read_options = ReadOptions(fields=tuple(target["fields"]), **reading)

    load = Load(client, target, on_duplicate)
    with (
        load.reporting_how_far_it_got(),
        progress_bar(
            itertools.count(),  # stands in for the length when that is unknown, as a pipe's is
            length=sum(source.size for source in sources) or None,
            item_show_func=lambda _: counted(load.accepted, "document"),
            update_min_steps=1 << 18,  # drawing is slow, so the bar is redrawn only after each 256 KiB
        ) as bar,
    ):
        load.run(record for source in sources for record in read(source, read_options, bar.update))
    for field in sorted(set(fields) - load.fields_seen):
        tell(f"No document had the field {field!r}.")
    click.echo(load.summary())


def _analyzer(language: str | None, fold_accents: bool | None, identifiers: bool | None) -> Analyzer:
    """Returns only the choices that were made, so that a corpus keeps its others."""
    analyzer = Analyzer()
    if language is not None:
        analyzer["language"] = None if language == "none" else language
    if fold_accents is not None:
        analyzer["fold_accents"] = fold_accents
    if identifiers is not None:
        analyzer["identifiers"] = identifiers
    return analyzer
