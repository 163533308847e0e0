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
from bm25_service.search.query.stopwords import Span, find_stopwords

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
    if not (query.stopwords or analyzer.identifiers):
        return [ParsedText(_weights(terms[start:end], query, analyzer, limits)) for start, end in ranges]

    forms, places = lines.split("\n"), spans.tolist()
    return [
        _parse(text, forms[start:end], terms[start:end], places[start:end], query, analyzer, limits)
        for text, (start, end) in zip(texts, ranges, strict=True)
    ]


def _parse(
    text: str,
    forms: list[str],
    terms: list[str],
    spans: list[Span],
    query: Query,
    analyzer: Analyzer,
    limits: Limits,
) -> ParsedText:
    compounds = _compounds(text, spans) if analyzer.identifiers else []
    stopped = find_stopwords(text, forms, spans, query.stopwords, analyzer) if query.stopwords else set()
    if isinstance(query.stopwords, str):
        for compound in compounds:
            if stopped.issuperset(compound.parts):  # or `to.do` would share no term with `my.to.do`
                stopped.difference_update(compound.parts)
    if len(stopped) == len(terms):
        stopped.clear()

    kept = {index: term for index, term in enumerate(terms) if index not in stopped}
    weights = _weights(list(kept.values()), query, analyzer, limits)
    dropped = list(dict.fromkeys(forms[index] for index in sorted(stopped)))
    return ParsedText(weights, dropped, _words(text, spans, kept, compounds) if compounds else None)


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


def _weights(terms: list[str], query: Query, analyzer: Analyzer, limits: Limits) -> dict[str, float]:
    if query.count_repeats:
        weights = {term: float(count) for term, count in Counter(terms).items()}
    else:
        weights = dict.fromkeys(terms, 1.0)
    if len(weights) > limits.max_query_terms:
        raise invalid(f"Has more distinct terms than {limits.describe('max_query_terms')}.", "query")
    for text, factor in query.term_weights.items():
        for term in weights.keys() & analyzer.terms(text, query.case_sensitive):
            weights[term] = min(weights[term] * factor, _HEAVIEST)
    return weights
