"""Snowball stemmers."""

import threading

import Stemmer

LANGUAGES: tuple[str, ...] = tuple(Stemmer.algorithms())
STEMMER_VERSION: str = Stemmer.version()
_LONGEST_WORD = 100  # longer ones stay as they are: some stemmers take time quadratic in the length

_local = threading.local()  # a stemmer keeps state between calls, so threads cannot share one


def stem(words: list[str], language: str) -> list[str]:
    stemmers = vars(_local)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, maxCacheSize=0)  # vocabularies have no repeats
    stems = stemmers[language].stemWords([word if len(word) <= _LONGEST_WORD else "" for word in words])
    return [stemmed or word for stemmed, word in zip(stems, words, strict=True)]
