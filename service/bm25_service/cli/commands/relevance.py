"""`bm25-service evaluate` and `bm25-service tune`."""

import functools
from pathlib import Path
from statistics import fmean
from typing import Any, cast, get_args

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.options import Command, encoding_option, json_option, query_keys, search_options
from bm25_service.cli.output.progress import waiting
from bm25_service.cli.output.reports import render_evaluation, render_tuning
from bm25_service.cli.output.terminal import counted, print_json, tell
from bm25_service.cli.readers.judgments import read_judgments
from bm25_service.cli.readers.runs import read_run
from bm25_service.client import Client
from bm25_service.client.types import Evaluation, Fusion, Judgment, VectorHit

# An interval needs all the judged queries in one request, so they are split only at the default limit.
_QUERIES_PER_REQUEST = 10_000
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
    @click.option(
        "--vector-run",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Fuse with the vector store's hits in this TREC run file.",
    )
    @click.option(
        "--vector-depth",
        type=click.IntRange(min=1),
        default=100,
        show_default=True,
        help="How many hits of each query to take from the run.",
    )
    @click.option("--alpha", type=float, help="The weight of the vector hits, from 0 to 1.")
    @click.option("--fusion", type=click.Choice(get_args(Fusion)), help="How the two rankings are fused.")
    @click.option("--candidates", type=int, help="How many keyword hits are fused.")
    @encoding_option
    @with_client
    @functools.wraps(command)
    def run(
        client: Client,
        corpus: str,
        beir_dir: Path,
        split: str,
        ignore_identical_ids: bool,
        vector_run: Path | None,
        vector_depth: int,
        encoding: str,
        **options: Any,
    ) -> None:
        judgments = read_judgments(beir_dir, split, encoding, ignore_identical_ids)
        if vector_run:
            _add_vector_hits(judgments, read_run(vector_run, encoding, judgments, vector_depth))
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
    with waiting("Evaluating"):
        evaluation = _evaluate(client, corpus, list(judgments.values()), query_keys(options))
    if as_json:
        queries = [{"id": id, **query} for id, query in zip(judgments, evaluation["queries"], strict=True)]
        print_json({**evaluation, "queries": queries})
    else:
        click.echo(render_evaluation(evaluation))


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


def _evaluate(client: Client, corpus: str, judgments: list[Judgment], keys: dict[str, Any]) -> Evaluation:
    starts = range(0, len(judgments), _QUERIES_PER_REQUEST)
    parts = [client.evaluate(corpus, judgments[at : at + _QUERIES_PER_REQUEST], **keys) for at in starts]
    if len(parts) == 1:
        return parts[0]
    if parts[0]["gain_over"]:
        tell(f"Gains and their intervals are given for up to {_QUERIES_PER_REQUEST:,} queries.")
    queries: list[Any] = [query for part in parts for query in part["queries"]]
    means: Any = {
        ranking: {name: fmean(query[ranking][name] for query in queries) for name in metrics}
        for ranking, metrics in queries[0].items()
        if ranking != "query"
    }
    return cast(Evaluation, {**means, "gain_over": {}, "queries": queries})


def _add_vector_hits(judgments: dict[str, Judgment], run: dict[str, list[VectorHit]]) -> None:
    for id, judgment in judgments.items():
        judgment["vector_hits"] = run.get(id, [])
    if missing := len(judgments) - len(run):
        tell(f"The run has no hits for {missing:,} of the {len(judgments):,} judged queries.")


def _tell_of_missing_documents(client: Client, corpus: str, judgments: list[Judgment]) -> None:
    """Warns of missing documents. The wrong corpus would otherwise just seem to rank badly."""
    judged = (id for judgment in judgments for id, grade in judgment["relevant"].items() if grade > 0)
    ids = list(dict.fromkeys(judged))[:_IDS_CHECKED]
    if missing := len(ids) - client.fetch(corpus, ids=ids, limit=1)["total"]:
        tell(f"{corpus} lacks {missing:,} of {counted(len(ids), 'relevant document')} that were looked up.")
