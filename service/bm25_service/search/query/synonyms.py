"""Groups of synonyms, and where their members stand in a query.

A member is analysed like a query. One that gives a single token has posting lists in the index. Any other is
a *phrase*, whose list a query makes for itself (see `matching.member_lists`).
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from bm25_service.analysis.analyzer import Analyzer, Edge, edges_of, lacks_suffix
from bm25_service.analysis.stemming import first_stem, stems_of
from bm25_service.budget import Budget, keep_long_texts_off_event_loop, keep_off_event_loop
from bm25_service.config import Limits
from bm25_service.errors import invalid
from bm25_service.index.term_lists import made_list

_MEMBERS_ON_EVENT_LOOP = 256  # analysing so many takes a millisecond or two
_MEMBERS_AT_ONCE = 1024  # other threads get their turns in between
_MEMBERS_KEPT = 20_000  # in the groups that queries have met, which take a few hundred bytes for each
_ROOT = 0


class Group(str):
    """The term for a word that has synonyms: all its members' strings, with tabs between them."""

    name: str  # what callers see of the term
    stems: frozenset[str]  # of the single tokens, and of the words that the query has for it
    members: list[str]  # as they were given
    phrases: dict[int, list[Edge]]  # by the member's number


class Run(NamedTuple):
    """The positions of a query that a member takes."""

    start: int
    end: int
    group: Group


class Synonyms(list[Sequence[str]]):
    """Groups as they were given. They are analysed once, so all queries share that work for defaults."""

    def __init__(self, groups: Iterable[Sequence[str]]) -> None:
        super().__init__(groups)
        self._thesauri: dict[tuple[Analyzer, bool], Thesaurus] = {}

    def thesaurus(self, analyzer: Analyzer, case_sensitive: bool) -> "Thesaurus":
        if (analyzer, case_sensitive) not in self._thesauri:
            self._thesauri[analyzer, case_sensitive] = Thesaurus(self, analyzer, case_sensitive)
        return self._thesauri[analyzer, case_sensitive]


class Thesaurus:
    """A trie of the members' terms. Members are numbered across all the groups."""

    def __init__(self, groups: Sequence[Sequence[str]], analyzer: Analyzer, case_sensitive: bool) -> None:
        self._members = list(chain.from_iterable(groups))
        if len(self._members) > _MEMBERS_ON_EVENT_LOOP:
            keep_off_event_loop()
        self._analyzer = analyzer
        self._case_sensitive = case_sensitive
        ranges = pairwise([0, *accumulate(map(len, groups))])
        self._group_of = [group for group in map(range, *zip(*ranges, strict=True)) for _ in group]
        self._children: dict[tuple[int, str], list[int]] = {}  # by node and stem
        self._ending: dict[int, list[int]] = {}  # by node, the members that end there
        self._groups: dict[tuple[int, ...], Group] = {}  # those that queries have met, by their nodes
        self._members_kept = 0
        nodes: dict[tuple[int, str], int] = {}  # by parent and term
        for number, edges in enumerate(self._analyzed(range(len(self._members)))):
            for reading in _readings(edges):
                self._ending.setdefault(self._add(reading, nodes), []).append(number)
        self._first_stems = {stem for node, stem in self._children if node == _ROOT}

    def may_match(self, terms: Sequence[str]) -> bool:
        """A quick test, which most queries fail."""
        stems = stems_of("\t".join(terms)) if self._analyzer.has_two_stems else terms
        return not self._first_stems.isdisjoint(stems)

    def runs(self, edges: Sequence[Edge], stopped: set[int], budget: Budget, limits: Limits) -> list[Run]:
        """From left to right, the longest member at each place. A stop word by itself is none.

        `edges` are all the tokens of a query, and `stopped` are the positions that its stop words take.
        """
        starting: dict[int, list[Edge]] = {}
        for index, edge in enumerate(edges):
            if not lacks_suffix(edges, index):
                starting.setdefault(edge.start, []).append(edge)
        places: list[tuple[int, int, str]] = []
        nodes_by_name: dict[str, set[int]] = {}  # with two stems, words of one name may meet other members
        for start in starting:
            if places and start < places[-1][1]:
                continue
            end, nodes = self._longest(starting, start, budget)
            if nodes and not (end == start + 1 and start in stopped):
                name = self._group(nodes, limits).name
                nodes_by_name.setdefault(name, set()).update(nodes)
                places.append((start, end, name))
        groups = self._groups_by_name(nodes_by_name, limits)
        return [Run(start, end, groups[name]) for start, end, name in places]

    def _groups_by_name(self, nodes_by_name: dict[str, set[int]], limits: Limits) -> dict[str, Group]:
        """Groups with the same members are one term, which the first of them names."""
        by_name = {}
        distinct: dict[str, Group] = {}
        members = 0
        for name, nodes in nodes_by_name.items():
            group = self._group(sorted(nodes), limits)
            members += 0 if group in distinct else len(group.members)
            _check_count(members, limits)
            by_name[name] = distinct.setdefault(group, group)
        return by_name

    def _add(self, terms: Sequence[str], nodes: dict[tuple[int, str], int]) -> int:
        node = _ROOT
        for term in terms:
            if (node, term) not in nodes:
                nodes[node, term] = len(nodes) + 1
                for stem in stems_of(term):
                    self._children.setdefault((node, stem), []).append(len(nodes))
            node = nodes[node, term]
        return node

    def _longest(self, starting: dict[int, list[Edge]], start: int, budget: Budget) -> tuple[int, list[int]]:
        """Where the longest members from a position end, and their nodes."""
        reached = {start: {_ROOT}}
        longest: tuple[int, list[int]] = (start, [])
        while reached:
            position = min(reached)
            nodes = reached.pop(position)
            if ending := sorted(nodes & self._ending.keys()):
                longest = position, ending
            for edge in starting.get(position, ()):
                for key in ((node, stem) for node in nodes for stem in stems_of(edge.term)):
                    if key in self._children:
                        budget.check_time()
                        reached.setdefault(edge.end, set()).update(self._children[key])
        return longest

    def _group(self, nodes: list[int], limits: Limits) -> Group:
        """A word that is in several groups has the members of them all."""
        if known := self._groups.get(tuple(nodes)):
            return known
        met = sorted({number for node in nodes for number in self._ending[node]})
        numbers = list(chain.from_iterable(dict.fromkeys(self._group_of[number] for number in met)))
        _check_count(len(numbers), limits)
        if len(numbers) > _MEMBERS_ON_EVENT_LOOP:
            keep_off_event_loop()
        analyzed = dict(zip(numbers, self._analyzed(numbers), strict=True))
        stems, phrases = _distinct(analyzed)
        group = Group("\t".join([*stems, *map(made_list, phrases)]))
        typed = analyzed[met[0]]
        group.name = first_stem(typed[0].term) if len(typed) == 1 else self._members[met[0]]
        group.stems = frozenset(stems).union(*(stems_of(edge.term) for edge in typed))
        group.members = list(dict.fromkeys(self._members[number] for number in numbers))
        group.phrases = phrases
        self._keep(nodes, group)
        return group

    def _keep(self, nodes: list[int], group: Group) -> None:
        if self._members_kept > _MEMBERS_KEPT:
            self._groups.clear()
            self._members_kept = 0
        self._groups[tuple(nodes)] = group
        self._members_kept += len(group.members)

    def _analyzed(self, numbers: Sequence[int]) -> Iterator[list[Edge]]:
        for first in range(0, len(numbers), _MEMBERS_AT_ONCE):
            texts = [self._members[number] for number in numbers[first : first + _MEMBERS_AT_ONCE]]
            keep_long_texts_off_event_loop(texts)
            lines, counts = self._analyzer.forms_of_all(texts)
            forms, terms = lines.split("\n"), self._analyzer.terms_of(lines, self._case_sensitive)
            for start, end in pairwise([0, *accumulate(counts.tolist())]):
                edges = edges_of(forms[start:end], terms[start:end])
                yield [edge for index, edge in enumerate(edges) if not lacks_suffix(edges, index)]


def name_of(term: str) -> str:
    """What a caller sees of a term."""
    return term.name if isinstance(term, Group) else first_stem(term)


def claimed_by(term: str) -> list[str]:
    """The stems that no other term of the same query may have: this one's own, and its name."""
    return [*stems_of(term), name_of(term)]


def phrase_members(terms: Iterable[str]) -> dict[int, list[Edge]]:
    """The phrases of those terms that are groups, by number."""
    groups = (term for term in terms if isinstance(term, Group))
    return {number: edges for group in groups for number, edges in group.phrases.items()}


def _check_count(members: int, limits: Limits) -> None:
    if members > limits.max_query_terms:
        raise invalid(f"Its words have more synonyms than {limits.describe('max_query_terms')}.", "query")


def _readings(edges: Sequence[Edge]) -> set[tuple[str, ...]]:
    """A member's terms by its wholes, and by its parts. Without compounds the two are the same."""
    wholes, position = [], 0
    for edge in edges:  # of those that start together, the longest comes first
        if edge.start == position:
            wholes.append(edge.term)
            position = edge.end
    return {tuple(wholes), tuple(edge.term for edge in edges if edge.end == edge.start + 1)} - {()}


def _distinct(members: dict[int, list[Edge]]) -> tuple[list[str], dict[int, list[Edge]]]:
    """The stems of the single tokens, and the phrases. Members that read alike count once.

    Of `wifi` and `Wi-Fi`, the one with more tokens stays, since it finds what the other would.
    """
    stems: set[str] = set()
    phrases = {}
    seen: set[tuple[str, ...]] = set()
    for number, edges in sorted(members.items(), key=lambda member: -len(member[1])):
        readings = {tuple(map(first_stem, reading)) for reading in _readings(edges)}
        if seen.isdisjoint(readings):
            if len(edges) > 1:
                phrases[number] = edges
                seen |= readings
            elif edges:
                stems.update(stems_of(edges[0].term))
    return sorted(stems), phrases
