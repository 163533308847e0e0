"""The figures of one size, printed and saved as they come, and the bars that they are held to."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

SMALL, MAIN = 10_000, 705_005
OURS = "bm25-service"


ONE_CALLER = "one caller: "  # the keys of those rows start with this


class Row(NamedTuple):
    label: str
    bars: dict[int, float]  # by size
    least_agreement: float = 0.8


ROWS = {
    **{
        f"{kind} {k}": Row(
            f"Engine, {kind} queries, top {k}", {MAIN: 5.2 if (kind, k) == ("short", 10) else 4}
        )
        for kind in ("short", "in-domain", "long")
        for k in (10, 100)
    },
    "singly": Row("Engine, short queries, top 10, one a call", {}),
    "bm25s": Row("Engine, short queries, top 10, against bm25s", {SMALL: 2}),
    "batch": Row("HTTP `batch`, ids and scores", {MAIN: 2}),
    "explained": Row("HTTP query with contributions", {SMALL: 2.5, MAIN: 2.5}),
    "plain": Row("HTTP query without them", {MAIN: 2}),
    "tenant": Row("Filter that keeps 1%", {MAIN: 1.5}),
    "years": Row("Filter that keeps 50%", {MAIN: 1.5}),
    "phrase": Row("Phrase", {MAIN: 1.5}),
    # Lucene normalises by the fields' summed length, where the service takes each field's own.
    "bm25f": Row("BM25F", {MAIN: 1.5}, least_agreement=0.75),
    "load": Row("Durable bulk load, merges included", {SMALL: 3, MAIN: 2.2}),
    "indexing": Row("Indexing alone", {MAIN: 2.5}),
    "write": Row("One document written, then found", {MAIN: 2}),
    ONE_CALLER + "web": Row("Web query", {SMALL: 1.5, MAIN: 2.2}),
    ONE_CALLER + "explained": Row("With contributions, against `explain`", {SMALL: 2.5, MAIN: 3}),
    ONE_CALLER + "any": Row("Two or three words, any of them", {SMALL: 1.25, MAIN: 1.5}),
    ONE_CALLER + "and": Row("The same with `and`", {SMALL: 1, MAIN: 1.1}),
    ONE_CALLER + "phrase": Row("The same as a phrase", {SMALL: 1, MAIN: 1.1}),
    ONE_CALLER + "count": Row("Web query with `count`", {SMALL: 1.5, MAIN: 7}),
    ONE_CALLER + "top 100": Row("Web query, top 100", {SMALL: 2.7, MAIN: 3}),
    # OpenSearch matches every word fuzzily, where the service repairs only the unknown ones.
    ONE_CALLER + "typos": Row("`typos`, against `fuzziness: AUTO`", {SMALL: 2, MAIN: 8}, least_agreement=0),
    ONE_CALLER + "facets": Row("`facets`, against a terms aggregation", {SMALL: 1.25, MAIN: 5}),
    ONE_CALLER + "groups": Row("`group_by`, against `collapse`", {SMALL: 1.25, MAIN: 5}),
}


class Comparison(msgspec.Struct):
    peer: str
    ours: float  # seconds of CPU
    theirs: float
    agreement: float | None

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


class Figures(msgspec.Struct):
    size: int
    comparisons: dict[str, Comparison] = {}
    observations: dict[str, dict[str, str]] = {}  # by measure, then by server

    @classmethod
    def read(cls, path: Path) -> Self:
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def disagreements(self) -> list[str]:
        return [
            f"{ROWS[key].label}: {each.peer} agrees on only {each.agreement:.0%} at {self.size:,} passages"
            for key, each in self.comparisons.items()
            if each.agreement is not None and each.agreement < ROWS[key].least_agreement
        ]


def main_size(sizes: Sequence[Figures]) -> Figures:
    """The one that is shown in full."""
    return min(sizes, key=lambda figures: abs(figures.size - MAIN))


class Recorder:
    def __init__(self, size: int, path: Path | None) -> None:
        self.figures = Figures.read(path) if path and path.exists() else Figures(size)
        self._path, self._started = path, time.monotonic()

    def compare(self, key: str, seconds: dict[str, float], agreement: dict[str, float] | None = None) -> None:
        """Against the fastest peer in `seconds`, if there is any."""
        agreement = agreement or {}
        line = "; ".join(
            f"{name} {duration(spent)}" + (f" ({agreement[name]:.1%} the same)" if name in agreement else "")
            for name, spent in seconds.items()
        )
        if peer := min(seconds.keys() - {OURS}, key=seconds.__getitem__, default=None):
            found = Comparison(peer, seconds[OURS], seconds[peer], agreement.get(peer))
            self.figures.comparisons[key] = found
            line += f": {found.ratio:.2f}x"
        self._note(f"{ROWS[key].label}: {line}")

    def observe(self, measure: str, server: str, value: str) -> None:
        self.figures.observations.setdefault(measure, {})[server] = value
        self._note(f"{measure}: {server} {value}")

    def _note(self, line: str) -> None:
        print(
            f"[{self.figures.size:,} passages, {time.monotonic() - self._started:3.0f} s] {line}", flush=True
        )
        if self._path:
            self._path.write_bytes(msgspec.json.format(msgspec.json.encode(self.figures)))


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:,.1f} s"
    return f"{1e3 * seconds:.3g} ms" if seconds >= 0.0009995 else f"{1e6 * seconds:.3g} µs"
