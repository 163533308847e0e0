"""From a query's text to its terms, their weights, and the clauses that operators count."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bm25_service.analysis.analyzer import Analyzer, is_cjk_pair
from bm25_service.analysis.identifiers import is_identifier, is_suffixed
from bm25_service.config import Limits
from bm25_service.errors import invalid
from bm25_service.search.query.options import Query
from bm25_service.search.query.stopwords import Span, Stopwords

_HEAVIEST = 1e15  # many spellings of one word in `term_weights` must not multiply up to infinity

# A clause is one word of the query, as the ways in which a document can hold it. An alternative is a set
# of terms that must all be there. So `real-time` is (("real-time",), ("real", "time")).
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


class _Compound(NamedTuple):
    """Indexes of tokens."""

    whole: int
    parts: list[int]


def parse_texts(texts: Sequence[str], query: Query, analyzer: Analyzer, limits: Limits) -> list[ParsedText]:
    """The terms of each text, under the query's options."""
    lines, spans, counts = analyzer.located_forms(texts)
    terms = analyzer.terms_of(lines, query.case_sensitive)
    ranges = pairwise([0, *accumulate(counts.tolist())])
    parser = _Parser(query, analyzer, limits)
    if not (query.stopwords or analyzer.identifiers):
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
        self._factors = _factors_by_term(query, analyzer) if query.term_weights else {}

    def parse(self, text: str, forms: list[str], terms: list[str], spans: list[Span]) -> ParsedText:
        compounds = _compounds(text, spans) if self._analyzer.identifiers else []
        stopped = self._stopwords.find(text, forms, spans) if self._stopwords else set()
        if self._stopwords and self._stopwords.language:
            for compound in compounds:
                # A compound of stop words alone keeps them. A document with `my.to.do` holds the parts of
                # `to.do`, but not its whole, and would otherwise be missed.
                if stopped.issuperset(compound.parts):
                    stopped.difference_update(compound.parts)
        if len(stopped) == len(terms):
            stopped.clear()

        kept = {index: term for index, term in enumerate(terms) if index not in stopped}
        weights = self.weights(list(kept.values()))
        dropped = list(dict.fromkeys(forms[index] for index in sorted(stopped)))
        return ParsedText(weights, dropped, _words(text, spans, kept, compounds) if compounds else None)

    def weights(self, terms: list[str]) -> dict[str, float]:
        if self._query.count_repeats:
            weights = {term: float(count) for term, count in Counter(terms).items()}
        else:
            weights = dict.fromkeys(terms, 1.0)
        if len(weights) > self._limits.max_query_terms:
            raise invalid(
                f"Has more distinct terms than {self._limits.describe('max_query_terms')}.", "query"
            )
        for term in weights.keys() & self._factors.keys():
            for factor in self._factors[term]:
                weights[term] = min(weights[term] * factor, _HEAVIEST)
        return weights


def _factors_by_term(query: Query, analyzer: Analyzer) -> dict[str, list[float]]:
    """Several keys of `term_weights` can give the same term, and one key several terms."""
    forms, counts = analyzer.forms_of_all(list(query.term_weights))
    terms = analyzer.terms_of(forms, query.case_sensitive)
    ranges = pairwise([0, *accumulate(counts.tolist())])
    factors: dict[str, list[float]] = {}
    for factor, (start, end) in zip(query.term_weights.values(), ranges, strict=True):
        for term in set(terms[start:end]):
            factors.setdefault(term, []).append(factor)
    return factors


def _compounds(text: str, spans: list[Span]) -> list[_Compound]:
    """The outermost identifiers. `C++` counts among the parts, since `C` alone does not stand for it."""
    typed = [text[start:end] for start, end in spans]
    wholes = [index for index, token in enumerate(typed) if is_identifier(token)]
    parts = [index for index, token in enumerate(typed) if is_suffixed(token) or not is_identifier(token)]
    wholes.sort(key=lambda index: (spans[index][0], -spans[index][1]))
    parts.sort(key=lambda index: spans[index][0])
    part_starts = [spans[index][0] for index in parts]

    compounds, covered = [], 0
    for whole in wholes:
        start, end = spans[whole]
        if end > covered:
            inside = parts[bisect_left(part_starts, start) : bisect_left(part_starts, end)]
            compounds.append(_Compound(whole, inside))
            covered = end
    return compounds


def _words(text: str, spans: list[Span], kept: dict[int, str], compounds: list[_Compound]) -> list[Clause]:
    """A clause for each compound, and one for each token that is in none."""
    in_compounds = {index for compound in compounds for index in compound.parts}
    clauses: list[Clause] = [
        ((term,),)
        for index, term in kept.items()
        if index not in in_compounds and not is_identifier(text[slice(*spans[index])])
    ]
    for compound in compounds:
        alternatives = (
            tuple(dict.fromkeys(kept[index] for index in indexes if index in kept))
            for indexes in ([compound.whole], compound.parts)
        )
        if clause := tuple(filter(None, alternatives)):
            clauses.append(clause)
    return list(dict.fromkeys(clauses))
