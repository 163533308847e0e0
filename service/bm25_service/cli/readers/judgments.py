"""The judged queries of a BEIR folder: `queries.jsonl`, and a table of grades under `qrels`."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bm25_service.cli.readers.records import Place, ReadError
from bm25_service.cli.readers.rows.json_files import parse_json_lines
from bm25_service.cli.readers.sources import Source
from bm25_service.client.types import Judgment

_COLUMNS = ["query-id", "corpus-id", "score"]
_GRADE = re.compile(r"[+-]?[0-9]{1,9}(\.0+)?")  # data frames write 1 as 1.0


def read_judgments(
    folder: Path, split: str, encoding: str, ignore_identical_ids: bool
) -> dict[str, Judgment]:
    """Returns the judgments by query id. A query without grades is of another split, and is left out."""
    queries = _source(folder / "queries.jsonl")
    qrels = _source(folder / "qrels" / f"{split}.tsv")
    texts = _query_texts(queries.name, queries.lines(encoding))
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for query, document, grade, place in _grades(qrels.name, qrels.lines(encoding)):
        if query not in texts:
            raise ReadError(place, f"{queries.name} has no query {query!r}")
        if grades[query].setdefault(document, grade) != grade:
            raise ReadError(place, f"query {query!r} has another grade for {document!r} above")
    if not grades:
        raise ReadError(qrels.name, "holds no judgments")
    return {
        id: Judgment(query=texts[id], relevant=relevant, ignore=[id] if ignore_identical_ids else [])
        for id, relevant in grades.items()
    }


def _source(path: Path) -> Source:
    for file in (path, path.with_name(f"{path.name}.gz")):
        if file.is_file():
            return Source(str(file), path.suffix[1:], file)
    raise ReadError(str(path), "no such file; a BEIR folder has queries.jsonl and qrels/SPLIT.tsv (--split)")


def _query_texts(file: str, lines: Iterator[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for value, place in parse_json_lines(file, lines):
        match value:
            case {"_id": str() | int() as id, "text": str(text)}:
                if texts.setdefault(str(id), text) != text:
                    raise ReadError(place, f"another query above has the id {id!r}")
            case _:
                raise ReadError(place, 'expected an object with an "_id" and a "text"')
    return texts


def _grades(file: str, lines: Iterator[str]) -> Iterator[tuple[str, str, int, Place]]:
    for number, line in enumerate(lines, start=1):
        place = Place(file, number)
        cells = [cell.strip() for cell in next(csv.reader([line.rstrip()], delimiter="\t"))]
        if not any(cells) or [cell.lower() for cell in cells] == _COLUMNS:
            continue
        if len(cells) != len(_COLUMNS) or not all(cells) or not _GRADE.fullmatch(cells[2]):
            expected = "query-id, corpus-id and a whole score, with tabs between them"
            raise ReadError(place, f"expected {expected}, not {line.rstrip()[:100]!r}")
        yield cells[0], cells[1], int(float(cells[2])), place
