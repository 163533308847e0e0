"""Typos as people make them, for measuring what a repair recovers."""

import re
from random import Random
from string import ascii_lowercase


def with_typo(text: str, random: Random) -> str:
    """Drop, add or replace a letter, or swap two, in one of the text's words of five letters or more."""
    words = list(re.finditer(r"\b[A-Za-z]{5,}\b", text))
    if not words:
        return text
    start, end = random.choice(words).span()
    at, letter = random.randrange(start, end - 1), random.choice(ascii_lowercase)
    first, second = text[at : at + 2]
    edited = random.choice([second, letter + first + second, letter + second, second + first])
    return text[:at] + edited + text[at + 2 :]
