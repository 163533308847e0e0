"""Options that commands share. One that sets a query key bears its name; the service checks the values."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, get_args

import click

from bm25_service.cli.readers.rows.json_files import parse_json
from bm25_service.client.types import Formula, Idf, Operator, StatisticsSource

_OFF = "off"  # stands for null, since None means that an option was left out

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _together(*parameters: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for parameter in reversed(parameters):
            command = parameter(command)
        return command

    return decorate


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise ValueError(f"{name!r} is not a text encoding") from error
    return name


def _named_number(pair: str) -> tuple[str, float]:
    name, _, number = pair.rpartition("=")
    if not name:
        raise ValueError(f"expected NAME=NUMBER, not {pair!r}")
    return name, float(number)


def comma_list(text: str) -> list[str]:
    return [] if text == "none" else text.replace(",", " ").split()


def _stopwords(text: str) -> str | list[str]:
    return comma_list(text) if "," in text or text == "none" else text


def _synonyms(text: str) -> list[str]:
    return [] if text == "none" else [member.strip() for member in text.split(",")]


def _feedback(text: str) -> dict[str, float] | str:
    if text == _OFF:
        return _OFF
    return {} if text == "on" else dict(map(_named_number, comma_list(text)))


def _settings(text: str, numbers: Collection[str]) -> dict[str, str | float]:
    """Read `NAME=VALUE,...`. The values of the names in `numbers` are numbers, and the others text."""
    settings: dict[str, str | float] = {}
    for pair in text.split(","):
        name, equals, value = pair.strip().partition("=")
        if not equals:
            raise ValueError(f"expected NAME=VALUE, not {pair!r}")
        settings[name] = float(value) if name in numbers else value
    return settings


def _recency(text: str) -> dict[str, str | float] | str:
    if text == _OFF:
        return _OFF
    return _settings(text, ("half_life_days", "weight")) if "=" in text else {"key": text}


def context_settings(text: str) -> dict[str, str | float] | str:
    if text == _OFF:
        return _OFF
    return {} if text == "on" else _settings(text, ("before", "after"))


encoding_option = click.option(
    "--encoding", type=_encoding, default="utf-8-sig", metavar="NAME", show_default=True, help="Of the files."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")

# These options say which documents are hits, and how they are scored.
search_options = _together(
    click.option("--k1", type=float, help="How slowly repeats of a term saturate."),
    click.option("--b", type=float, help="How much length counts, from 0 to 1."),
    click.option("--idf", type=click.Choice(get_args(Idf)), help="The IDF formula."),
    click.option("--formula", type=click.Choice(get_args(Formula)), help="The tf weight."),
    click.option("--delta", type=float, help="The delta of bm25+ and bm25l."),
    click.option("--case-sensitive/--no-case-sensitive", default=None, help="Match words as typed."),
    click.option(
        "--count-repeats/--no-count-repeats", default=None, help="Weigh a term by its count in the query."
    ),
    click.option(
        "--term-weight",
        "term_weights",
        type=_named_number,
        multiple=True,
        metavar="WORD=NUMBER",
        help="Multiply a word's weight. Repeatable.",
    ),
    click.option(
        "--stopwords", type=_stopwords, metavar="LANGUAGE|WORD,...|none", help="Words to drop from the query."
    ),
    click.option("--typos/--no-typos", default=None, help="Repair words that no document holds."),
    click.option(
        "--synonyms",
        type=_synonyms,
        multiple=True,
        metavar="TEXT,TEXT,...|none",
        help="A group to score as one term, in place of the corpus's groups. Repeatable.",
    ),
    click.option(
        "--field", "fields", multiple=True, metavar="NAME[^WEIGHT]", help="Search this field. Repeatable."
    ),
    click.option(
        "--field-b", type=_named_number, multiple=True, metavar="NAME=B", help="A field's b. Repeatable."
    ),
    click.option(
        "--feedback",
        type=_feedback,
        metavar="on|off|KEY=NUMBER,...",
        help="Expand the query from its best hits. The keys are documents, terms and weight.",
    ),
    click.option("--operator", type=click.Choice(get_args(Operator)), help="Which terms a hit needs."),
    click.option("--minimum-match", type=int, help="How many terms a hit needs."),
    click.option(
        "--phrase", "phrases", multiple=True, help="Words a hit must hold side by side. Repeatable."
    ),
    click.option("--exclude", multiple=True, help="Words a hit must not hold side by side. Repeatable."),
    click.option("--filter", type=parse_json, metavar="JSON", help='On metadata: {"year": {"$gte": 2020}}.'),
    click.option(
        "--statistics", type=click.Choice(get_args(StatisticsSource)), help="Whose N, df and lengths to use."
    ),
    click.option(
        "--group-by", metavar="KEY|off", help="Limit the hits that share a value of this metadata key."
    ),
    click.option("--group-size", type=int, help="How many hits may share one."),
    click.option(
        "--recency",
        type=_recency,
        metavar="KEY|off|NAME=VALUE,...",
        help="Prefer a late date under KEY. The names are key, half_life_days, weight and now.",
    ),
)


def query_keys(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns only the options that were given, so that the others take the corpus's defaults."""
    given = {key: value for key, value in options.items() if value not in (None, ())}
    for key in given.keys() & {"term_weights", "field_b"}:
        given[key] = dict(given[key])
    if "synonyms" in given:
        given["synonyms"] = list(filter(None, given["synonyms"]))
    for key in ("feedback", "group_by", "recency", "context"):
        if given.get(key) == _OFF:
            given[key] = None
    return given
