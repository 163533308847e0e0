"""Snowball stemmers and short lists of function words."""

import threading

import Stemmer

LANGUAGES: tuple[str, ...] = tuple(Stemmer.algorithms())
STEMMER_VERSION: str = Stemmer.version()
STOPWORD_LANGUAGES = (
    *("danish", "dutch", "english", "french", "german", "italian", "norwegian"),
    *("portuguese", "russian", "spanish", "swedish", "turkish"),
)
_VARIANT_OF = {"porter": "english", "dutch_porter": "dutch"}
_LONGEST_WORD = 100  # longer ones stay as they are: some stemmers take time quadratic in the length

_local = threading.local()  # a stemmer keeps state between calls, so threads cannot share one


def stem(words: list[str], language: str) -> list[str]:
    stemmers = vars(_local)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, maxCacheSize=0)  # vocabularies have no repeats
    stems = stemmers[language].stemWords([word if len(word) <= _LONGEST_WORD else "" for word in words])
    return [stemmed or word for stemmed, word in zip(stems, words, strict=True)]


def stopword_language(language: str | None) -> str | None:
    """The name of a stemmer's list of function words, if there is one."""
    language = _VARIANT_OF.get(language or "", language)
    return language if language in STOPWORD_LANGUAGES else None


def stopwords(language: str) -> tuple[str, ...]:
    from bm25s import stopwords as lists  # slow to import, and most corpora never ask

    return tuple(
        getattr(lists, "STOPWORDS_EN_PLUS" if language == "english" else f"STOPWORDS_{language.upper()}")
    )
