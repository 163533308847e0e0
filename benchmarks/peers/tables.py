"""The tables in the docs."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.measuring import table
from benchmarks.peers.figures import ONE_CALLER, OURS, ROWS, Figures, duration, main_size

_START, _END = "<!-- peers: start -->\n", "<!-- peers: end -->\n"


def write_tables(sizes: Sequence[Figures], page: Path) -> None:
    """Between the page's markers, or at its end if it has none."""
    main = main_size(sizes)
    one_caller = [key for key in ROWS if key.startswith(ONE_CALLER)]
    others = [key for key in ROWS if key not in one_caller]
    tables = "\n".join(
        [
            _comparisons(sizes, main, "CPU time", others),
            _comparisons(sizes, main, "One caller: server CPU", one_caller),
            _observations(main),
        ]
    )
    print(f"\n{tables}")
    before, _, rest = page.read_text(encoding="utf-8").partition(_START)
    page.write_text(f"{before}{_START}\n{tables}\n{_END}{rest.partition(_END)[2]}", encoding="utf-8")


def _comparisons(sizes: Sequence[Figures], main: Figures, title: str, keys: Sequence[str]) -> str:
    header = (f"{title} at {main.size:,} passages", OURS, "Peer", "Same hits")
    rows = [(*header, *(f"Ratio at {figures.size:,} (bar)" for figures in sizes))]
    for key in keys:
        if found := main.comparisons.get(key):
            rows.append(
                (
                    ROWS[key].label,
                    duration(found.ours),
                    f"{found.peer} {duration(found.theirs)}",
                    "" if found.agreement is None else f"{found.agreement:.1%}",
                    *(_ratio(figures, key, found.peer) for figures in sizes),
                )
            )
    return table(*rows)


def _ratio(figures: Figures, key: str, usual_peer: str) -> str:
    """Bold where it misses its bar. The fastest peer is named where it is another."""
    if not (found := figures.comparisons.get(key)):
        return ""
    cell = f"{found.ratio:.2f}x"
    if bar := ROWS[key].bars.get(figures.size):
        cell = f"{cell} ({bar:g})" if found.ratio >= bar else f"**{cell}** ({bar:g})"
    return cell if found.peer == usual_peer else f"{cell}, {found.peer}"


def _observations(main: Figures) -> str:
    servers = (OURS, "OpenSearch")
    return table(
        (f"At {main.size:,} passages", *servers),
        *((name, *(values.get(each, "") for each in servers)) for name, values in main.observations.items()),
    )
