"""Timing and reporting."""

import time
from collections.abc import Callable, Mapping
from statistics import median

ROUNDS = 5


def cpu_seconds(runs: Mapping[str, tuple[Callable[[], object], Callable[[], float]]]) -> dict[str, float]:
    """For each (work, clock): the median of some rounds. The runs take turns, so drift hits all alike."""
    taken: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(1 + ROUNDS):
        for name, (work, clock) in runs.items():
            before = clock()
            work()
            taken[name].append(clock() - before)
    return {name: median(seconds[1:]) for name, seconds in taken.items()}  # the first round warms up


def here(work: Callable[[], object]) -> tuple[Callable[[], object], Callable[[], float]]:
    return work, time.process_time


def print_table(*rows: tuple[object, ...]) -> None:
    header, *body = rows
    for row in (header, ["---"] * len(header), *body):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
