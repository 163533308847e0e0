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

_local = threading.local()  # a stemmer keeps state between calls, so threads cannot share one


def stem(words: list[str], language: str) -> list[str]:
    stemmers = vars(_local)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, maxCacheSize=0)  # vocabularies have no repeats
    stems = stemmers[language].stemWords(words)
    return [stemmed or word for stemmed, word in zip(stems, words, strict=True)]


def stopwords(language: str) -> tuple[str, ...]:
    """The language's function words, or none if there is no list for it."""
    from bm25s import stopwords as lists  # slow to import, and most corpora never ask

    language = _VARIANT_OF.get(language, language)
    if language not in STOPWORD_LANGUAGES:
        return ()
    return tuple(
        getattr(lists, "STOPWORDS_EN_PLUS" if language == "english" else f"STOPWORDS_{language.upper()}")
    )
