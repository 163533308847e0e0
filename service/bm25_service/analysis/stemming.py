"""Snowball stemmers."""

import threading

import Stemmer

LANGUAGES: tuple[str, ...] = tuple(Stemmer.algorithms())
STEMMER_VERSION: str = Stemmer.version()

# Some stemmers take time quadratic in a word's length, so one huge word could stall indexing. Words longer
# than this are left as they are. The limit is far above the length of ordinary words.
_LONGEST_WORD = 100

_local = threading.local()  # a stemmer keeps state between calls, so threads cannot share one


def stem(words: list[str], language: str) -> list[str]:
    stemmers = vars(_local)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, maxCacheSize=0)  # vocabularies have no repeats
    stems = stemmers[language].stemWords([word if len(word) <= _LONGEST_WORD else "" for word in words])
    return [stemmed or word for stemmed, word in zip(stems, words, strict=True)]
