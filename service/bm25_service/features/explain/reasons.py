"""A reason, and how numbers and lists are written in its sentence."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Code = Literal[
    "ranked",
    "past_top_k",
    "past_limit",
    "no_such_id",
    "filter",
    "no_terms",
    "operator",
    "phrase",
    "exclude",
    "cut_off",
    "group",
    "missing_words",
    "unsearched_field",
    "metadata",
    "case",
    "stop_word",
]

# A query can have thousands of words, each of any length. A sentence names only what is read at a glance.
_MOST_LISTED = 10
_LONGEST_QUOTED = 80


class Reason(Struct):
    code: Code
    detail: str


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(texts: Iterable[str]) -> str:
    """Such as: “a”, “b” and “c”."""
    every = list(texts)
    items = list(map(_quoted, every[:_MOST_LISTED]))
    if len(every) > len(items):
        items.append(f"{len(every) - len(items):,} more")
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _quoted(text: str) -> str:
    return f"“{text[:_LONGEST_QUOTED]}…”" if len(text) > _LONGEST_QUOTED else f"“{text}”"
