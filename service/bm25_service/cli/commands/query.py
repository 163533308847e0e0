"""`bm25-service query`."""

import shutil
from typing import Any

import click

from bm25_service.cli.connection import with_client
from bm25_service.cli.options import comma_list, context_settings, json_option, query_keys, search_options
from bm25_service.cli.output.rendering import render, render_reasons
from bm25_service.cli.output.terminal import print_json, tell
from bm25_service.client import Client

_NOT_EXPLAINED = ("offset", "count", "facets", "facet_size")


@click.command()
@click.argument("corpus")
@click.argument("text")
@json_option
@click.option("-k", "--top-k", type=int, help="How many hits to show.")
@click.option("--offset", type=int, help="How many hits to pass over first.")
@click.option("--count", is_flag=True, default=None, help="Count all the hits.")
@click.option(
    "--include",
    type=comma_list,
    metavar="PART,...",
    help="Any of text, fields, metadata, contributions and highlights; or none.",
)
@click.option(
    "--context",
    type=context_settings,
    metavar="on|off|NAME=VALUE,...",
    help="Show the passages around each hit. The names are before, after, by and order.",
)
@click.option(
    "--facet", "facets", multiple=True, metavar="KEY", help="Count the hits by this metadata key. Repeatable."
)
@click.option("--facet-size", type=int, help="How many values to list for each facet.")
@search_options
@click.option(
    "--id", "ids", multiple=True, help="Score just this document, and say why it is found or not. Repeatable."
)
@click.option("--min-normalized-score", type=float, help="Leave out hits below this, from 0 to 1.")
@with_client
def query(client: Client, corpus: str, text: str, as_json: bool, **options: Any) -> None:
    """Search CORPUS for TEXT, and show what each term adds to each score.

    An option that is left out takes the corpus's default.
    """
    keys = query_keys(options)
    result = client.query(corpus, text, **keys)
    if as_json:
        print_json(result)
    else:
        click.echo(render(result, shutil.get_terminal_size().columns))
    if "ids" in keys:
        asked = {key: value for key, value in keys.items() if key not in _NOT_EXPLAINED}
        asked["include"] = []
        for line in render_reasons(client.explain(corpus, text, **asked)):
            (tell if as_json else click.echo)(line)  # JSON has standard output to itself
