"""Where phrases stand among some of a text's tokens, for highlights.

A finder gives the number of a phrase and the indexes of its tokens, for each place where it stands. The
places of one phrase do not overlap.
"""

from collections.abc import Iterator, Sequence

from bm25_service.analysis.analyzer import Edge
from bm25_service.analysis.stemming import stems_of
from bm25_service.budget import Budget

BareEdge = tuple[int, int, str]  # an Edge as a plain tuple, which is quicker to make
Place = tuple[int, list[int]]

_State = tuple[int, int]  # a phrase's number, and a position in it
_BEFORE_ANY_PHRASE = (-1, 0)


class ChainFinder:
    """For tokens of one position and one stem each. It takes linear time, however a phrase repeats itself."""

    def __init__(self, phrases: Sequence[Sequence[Edge]], budget: Budget) -> None:
        # Each term is spelt as one letter, so that `str.find` can search.
        terms = dict.fromkeys(edge.term for phrase in phrases for edge in phrase)
        self._letters = {term: chr(number) for number, term in enumerate(terms, 1)}
        self._phrases = ["".join(self._letters[edge.term] for edge in phrase) for phrase in phrases]
        self._budget = budget

    def find(self, tokens: Sequence[BareEdge]) -> Iterator[Place]:
        letters: list[str] = []
        token_indexes: list[int] = []  # for each letter
        previous_end = 0
        for index, (start, end, term) in enumerate(tokens):
            if term in self._letters:
                if start != previous_end:
                    letters.append("\0")  # other words stand between the two
                    token_indexes.append(-1)
                letters.append(self._letters[term])
                token_indexes.append(index)
                previous_end = end
        spelt = "".join(letters)
        for number, phrase in enumerate(self._phrases):
            self._budget.check_time()
            start = spelt.find(phrase)
            while start >= 0:
                yield number, token_indexes[start : start + len(phrase)]
                start = spelt.find(phrase, start + len(phrase))


class GraphFinder:
    """For wholes and several stems. It follows all the paths through the phrases and the text at once."""

    def __init__(self, phrases: Sequence[Sequence[Edge]], budget: Budget) -> None:
        self._moves: dict[tuple[_State, str], list[_State]] = {}
        for number, phrase in enumerate(phrases):
            for start, end, term in phrase:
                state = (number, start) if start else _BEFORE_ANY_PHRASE
                for stem in stems_of(term):
                    self._moves.setdefault((state, stem), []).append((number, end))
        self._last_positions = [phrase[-1].end for phrase in phrases]
        self._stems = [{stem for edge in phrase for stem in stems_of(edge.term)} for phrase in phrases]
        self._budget = budget

    def find(self, tokens: Sequence[BareEdge]) -> Iterator[Place]:
        # For each position ahead, the states that paths have reached there, and the token that each began at.
        reached: dict[int, dict[_State, int]] = {}
        free_from = [0] * len(self._last_positions)  # where each phrase's last place ended
        for index, (start, end, term) in enumerate(tokens):
            self._budget.check_time()
            reached = {position: states for position, states in reached.items() if position >= start}
            for state, first in {_BEFORE_ANY_PHRASE: index, **reached.get(start, {})}.items():
                for number, position in self._moved(state, term):
                    if position < self._last_positions[number]:
                        ahead = reached.setdefault(end, {})
                        ahead[number, position] = max(first, ahead.get((number, position), first))
                    elif tokens[first][0] >= free_from[number]:
                        free_from[number] = end
                        yield number, self._tokens_between(tokens, first, index, number)

    def _moved(self, state: _State, term: str) -> list[_State]:
        return [moved for stem in stems_of(term) for moved in self._moves.get((state, stem), ())]

    def _tokens_between(self, tokens: Sequence[BareEdge], first: int, last: int, number: int) -> list[int]:
        """Those that have a stem of the phrase, and do not reach beyond its place."""
        stems, end = self._stems[number], tokens[last][1]
        return [
            index
            for index in range(first, last + 1)
            if tokens[index][1] <= end and not stems.isdisjoint(stems_of(tokens[index][2]))
        ]
