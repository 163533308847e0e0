"""Make different spellings of a word equal. Each function takes many words at once, as lines."""

import re
import unicodedata
from functools import partial

import regex

_nfkc = partial(unicodedata.normalize, "NFKC")
_SOME_LINES = re.compile(r"(?s).{1,256}[^\n]*\n?")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}])\p{M}+")
# Unicode gives these letters no decomposition, but people leave out their strokes as they do accents.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


def normalize(lines: str) -> str:
    # A few words at a time, because one word that needs work sends its whole string down a far slower path.
    return lines if lines.isascii() else "".join(map(_nfkc, _SOME_LINES.findall(lines)))


def fold_case(lines: str, language: str | None) -> str:
    if language == "turkish":
        lines = lines.replace("I", "ı")
    # `İ` folds to `i` and a combining dot, and folding can leave other letters decomposed.
    return normalize(lines.casefold().replace("i\u0307", "i"))


def fold_accents(lines: str, language: str | None) -> str:
    if lines.isascii():
        return lines
    decomposed = unicodedata.normalize("NFD", lines)
    if language == "russian":
        decomposed = decomposed.replace(
            "и\u0306", "й"
        )  # a letter of its own, in many of the stemmer's endings
    return normalize(_ACCENTS.sub("", decomposed).translate(_PLAIN_LETTERS))


def origins(typed: str, word: str) -> list[tuple[int, int]]:
    """For each character of `word` once normalised, its span in `typed`: the word with what was dropped."""
    clusters: list[tuple[str, int, int]] = []
    at = -1
    for character in word:
        at = typed.index(character, at + 1)
        if clusters and not _stands_apart(clusters[-1][0], character):
            cluster, start, _ = clusters.pop()
            clusters.append((cluster + character, start, at + 1))
        else:
            clusters.append((character, at, at + 1))
    return [(start, end) for cluster, start, end in clusters for _ in _nfkc(cluster)]


def _stands_apart(cluster: str, following: str) -> bool:
    alone = _nfkc(following)
    return not unicodedata.combining(alone[0]) and _nfkc(cluster + following) == _nfkc(cluster) + alone
