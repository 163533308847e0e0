"""Snowball stemmers, and terms that have several stems.

Stemmers read accents, so `informação` loses its ending and `informacao` keeps it. Where accents are folded,
such a word needs both stems: one to find its other endings, and one to find its plain spelling. Its term is
then the stems with a tab between them. Two terms match if they share a stem, and callers see only the first.
"""

import threading
from collections.abc import Iterable

import Stemmer

LANGUAGES: tuple[str, ...] = tuple(Stemmer.algorithms())
STEMMER_VERSION: str = Stemmer.version()

# Some stemmers take time quadratic in a word's length, so one huge word could stall indexing. Words longer
# than this are left as they are. The limit is far above the length of ordinary words.
_LONGEST_WORD = 100

_local = threading.local()  # a stemmer keeps state between calls, so threads cannot share one

_HEH, _TEH_MARBUTA = "\u0647", "\u0629"


def stem(words: list[str], language: str) -> list[str]:
    if language != "arabic":
        return _snowball(words, language)
    # Teh marbuta has been folded to heh, but the stemmer knows a feminine noun by that ending.
    feminine = [word[:-1] + _TEH_MARBUTA if word.endswith(_HEH) else word for word in words]
    return [each.replace(_TEH_MARBUTA, _HEH) for each in _snowball(feminine, language)]


def stems_of(term: str) -> list[str]:
    return term.split("\t")


def first_stem(term: str) -> str:
    return term.partition("\t")[0]


def united(terms: Iterable[str]) -> dict[str, str]:
    """Map each term to one that has its stems, and those of all the terms that shared stems link it to."""
    distinct = list(dict.fromkeys(terms))
    parents = {each: each for term in distinct for each in stems_of(term)}  # a union-find forest

    def root(each: str) -> str:
        while parents[each] != each:
            parents[each] = parents[parents[each]]
            each = parents[each]
        return each

    for first, *others in map(stems_of, distinct):
        for other in others:
            parents[root(other)] = root(first)
    groups: dict[str, list[str]] = {}
    for each in parents:
        groups.setdefault(root(each), []).append(each)
    unions = {key: "\t".join(stems) for key, stems in groups.items()}
    return {term: unions[root(first_stem(term))] for term in distinct}


def _snowball(words: list[str], language: str) -> list[str]:
    stemmers = vars(_local)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, maxCacheSize=0)  # vocabularies have no repeats
    stems = stemmers[language].stemWords([word if len(word) <= _LONGEST_WORD else "" for word in words])
    return [stemmed or word for stemmed, word in zip(stems, words, strict=True)]
