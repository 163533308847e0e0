"""What the benchmarks of options and scripts need, made from plain passages and queries."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import accumulate
from random import Random

import msgspec

from benchmarks.inputs import Inputs

MEDIAN_YEAR = 2014
_PASSAGES_PER_FILE = 50
_SECONDS_PER_YEAR = 365 * 86_400
_HAN = [chr(0x4E00 + number) for number in range(3500)]  # about as many as are in everyday use
_HAN_WEIGHTS = list(accumulate(1 / (rank + 10) for rank in range(len(_HAN))))


def two_words(text: str, random: Random) -> str:
    words = text.split()
    start = random.randrange(max(1, len(words) - 1))
    return " ".join(words[start : start + 2])


def with_typo(text: str, random: Random) -> str:
    """One letter of the longest word is left out."""
    word = max(text.split(), key=len, default="")
    at = random.randrange(max(1, len(word)))
    return text.replace(word, word[:at] + word[at + 1 :], 1)


def with_places_and_dates(inputs: Inputs) -> Iterator[bytes]:
    """Each passage gets a `file`, a `position` in it, and a moment of its year at which it was `updated`."""
    random = Random(1)
    for number, passage in enumerate(inputs.passages()):
        file, position = divmod(number, _PASSAGES_PER_FILE)
        new_year = int(datetime(passage["metadata"]["year"], 1, 1, tzinfo=UTC).timestamp())
        updated = new_year + random.randrange(_SECONDS_PER_YEAR)
        passage["metadata"] |= {"file": f"f{file}", "position": position, "updated": updated}
        yield msgspec.json.encode(passage) + b"\n"


def with_titles(inputs: Inputs) -> Iterator[bytes]:
    """A passage's first six words serve as its title."""
    for passage in inputs.passages():
        title = " ".join(passage["text"].split()[:6])
        yield msgspec.json.encode({**passage, "fields": {"title": title}}) + b"\n"


@cache
def _han_word(word: str) -> str:
    return "".join(Random(word.lower()).choices(_HAN, cum_weights=_HAN_WEIGHTS, k=1 if len(word) < 4 else 2))


def chinese(text: str) -> str:
    return re.sub(r"\w+ ?", lambda match: _han_word(match[0].strip()), text).replace(",", "，")
