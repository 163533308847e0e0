"""Timing and reporting."""

import gc
import time
from collections.abc import Callable, Mapping
from statistics import median

ROUNDS = 5

Run = tuple[Callable[[], object], Callable[[], float]]  # some work, and the clock that it is timed on


def cpu_seconds(runs: Mapping[str, Run]) -> dict[str, float]:
    """For each run, the median of some rounds. The runs take turns, so drift hits all alike."""
    gc.freeze()  # or a collection of all the inputs would land on whichever run is under way
    taken: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(1 + ROUNDS):
        for name, (work, clock) in runs.items():
            before = clock()
            work()
            taken[name].append(clock() - before)
    return {name: median(seconds[1:]) for name, seconds in taken.items()}  # the first round warms up


def here(work: Callable[[], object]) -> Run:
    return work, time.process_time


def print_table(*rows: tuple[object, ...]) -> None:
    header, *body = rows
    for row in (header, ["---"] * len(header), *body):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
