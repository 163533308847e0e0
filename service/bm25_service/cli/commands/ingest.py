"""`bm25-service ingest`."""

from pathlib import Path
from typing import Any, get_args

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.loading.changes import open_changes
from bm25_service.cli.loading.documents import OWN_KEYS, DocumentMaker, Ids
from bm25_service.cli.loading.run import load
from bm25_service.cli.loading.target import DryTarget, Target
from bm25_service.cli.options import encoding_option
from bm25_service.cli.output.terminal import CommandError, counted, tell
from bm25_service.cli.readers import PROSE_FORMATS, ROW_FORMATS, ReadOptions, find_sources
from bm25_service.cli.readers.finding import located
from bm25_service.cli.readers.folders import compile_globs
from bm25_service.cli.readers.prose import TITLE
from bm25_service.cli.readers.rows.json_files import parse_json
from bm25_service.cli.settings import combined, read_settings
from bm25_service.client import Client
from bm25_service.client.types import Analyzer, OnDuplicate, Settings


def _glob(text: str) -> str:
    glob = text.removeprefix("./")
    compile_globs([glob])  # this raises if it is not valid
    return glob


def _key_and_value(pair: str) -> tuple[str, Any]:
    key, equals, value = pair.partition("=")
    if not equals or key in ("", ":"):
        raise ValueError(f"expected KEY=VALUE or KEY:=JSON, not {pair!r}")
    return (key.removesuffix(":"), parse_json(value)) if key.endswith(":") else (key, value)


@click.command()
@click.argument("corpus")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True)
)
@click.option(
    "--sync", is_flag=True, help="Write only the files that changed, and remove those that are gone."
)
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option(
    "--changes",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write what was added and removed to this file, as JSON Lines.",
)
@click.option(
    "--include",
    type=_glob,
    multiple=True,
    metavar="GLOB",
    help="In folders, read just these files, which may be source code. Repeatable.",
)
@click.option("--exclude", type=_glob, multiple=True, metavar="GLOB", help="Leave these out. Repeatable.")
@click.option(
    "--metadata",
    type=_key_and_value,
    multiple=True,
    metavar="KEY=VALUE",
    help="Give every document this string, or with KEY:=VALUE this JSON. Repeatable.",
)
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="Ids are paths from this folder.  [default: the working directory]",
)
@click.option(
    "--ids",
    type=click.Choice(get_args(Ids)),
    default="path",
    show_default=True,
    help="uuid turns each id into a stable UUID, as Qdrant needs.",
)
@click.option(
    "--passage-chars",
    type=click.IntRange(min=1),
    metavar="N",
    help="Cut into passages of at most N characters.",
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
@click.option(
    "--identifiers/--no-identifiers", default=None, help="Index getPid and Wi-Fi whole and in parts."
)
@click.option(
    "--field", "fields", multiple=True, metavar="NAME", help="Search this key or column too. Repeatable."
)
@click.option(
    "--settings",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Apply the settings that `export --settings` saved.",
)
@click.option(
    "--format",
    type=click.Choice([*ROW_FORMATS, *PROSE_FORMATS]),
    help="Read files as this, whatever their names.",
)
@encoding_option
@click.option(
    "--id-column", metavar="NAME", help="The column, key or dotted path of the id.  [default: id or _id]"
)
@click.option("--text-column", default="text", show_default=True, metavar="NAME", help="That of the text.")
@click.option(
    "--json-column",
    "json_columns",
    multiple=True,
    metavar="NAME",
    help="Read this column's cells as JSON: numbers, true, lists. Repeatable.",
)
@click.option("--literal-quotes", is_flag=True, help='In a table, " is a character like any other.')
@with_client
def ingest(
    client: Client,
    corpus: str,
    paths: tuple[str, ...],
    sync: bool,
    dry_run: bool,
    changes: Path | None,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    metadata: tuple[tuple[str, Any], ...],
    root: Path,
    ids: Ids,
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

    A PATH is a text, Markdown, HTML, PDF or Word file, or a folder of them. It may also be a JSON Lines,
    JSON, CSV or TSV file with a document on each row, a BEIR folder, or - for standard input.
    """
    if sync and "-" in paths:
        raise click.UsageError("--sync follows files, so it cannot read standard input.")
    if (sync and on_duplicate != "replace") or (changes and on_duplicate == "skip"):
        option = "--sync" if sync else "--changes"
        raise click.UsageError(f"{option} cannot be used with --on-duplicate {on_duplicate}.")
    sources = find_sources(paths, format, root, include, exclude)
    has_prose = any(source.format in PROSE_FORMATS for source in sources)
    _check_metadata([key for key, _ in metadata], reserved=OWN_KEYS if has_prose or sync else ())

    saved = read_settings(settings) if settings else Settings()
    needed_fields = [*fields, TITLE] if has_prose else list(fields)
    analyzer = _analyzer(language, fold_accents, identifiers)
    wanted = combined(saved, Settings(fields=needed_fields, analyzer=analyzer))
    with open_changes(changes, dry_run) as change_list:
        target = (DryTarget if dry_run else Target)(client, corpus, wanted, on_duplicate, change_list)
        read_options = ReadOptions(fields=tuple(target.settings["fields"]), **reading)
        maker = DocumentMaker(read_options, root, ids, dict(metadata), fields)
        load(target, maker, sources, synced_paths=list(map(located, paths)) if sync else None)
        _tell_of_unused_fields(target, fields, has_prose)
        click.echo(target.summary(), err=change_list.goes_to_stdout)
        if target.failed_files:
            raise CommandError(f"{counted(target.failed_files, 'file')} could not be loaded.")
        change_list.catch_up(client, corpus)


def _check_metadata(keys: list[str], reserved: tuple[str, ...]) -> None:
    for key in keys:
        if keys.count(key) > 1:
            raise click.UsageError(f"--metadata gives {key!r} twice. For a list, write {key}:='[...]'.")
        if key.partition(".")[0] in reserved:
            raise click.UsageError(f"--metadata cannot set {key!r}, since ingest sets that itself.")


def _tell_of_unused_fields(target: Target, fields: tuple[str, ...], has_prose: bool) -> None:
    if not target.unchanged_files:
        for field in sorted(set(fields) - target.fields_seen):
            tell(f"No document had the field {field!r}.")
    searched = [field.partition("^")[0] for field in target.settings["defaults"].get("fields") or [TITLE]]
    if has_prose and target.accepted and TITLE not in searched:
        tell(f"The corpus's default `fields` lack {TITLE}, so queries search it only if they ask to.")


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
