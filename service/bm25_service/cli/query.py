"""`bm25-service query`. Each option is named as the query key that it sets; the service checks the values."""

import shutil
from typing import Any

import click

from bm25_service.client import Client

from .connection import with_client
from .readers.json_files import parse_json
from .rendering import render
from .terminal import json_bytes


def _named_number(pair: str) -> tuple[str, float]:
    name, _, number = pair.rpartition("=")
    if not name:
        raise ValueError(f"expected NAME=NUMBER, not {pair!r}")
    return name, float(number)


def _comma_list(text: str) -> list[str]:
    return [] if text == "none" else text.replace(",", " ").split()


def _stopwords(text: str) -> str | list[str]:
    return _comma_list(text) if "," in text or text == "none" else text


@click.command()
@click.argument("corpus")
@click.argument("text")
@click.option("--json", "as_json", is_flag=True, help="Print the service's answer instead of a table.")
@click.option("-k", "--top-k", type=int, help="How many hits to show.")
@click.option("--offset", type=int, help="How many hits to pass over first.")
@click.option("--count", is_flag=True, default=None, help="Count all the hits.")
@click.option(
    "--include",
    type=_comma_list,
    metavar="PART,...",
    help="Any of text, fields, metadata, contributions and highlights; or none.",
)
@click.option("--k1", type=float, help="How slowly repeats of a term saturate.")
@click.option("--b", type=float, help="How much length counts, from 0 to 1.")
@click.option("--idf", type=click.Choice(["lucene", "classic", "atire"]), help="The IDF formula.")
@click.option(
    "--formula", type=click.Choice(["bm25", "bm25+", "bm25l", "tfidf", "tf"]), help="The tf weight."
)
@click.option("--delta", type=float, help="The delta of bm25+ and bm25l.")
@click.option("--case-sensitive/--no-case-sensitive", default=None, help="Match words as typed.")
@click.option("--count-repeats/--no-count-repeats", default=None, help="Weigh a term by its count in TEXT.")
@click.option(
    "--term-weight",
    "term_weights",
    type=_named_number,
    multiple=True,
    metavar="WORD=NUMBER",
    help="Multiply a word's weight. Repeatable.",
)
@click.option(
    "--stopwords", type=_stopwords, metavar="LANGUAGE|WORD,...|none", help="Words to drop from TEXT."
)
@click.option(
    "--field", "fields", multiple=True, metavar="NAME[^WEIGHT]", help="Search this field. Repeatable."
)
@click.option(
    "--field-b", type=_named_number, multiple=True, metavar="NAME=B", help="A field's b. Repeatable."
)
@click.option("--operator", type=click.Choice(["or", "and", "and_cross"]), help="Which terms a hit needs.")
@click.option("--minimum-match", type=int, help="How many terms a hit needs.")
@click.option("--phrase", "phrases", multiple=True, help="Words a hit must hold side by side. Repeatable.")
@click.option("--exclude", multiple=True, help="Words a hit must not hold side by side. Repeatable.")
@click.option("--filter", type=parse_json, metavar="JSON", help='On metadata: {"year": {"$gte": 2020}}.')
@click.option("--statistics", type=click.Choice(["corpus", "filter"]), help="Whose N, df and lengths to use.")
@click.option("--id", "ids", multiple=True, help="Rank just this document, matching or not. Repeatable.")
@click.option("--min-normalized-score", type=float, help="Leave out hits below this, from 0 to 1.")
@with_client
def query(client: Client, corpus: str, text: str, as_json: bool, **options: Any) -> None:
    """Search CORPUS for TEXT, and show what each term adds to each score.

    An option that is left out takes the corpus's default.
    """
    given = {key: value for key, value in options.items() if value not in (None, ())}
    for key in given.keys() & {"term_weights", "field_b"}:
        given[key] = dict(given[key])
    result = client.query(corpus, text, **given)
    if as_json:
        click.echo(json_bytes(result, indent=2), nl=False)
    else:
        click.echo(render(result, shutil.get_terminal_size().columns))
