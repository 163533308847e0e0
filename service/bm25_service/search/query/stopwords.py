"""Which words of a query are stop words.

A caller's list is applied as given. A language's list spares a word that is typed as a name, such as the
`IT` of `IT policy`. Words are compared before stemming: `do` is a stop word, and `doings` is not. They
keep their accents, since Spanish `te` is a stop word and `té` is not.
"""

import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import compress

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.analysis.parts import APOSTROPHES
from bm25_service.analysis.stemming import stems_of
from bm25_service.budget import keep_long_texts_off_event_loop
from bm25_service.search.query.nesting import Nesting, Span
from bm25_service.search.query.stopword_lists import LISTS, VAGUE_ENGLISH

STOPWORD_LANGUAGES = tuple(LISTS)

_VARIANT_OF = {"porter": "english", "dutch_porter": "dutch"}
_APOSTROPHES = frozenset(APOSTROPHES + "´")
_SENTENCE_END = re.compile(r"[.!?…]\W{0,3}\s|[\n\r¿¡。！？]")
_SHORTEST_TITLE = 4  # words; in a shorter query, such as `The Who Tour`, the capitals may be a name's


def stopword_language(language: str | None) -> str | None:
    """The name of the list that goes with a stemmer, if there is one."""
    language = _VARIANT_OF.get(language or "", language)
    return language if language in LISTS else None


class Stopwords:
    def __init__(self, choice: str | Sequence[str], analyzer: Analyzer) -> None:
        """`choice` is a language or the caller's list."""
        self.language = choice if isinstance(choice, str) else None
        self._analyzer = analyzer
        if isinstance(choice, str):
            self._listed, self._elided = _language_list(choice, analyzer)
        else:
            keep_long_texts_off_event_loop(choice)
            self._listed, self._elided = _analyzed(choice, analyzer), frozenset()

    def find(self, text: str, forms: Sequence[str], spans: Sequence[Span]) -> set[int]:
        """The indexes of the tokens that are stop words."""
        words = _folded(forms, self._analyzer)
        if self.language is None:
            return {index for index, word in enumerate(words) if word in self._listed}
        typed = _TypedQuery(text, forms, spans)
        return {
            index
            for index, word in enumerate(words)
            if word in self._listed or (word in self._elided and typed.is_beside_apostrophe(index))
            if (self.language == "english" and word == "i") or not typed.is_name(index)
        }

    def find_in_compounds(
        self, text: str, forms: Sequence[str], spans: Sequence[Span], nesting: Nesting
    ) -> list[int]:
        """The tokens that are stop words, in order. Each takes the tokens that lie within it along.

        Pieces are judged as the words that they would be without `identifiers`. So `state-of-the-art` has
        two stop words, and `isEmpty` and `A4` have none.
        """
        pieces = nesting.pieces
        found = self.find(text, [forms[piece] for piece in pieces], [spans[piece] for piece in pieces])
        stopped = {pieces[index] for index in found}
        if self.language is None:
            words = _folded([forms[word] for word in nesting.words], self._analyzer)
            stopped.update(compress(nesting.words, map(self._listed.__contains__, words)))
            return sorted(stopped)
        for word, its_pieces in zip(nesting.words, nesting.by_word(pieces), strict=True):
            # Stop words alone make a name in `to.do` or `A.I.`, but not in a contraction such as `it's`.
            is_name = len(its_pieces) > 1 and _APOSTROPHES.isdisjoint(nesting.typed[word])
            if is_name and stopped.issuperset(its_pieces):
                stopped.difference_update(its_pieces)
        return sorted(stopped)


def barred_from_feedback(choice: str | Sequence[str], analyzer: Analyzer) -> frozenset[str]:
    """The query's stop words and those of the corpus's language (English by default), stemmed and not."""
    barred = _every_word(choice, analyzer) if isinstance(choice, str) else _analyzed(choice, analyzer)
    if language := stopword_language(analyzer.language or "english"):
        barred |= _every_word(language, analyzer)
    return _with_stems(barred, analyzer)


def unstemmed_stopwords(choice: str | Sequence[str], analyzer: Analyzer) -> frozenset[str]:
    """The listed words as a segment's dictionary spells them, which is without any folded accents."""
    words = _language_list(choice, analyzer)[0] if isinstance(choice, str) else _analyzed(choice, analyzer)
    return _without_accents(words, analyzer) if analyzer.fold_accents else words


class _TypedQuery:
    """What the capitals and punctuation of a query say about its tokens."""

    def __init__(self, text: str, forms: Sequence[str], spans: Sequence[Span]) -> None:
        self._text, self._forms, self._spans = text, forms, spans

    def is_beside_apostrophe(self, index: int) -> bool:
        """One on each side is a pair of quotes, unless they join it to words, as in `I'd've`."""
        start, end = self._spans[index]
        before = self._text[start - 1 : start] in _APOSTROPHES
        after = self._text[end : end + 1] in _APOSTROPHES
        is_quoted = before and after and self._gap_before(index) not in _APOSTROPHES
        return (before or after) and not is_quoted

    def is_name(self, index: int) -> bool:
        """Whether it has a capital that neither the start of a sentence nor the query's style explains."""
        form = self._forms[index]
        if form.islower() or self._is_all_capitals:
            return False
        if any(map(str.isupper, form[1:])):
            return True
        return form[0].isupper() and not self._starts_sentence(index) and not self._is_title

    def _starts_sentence(self, index: int) -> bool:
        return index == 0 or _SENTENCE_END.search(self._gap_before(index)) is not None

    def _gap_before(self, index: int) -> str:
        return self._text[self._spans[index - 1][1] : self._spans[index][0]] if index else ""

    @cached_property
    def _is_all_capitals(self) -> bool:
        """A single word in capitals, as in `WHO 2024`, is an acronym and not a way of typing."""
        return self._text.isupper() and sum(map(str.isupper, self._forms)) > 1

    @cached_property
    def _is_title(self) -> bool:
        """Whether Every Word Starts With A Capital. Numbers and the `s` of `What's` do not count as words."""
        initials = [
            form[0]
            for index, form in enumerate(self._forms)
            if form[0].lower() != form[0].upper() and self._gap_before(index) not in _APOSTROPHES
        ]
        return len(initials) >= _SHORTEST_TITLE and all(map(str.isupper, initials))


@cache
def _language_list(language: str, analyzer: Analyzer) -> tuple[frozenset[str], frozenset[str]]:
    words, elided = LISTS[language]
    return _analyzed([words], analyzer), _analyzed([elided], analyzer)


@cache
def _every_word(language: str, analyzer: Analyzer) -> frozenset[str]:
    return _analyzed([*LISTS[language], VAGUE_ENGLISH if language == "english" else ""], analyzer)


@lru_cache(maxsize=16)
def _with_stems(words: frozenset[str], analyzer: Analyzer) -> frozenset[str]:
    return words.union(*map(stems_of, analyzer.terms("\n".join(words))))


@lru_cache(maxsize=16)
def _without_accents(words: frozenset[str], analyzer: Analyzer) -> frozenset[str]:
    return frozenset(analyzer.unstemmed("\n".join([*words, ""])).split("\n")[:-1])


def _analyzed(texts: Sequence[str], analyzer: Analyzer) -> frozenset[str]:
    """The words of a list. To list `JavaScript` is not to list `Java`."""
    text = "\n".join(texts)
    lines = analyzer.forms(text)
    forms = lines.split("\n")[:-1]
    if "\t" in lines:
        nesting = Nesting(text, forms, analyzer.located_forms([text])[1].tolist())
        forms = [forms[token] for token in nesting.words + nesting.pieces]
    return frozenset(_folded(forms, analyzer))


def _folded(forms: Sequence[str], analyzer: Analyzer) -> list[str]:
    return analyzer.with_accents("\n".join([*forms, ""])).split("\n")[:-1]
