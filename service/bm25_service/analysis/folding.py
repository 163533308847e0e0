"""Make different spellings of a word equal. Each function takes many words at once, as lines."""

import re
import unicodedata
from functools import partial

import regex

_nfkc = partial(unicodedata.normalize, "NFKC")

# One word that needs normalising sends its whole string down a far slower path, but a call for each word is
# slow too. So lines are normalised about 256 characters at a time. No result depends on the number.
_SOME_LINES = re.compile(r"(?s).{1,256}[^\n]*\n?")

_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}])\p{M}+")
# Unicode gives these letters no decomposition, but people leave out their strokes as they do accents.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


def normalize(lines: str) -> str:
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
        # This is a separate letter, which many of the stemmer's endings contain.
        decomposed = decomposed.replace("и\u0306", "й")
    return normalize(_ACCENTS.sub("", decomposed).translate(_PLAIN_LETTERS))


def origins(typed: str, word: str) -> list[tuple[int, int]]:
    """Return the span in `typed` of each character that `word` has once it is normalised.

    `typed` is the word as it is in the text, with any characters that the scanner dropped. Characters that
    normalise together form a cluster, and share its span.
    """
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
    """Say whether the following character is normalised independently of the cluster before it."""
    alone = _nfkc(following)
    return not unicodedata.combining(alone[0]) and _nfkc(cluster + following) == _nfkc(cluster) + alone
