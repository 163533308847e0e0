"""Indexing speed for each byte, by analyzer and script, against plain English.

The code, Russian and Chinese are made from the English, word for word, so all have its spread of frequencies.
"""

import string
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from uuid import uuid4

import msgspec

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, here, print_table
from benchmarks.service import LOAD_BATCH, MIB, Connection, cpu_time
from benchmarks.variations import chinese
from bm25_service.analysis.analyzer import Analyzer
from bm25_service.documents import Json, Row
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from tests.support.server import Server

_PASSAGES = 30_000
_CYRILLIC = str.maketrans(string.ascii_letters, "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ")


def _code(text: str) -> str:
    """Join every eighth word to the next, by turns in camel case, in snake case and with a dot."""
    words = text.split()
    for number, at in enumerate(range(0, len(words) - 1, 8)):
        following = words[at + 1]
        words[at] += (following.capitalize(), f"_{following}", f".{following}")[number % 3]
        words[at + 1] = ""
    return " ".join(filter(None, words))


_KINDS: dict[str, tuple[Callable[[str], str], Json]] = {
    "English": (str, {}),
    "English, stemmed": (str, {"language": "english"}),
    "English, with identifiers": (str, {"identifiers": True}),
    "English, stemmed, with identifiers": (str, {"language": "english", "identifiers": True}),
    "Code": (_code, {}),
    "Code, with identifiers": (_code, {"identifiers": True}),
    "Russian": (lambda text: text.translate(_CYRILLIC), {}),
    "Russian, stemmed": (lambda text: text.translate(_CYRILLIC), {"language": "russian"}),
    "Chinese": (chinese, {}),
}


def run(inputs: Inputs) -> None:
    passages = list(islice(inputs.passages(), _PASSAGES))
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, Server(Path(folder)) as server:
        sizes, runs = {}, {}
        for name, (rewrite, analyzer) in _KINDS.items():
            documents = [{**passage, "text": rewrite(passage["text"])} for passage in passages]
            rows = [
                Row(0, 0, "", each["text"], "{}", msgspec.json.encode(each["metadata"]).decode())
                for each in documents
            ]
            lines = [msgspec.json.encode(each) + b"\n" for each in documents]
            sizes[name] = sum(len(each["text"].encode()) for each in documents) / MIB
            runs[f"{name} engine"] = here(partial(_build, rows, Layout(analyzer=Analyzer(**analyzer))))
            runs[f"{name} HTTP"] = partial(_load, server, analyzer, lines), partial(cpu_time, server)
        seconds = cpu_seconds(runs)

    def cell(name: str, way: str) -> str:
        speed, english = (sizes[each] / seconds[f"{each} {way}"] for each in (name, "English"))
        return f"{speed:.1f} MiB/s, {speed / english:.2f}x"

    print_table(
        ("Text", "Load over HTTP", "Indexing alone"),
        *((name, cell(name, "HTTP"), cell(name, "engine")) for name in _KINDS),
    )


def _build(rows: list[Row], layout: Layout) -> None:
    for start in range(0, len(rows), LOAD_BATCH):
        build_segment(rows[start : start + LOAD_BATCH], layout)


def _load(server: Server, analyzer: Json, lines: list[bytes]) -> None:
    connection, name = Connection(server), uuid4().hex
    connection.post("", {"name": name, "analyzer": analyzer})
    connection.load(name, lines)
    connection.send(f"/{name}", b"", method="DELETE")  # or its merges would count against the next run
