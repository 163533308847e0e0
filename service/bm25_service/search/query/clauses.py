"""From a query's text to its terms, their weights, and the clauses that operators count."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from types import MappingProxyType
from typing import NamedTuple

from bm25_service.analysis.analyzer import Analyzer, edges_of, is_cjk_pair
from bm25_service.analysis.stemming import first_stem, stems_of, united
from bm25_service.budget import Budget, keep_long_texts_off_event_loop
from bm25_service.config import Limits
from bm25_service.errors import invalid
from bm25_service.search.query.nesting import Nesting, Span
from bm25_service.search.query.options import Query
from bm25_service.search.query.stopwords import Stopwords
from bm25_service.search.query.synonyms import Group, Run

_HEAVIEST = 1e15  # many spellings of one word in `term_weights` must not multiply up to infinity

# A clause is one word of the query, as the ways in which a document can hold it. An alternative is a set
# of terms that must all be there. So `real-time` is (("realtime",), ("real", "time")).
Alternative = tuple[str, ...]
Clause = tuple[Alternative, ...]


class Repair(NamedTuple):
    """How a term came to stand for a typo."""

    typed: str
    ceiling_factor: float  # what the term would weigh without the discount for a guess, over what it weighs


class ParsedText(NamedTuple):
    """The terms are what is scored. The clauses are what operators count."""

    text: str
    weights: dict[str, float]  # of the distinct terms, in query order
    dropped: Sequence[str] = ()  # the stop words, as typed
    words: Sequence[Clause] | None = None  # None where each term is a word of its own
    repairs: Mapping[str, Repair] = MappingProxyType({})  # by term

    @property
    def all_clauses(self) -> list[Clause]:
        return [((term,),) for term in self.weights] if self.words is None else [*self.words]

    @property
    def clauses(self) -> list[Clause]:
        """A pair of Chinese characters often straddles two words, so a document need not hold it."""
        words = self.all_clauses
        return [clause for clause in words if not is_cjk_pair(first_stem(clause[0][0]))] or words


def parse_texts(
    texts: Sequence[str], query: Query, analyzer: Analyzer, limits: Limits, budget: Budget
) -> list[ParsedText]:
    """The terms of each text, under the query's options."""
    lines, spans, counts = analyzer.located_forms(texts)
    terms = analyzer.terms_of(lines, query.case_sensitive)
    ranges = pairwise([0, *accumulate(counts.tolist())])
    parser = _Parser(query, analyzer, limits, budget)
    if not (
        query.stopwords or analyzer.has_wholes or analyzer.has_two_stems or parser.may_have_synonyms(terms)
    ):
        return [
            ParsedText(text, parser.weights(terms[start:end]))
            for text, (start, end) in zip(texts, ranges, strict=True)
        ]

    forms = lines.split("\n")
    all_spans = spans.tolist()
    return [
        parser.parse(text, forms[start:end], terms[start:end], all_spans[start:end])
        for text, (start, end) in zip(texts, ranges, strict=True)
    ]


class _Parser:
    """It analyses the options' own words once, however many texts follow."""

    def __init__(self, query: Query, analyzer: Analyzer, limits: Limits, budget: Budget) -> None:
        self._query = query
        self._analyzer = analyzer
        self._limits = limits
        self._budget = budget
        self._thesaurus = query.synonyms.thesaurus(analyzer, query.case_sensitive) if query.synonyms else None
        self._stopwords = Stopwords(query.stopwords, analyzer) if query.stopwords else None
        self._factors = list(query.term_weights.values())
        self._keys_by_stem = _keys_by_stem(query, analyzer) if query.term_weights else {}

    def may_have_synonyms(self, terms: list[str]) -> bool:
        return self._thesaurus is not None and self._thesaurus.may_match(terms)

    def parse(self, text: str, forms: list[str], terms: list[str], spans: list[Span]) -> ParsedText:
        if self._analyzer.has_wholes and any("\t" in form for form in forms):
            return self._parse_compounds(text, forms, terms, spans)
        stopped = self._stopwords.find(text, forms, spans) if self._stopwords else set()
        if len(stopped) == len(terms):
            stopped.clear()
        runs = self._runs(forms, terms, stopped)
        stopped.difference_update(runs)
        kept = self._kept(terms, stopped, runs)
        for token, run in runs.items():
            if token != run.start:
                del kept[token]
        dropped = list(dict.fromkeys(forms[token] for token in sorted(stopped)))
        return ParsedText(text, self.weights(list(kept.values())), dropped)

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
                stems = term.stems if isinstance(term, Group) else stems_of(term)
                keys = {key for stem in stems for key in self._keys_by_stem.get(stem, ())}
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
            emptied.clear()
        runs = self._runs(forms, terms, emptied)
        kept = self._kept(terms, stopped - runs.keys(), runs)
        # The whole and the first part of `tenant's` have one stem, and that is no repeat.
        occurrences = dict.fromkeys(
            ((runs.get(token) or nesting.positions(token)).start, term) for token, term in kept.items()
        )
        weights = self.weights([term for _, term in occurrences])
        dropped = list(dict.fromkeys(nesting.typed[token] for token in stopwords if token not in runs))
        return ParsedText(text, weights, dropped, _clauses(nesting, kept))

    def _runs(self, forms: list[str], terms: list[str], stopped_positions: set[int]) -> dict[int, Run]:
        """For each token that lies within a member of `synonyms`, that member's run."""
        if not (self._thesaurus and self._thesaurus.may_match(terms)):
            return {}
        edges = edges_of(forms, terms)
        runs = self._thesaurus.runs(edges, stopped_positions, self._budget, self._limits)
        run_at = {position: run for run in runs for position in range(run.start, run.end)}
        return {
            token: run_at[start]
            for token, (start, end, _) in enumerate(edges)
            if start in run_at and end <= run_at[start].end
        }

    def _kept(self, terms: list[str], stopped: set[int], runs: dict[int, Run]) -> dict[int, str]:
        """The term of each token that is no stop word. Those that share a stem or a group get the same."""
        kept = {token: term for token, term in enumerate(terms) if token not in stopped}
        if self._analyzer.has_two_stems:
            unions = united(term for token, term in kept.items() if token not in runs)
            kept = {token: unions.get(term, term) for token, term in kept.items()}
        if not runs:
            return kept
        by_name = {run.group.name: run.group for run in runs.values()}  # the `C` of `C++` is in no run
        return {
            token: runs[token].group if token in runs else by_name.get(first_stem(term), term)
            for token, term in kept.items()
        }


def _keys_by_stem(query: Query, analyzer: Analyzer) -> dict[str, list[int]]:
    """The numbers of the keys of `term_weights` that give each stem. One key can give several."""
    keep_long_texts_off_event_loop(query.term_weights)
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
