"""`bm25-service evaluate` and `bm25-service tune`."""

import functools
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.options import Command, encoding_option, json_option, query_keys, search_options
from bm25_service.cli.output.progress import progress_bar, waiting
from bm25_service.cli.output.reports import render_metrics, render_tuning
from bm25_service.cli.output.terminal import counted, print_json, tell
from bm25_service.cli.readers.judgments import read_judgments
from bm25_service.client import Client
from bm25_service.client.types import Judgment

# Judged queries are sent in steps, so that the progress bar moves. Fifty make a request's fixed cost small.
_QUERIES_PER_REQUEST = 50
# The check for missing documents is only a hint, so it makes one request, well within the default limit.
_IDS_CHECKED = 10_000


def _with_judgments(command: Command) -> Command:
    """Give a command a client, the corpus and the judged queries of a BEIR folder, by query id."""

    @click.argument("corpus")
    @click.argument("beir_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
    @click.option("--split", default="test", show_default=True, help="Read qrels/SPLIT.tsv.")
    @click.option(
        "--ignore-identical-ids",
        is_flag=True,
        help="Leave out the document whose id is the query's, as ArguAna needs.",
    )
    @encoding_option
    @with_client
    @functools.wraps(command)
    def run(
        client: Client,
        corpus: str,
        beir_dir: Path,
        split: str,
        ignore_identical_ids: bool,
        encoding: str,
        **options: Any,
    ) -> None:
        judgments = read_judgments(beir_dir, split, encoding, ignore_identical_ids)
        _tell_of_missing_documents(client, corpus, list(judgments.values()))
        command(client, corpus, judgments, **options)

    return run


@click.command()
@_with_judgments
@json_option
@search_options
def evaluate(
    client: Client, corpus: str, judgments: dict[str, Judgment], as_json: bool, **options: Any
) -> None:
    """Measure how well CORPUS ranks for the judged queries of BEIR_DIR."""
    answers = _evaluate_in_steps(client, corpus, list(judgments.values()), query_keys(options))
    with progress_bar(answers, length=len(judgments), show_pos=True) as bar:
        queries = [{"id": id, **answer} for id, answer in zip(judgments, bar, strict=True)]
    means = {name: fmean(query["metrics"][name] for query in queries) for name in queries[0]["metrics"]}
    if as_json:
        print_json({"metrics": means, "queries": queries})
    else:
        click.echo(render_metrics(means, len(queries)))


@click.command()
@_with_judgments
@json_option
@click.option("--apply", is_flag=True, help="Make the best settings the corpus's defaults.")
@search_options
def tune(
    client: Client, corpus: str, judgments: dict[str, Judgment], as_json: bool, apply: bool, **options: Any
) -> None:
    """Search for the settings with which CORPUS ranks best for the judged queries of BEIR_DIR.

    The query options are where the search starts, and hold for all that it does not vary.
    """
    with waiting("Tuning"):
        tuning = client.tune(corpus, judgments.values(), apply=apply, **query_keys(options))
    if as_json:
        print_json(tuning)
    else:
        click.echo(render_tuning(tuning))


def _evaluate_in_steps(
    client: Client, corpus: str, judgments: list[Judgment], keys: dict[str, Any]
) -> Iterator[Any]:
    for start in range(0, len(judgments), _QUERIES_PER_REQUEST):
        yield from client.evaluate(corpus, judgments[start : start + _QUERIES_PER_REQUEST], **keys)["queries"]


def _tell_of_missing_documents(client: Client, corpus: str, judgments: list[Judgment]) -> None:
    """Warns of missing documents. The wrong corpus would otherwise just seem to rank badly."""
    judged = (id for judgment in judgments for id, grade in judgment["relevant"].items() if grade > 0)
    ids = list(dict.fromkeys(judged))[:_IDS_CHECKED]
    if missing := len(ids) - client.fetch(corpus, ids=ids, limit=1)["total"]:
        tell(f"{corpus} lacks {missing:,} of {counted(len(ids), 'relevant document')} that were looked up.")
