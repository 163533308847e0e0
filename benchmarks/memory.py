"""Load, merge and query under a memory limit of 512 MiB, with default settings.

It needs the right to make a memory cgroup below its own, which root has with cgroup version 1. With
version 2, the memory controller must be enabled for the children of its group.
"""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.measuring import print_table
from benchmarks.service import MIB, Connection, memory, sampling, wait_until_merged
from bm25_service.resources import control_groups
from tests.support.server import Server, wait_until

_LIMIT = 512 * MIB
_QUERIES = 200


def run(inputs: Inputs) -> None:
    with Server(inputs.work / "compiling", workers=1):
        pass  # The kernels are compiled outside the limit, as they are when the image is built.
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, _limited_group() as group:
        server = Server(Path(folder), workers=1)
        del server.environment["BM25_WORKERS"]
        server.command = ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', str(group), *server.command]
        with server:
            rows = [(name, f"{value:,}") for name, value in _measure(server, inputs).items()]
        print_table(("Under 512 MiB", ""), *rows, ("Processes killed", _kills(group)))


def _measure(server: Server, inputs: Inputs) -> dict[str, int]:
    connection = Connection(server)
    connection.post("", {"name": "c"})
    with sampling(lambda: memory(server, "Pss_Anon"), 0.1) as samples:
        connection.load("c", inputs.lines())
        wait_until_merged(server)
        connection = Connection(server)  # The first may have been idle for too long.
        for query in inputs.queries()[:_QUERIES]:
            answer = connection.post("/c/query", {"query": query})
    with sampling(lambda: memory(server, "Pss_Anon"), 0.02) as later_samples:
        for megabytes in (25, 2):
            outcome = _add_distinct_words(connection, megabytes * 1_000_000)
            print(f"A document of {megabytes} MB whose words all differ: {outcome}\n")
    return {
        "Workers": len(server.workers()),
        "Passages that queries see": answer["stats"]["documents"],
        "Segment files": len(list(server.data_dir.rglob("*.segment"))),
        "Private memory at the start, MiB": round(samples[0]),
        "Peak private memory, MiB": round(max(samples)),
        "The same with those documents, MiB": round(max(later_samples)),
    }


def _add_distinct_words(connection: Connection, size: int) -> str:
    text = " ".join(f"{number:06x}" for number in range(size // 7))
    try:
        connection.post("/c/documents", {"documents": [text]})
    except RuntimeError as error:
        return str(error)
    return "indexed"


@contextmanager
def _limited_group() -> Iterator[Path]:
    group = next(control_groups("memory")) / f"bm25-benchmark-{os.getpid()}"
    group.mkdir()
    try:
        _existing(group, "memory.max", "memory.limit_in_bytes").write_text(str(_LIMIT))
        yield group
    finally:
        wait_until(lambda: not (group / "cgroup.procs").read_text())
        group.rmdir()


def _kills(group: Path) -> int:
    events = _existing(group, "memory.events", "memory.oom_control").read_text()
    return int(re.findall(r"oom_kill (\d+)", events)[0])


def _existing(group: Path, *names: str) -> Path:
    """The two versions of cgroups name their files differently."""
    return next(group / name for name in names if (group / name).exists())
