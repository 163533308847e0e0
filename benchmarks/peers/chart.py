"""The chart in the docs: each comparison's ratios beside its bar."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.peers.figures import MAIN, ONE_CALLER, OURS, ROWS, Figures, main_size

_OTHER_SIZES = (("^", "#d98a1f"), ("s", "#3a9a6c"))
# Text stays text, and equal figures give an equal file.
_STYLE = {"font.size": 10, "svg.fonttype": "none", "svg.hashsalt": OURS}


def draw_chart(sizes: Sequence[Figures], path: Path) -> None:
    with matplotlib.rc_context(_STYLE):
        _chart(sizes).savefig(path, metadata={"Date": None})


def _chart(sizes: Sequence[Figures]) -> Figure:
    main = main_size(sizes)
    keys = [key for key in ROWS if key in main.comparisons]
    chart = Figure(figsize=(9.5, 1.3 + 0.33 * len(keys)), layout="constrained")
    axes, styles, everything = chart.subplots(), cycle(_OTHER_SIZES), [1.0]
    for figures in sizes:
        ratios = {
            place: figures.comparisons[key].ratio
            for place, key in enumerate(keys)
            if key in figures.comparisons
        }
        marker, color, area, layer = ("o", "#1f5fa8", 70, 3) if figures is main else (*next(styles), 26, 4)
        label = f"{figures.size:,} passages"
        axes.scatter(
            list(ratios.values()), list(ratios), area, color, marker=marker, label=label, zorder=layer
        )
        everything += ratios.values()
    bars = {place: ROWS[key].bars[MAIN] for place, key in enumerate(keys) if MAIN in ROWS[key].bars}
    axes.scatter(
        list(bars.values()), list(bars), 260, "black", marker="|", label=f"Bar at {MAIN:,}", zorder=2
    )
    axes.axvline(1, color="#888888", linewidth=1)

    axes.set_xscale("log")
    ticks = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128)
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.set_xlim(min(everything) / 1.2, max(*everything, *bars.values()) * 1.2)
    axes.set_xlabel(f"The peer's CPU time over that of {OURS}: further right is better")
    axes.set_yticks(range(len(keys)), [_label(key) for key in keys])
    axes.set_ylim(len(keys) - 0.5, -0.5)
    values = axes.secondary_yaxis("right")
    found = [main.comparisons[key] for key in keys]
    values.set_yticks(range(len(keys)), [f"{each.ratio:.1f}x {each.peer}" for each in found], color="#1f5fa8")
    axes.minorticks_off()
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    for each in (axes, values):
        each.tick_params(length=0)
        each.spines[:].set_visible(False)
    chart.legend(loc="outside upper center", ncols=len(sizes) + 1, frameon=False)
    return chart


def _label(key: str) -> str:
    return ("One caller: " if key.startswith(ONE_CALLER) else "") + ROWS[key].label.replace("`", "")
