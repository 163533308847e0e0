"""From a query's text to its terms, their weights, and the clauses that operators count."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bm25_service.analysis.analyzer import Analyzer, is_cjk_pair
from bm25_service.analysis.stemming import stems_of, united
from bm25_service.config import Limits
from bm25_service.errors import invalid
from bm25_service.search.query.nesting import Nesting, Span
from bm25_service.search.query.options import Query
from bm25_service.search.query.stopwords import Stopwords

_HEAVIEST = 1e15  # many spellings of one word in `term_weights` must not multiply up to infinity

# A clause is one word of the query, as the ways in which a document can hold it. An alternative is a set
# of terms that must all be there. So `real-time` is (("realtime",), ("real", "time")).
Alternative = tuple[str, ...]
Clause = tuple[Alternative, ...]


class ParsedText(NamedTuple):
    """The terms are what is scored. The clauses are what operators count."""

    weights: dict[str, float]  # of the distinct terms, in query order
    dropped: Sequence[str] = ()  # the stop words, as typed
    words: Sequence[Clause] | None = None  # None where each term is a word of its own

    @property
    def clauses(self) -> list[Clause]:
        """A pair of Chinese characters often straddles two words, so a document need not hold it."""
        words: list[Clause] = [((term,),) for term in self.weights] if self.words is None else [*self.words]
        return [clause for clause in words if not is_cjk_pair(clause[0][0])] or words


def parse_texts(texts: Sequence[str], query: Query, analyzer: Analyzer, limits: Limits) -> list[ParsedText]:
    """The terms of each text, under the query's options."""
    lines, spans, counts = analyzer.located_forms(texts)
    terms = analyzer.terms_of(lines, query.case_sensitive)
    ranges = pairwise([0, *accumulate(counts.tolist())])
    parser = _Parser(query, analyzer, limits)
    if not (query.stopwords or analyzer.has_wholes or analyzer.has_two_stems):
        return [ParsedText(parser.weights(terms[start:end])) for start, end in ranges]

    forms = lines.split("\n")
    all_spans = spans.tolist()
    return [
        parser.parse(text, forms[start:end], terms[start:end], all_spans[start:end])
        for text, (start, end) in zip(texts, ranges, strict=True)
    ]


class _Parser:
    """It analyses the options' own words once, however many texts follow."""

    def __init__(self, query: Query, analyzer: Analyzer, limits: Limits) -> None:
        self._query = query
        self._analyzer = analyzer
        self._limits = limits
        self._stopwords = Stopwords(query.stopwords, analyzer) if query.stopwords else None
        self._factors = list(query.term_weights.values())
        self._keys_by_stem = _keys_by_stem(query, analyzer) if query.term_weights else {}

    def parse(self, text: str, forms: list[str], terms: list[str], spans: list[Span]) -> ParsedText:
        if self._analyzer.has_wholes and any("\t" in form for form in forms):
            return self._parse_compounds(text, forms, terms, spans)
        stopped = self._stopwords.find(text, forms, spans) if self._stopwords else set()
        if len(stopped) == len(terms):
            stopped.clear()
        weights = self.weights(list(self._kept(terms, stopped).values()))
        return ParsedText(weights, list(dict.fromkeys(forms[token] for token in sorted(stopped))))

    def weights(self, terms: list[str]) -> dict[str, float]:
        if self._query.count_repeats:
            weights = {term: float(count) for term, count in Counter(terms).items()}
        else:
            weights = dict.fromkeys(terms, 1.0)
        if len(weights) > self._limits.max_query_terms:
            raise invalid(
                f"Has more distinct terms than {self._limits.describe('max_query_terms')}.", "query"
            )
        if self._keys_by_stem:
            for term in weights:
                keys = {key for stem in stems_of(term) for key in self._keys_by_stem.get(stem, ())}
                for key in sorted(keys):
                    weights[term] = min(weights[term] * self._factors[key], _HEAVIEST)
        return weights

    def _parse_compounds(
        self, text: str, forms: list[str], terms: list[str], spans: list[Span]
    ) -> ParsedText:
        nesting = Nesting(text, forms, spans)
        stopwords = self._stopwords.find_in_compounds(text, forms, spans, nesting) if self._stopwords else []
        emptied = {position for token in stopwords for position in nesting.positions(token)}
        stopped = {token for token in range(len(terms)) if emptied.issuperset(nesting.positions(token))}
        if len(stopped) == len(terms):
            stopped.clear()
            stopwords.clear()
        kept = self._kept(terms, stopped)
        # The whole and the first part of `tenant's` have one stem, and that is no repeat.
        occurrences = dict.fromkeys((nesting.positions(token).start, term) for token, term in kept.items())
        weights = self.weights([term for _, term in occurrences])
        dropped = list(dict.fromkeys(nesting.typed[token] for token in stopwords))
        return ParsedText(weights, dropped, _clauses(nesting, kept))

    def _kept(self, terms: list[str], stopped: set[int]) -> dict[int, str]:
        """The term of each token that is no stop word. Tokens that share a stem get the same one."""
        kept = {token: term for token, term in enumerate(terms) if token not in stopped}
        if not self._analyzer.has_two_stems:
            return kept
        unions = united(kept.values())
        return {token: unions[term] for token, term in kept.items()}


def _keys_by_stem(query: Query, analyzer: Analyzer) -> dict[str, list[int]]:
    """The numbers of the keys of `term_weights` that give each stem. One key can give several."""
    forms, counts = analyzer.forms_of_all(list(query.term_weights))
    terms = analyzer.terms_of(forms, query.case_sensitive)
    keys: dict[str, list[int]] = {}
    for key, (start, end) in enumerate(pairwise([0, *accumulate(counts.tolist())])):
        for stem in {stem for term in terms[start:end] for stem in stems_of(term)}:
            keys.setdefault(stem, []).append(key)
    return keys


def _clauses(nesting: Nesting, kept: dict[int, str]) -> list[Clause]:
    """A word is satisfied by its whole, by all its pieces, runs or parts, or by a pair that it is in.

    The pieces are what finds literal text in another case: `os.JavaScript` in `the.os.javascript`.
    """
    pairs = nesting.by_word(nesting.pairs)
    pieces, runs, parts = map(nesting.by_word, (nesting.pieces, nesting.runs, nesting.parts))
    clauses = []
    for number, word in enumerate(nesting.words):
        if word in kept:
            pair_before = pairs[number - 1] if number else []
            ways = ([word], pieces[number], runs[number], parts[number], pair_before, pairs[number])
            alternatives = (
                tuple(dict.fromkeys(kept[token] for token in way if token in kept)) for way in ways
            )
            clauses.append(tuple(dict.fromkeys(filter(None, alternatives))))
    return list(dict.fromkeys(clauses))
