"""A query's result as text for people."""

import json
from collections.abc import Iterator

from bm25_service.cli.output.columns import shortened, table
from bm25_service.cli.output.terminal import counted, printable
from bm25_service.client.types import Contribution, Explanation, FacetCount, Hit, Result

_INDENT = "    "


def render(result: Result, width: int) -> str:
    weights = {term["term"]: term["weight"] for term in result["terms"]}
    hits = ("\n".join(_hit(hit, weights, width - len(_INDENT))) for hit in result["hits"])
    facets = ("\n".join(_facet(key, counts, width)) for key, counts in result.get("facets", {}).items())
    return "\n\n".join([*hits, *facets, "\n".join(_summary(result))])


def render_reasons(explanation: Explanation) -> Iterator[str]:
    for document in explanation["documents"]:
        yield ""
        yield printable(f"{document['id']}, in the whole ranking:")
        for reason in document["reasons"]:
            yield _INDENT + printable(reason["detail"])


def _hit(hit: Hit, weights: dict[str, float], width: int) -> Iterator[str]:
    normalized = "" if hit["normalized_score"] is None else f"  normalized {hit['normalized_score']:.3f}"
    recency = f"  recency {hit['recency']:.4f}" if "recency" in hit else ""
    numbers = f"score {hit['score']:.4f}{normalized}{recency}  length {hit['length']}"
    yield f"{hit['rank']}. {printable(hit['id'])}  {numbers}"
    for excerpt in _excerpts(hit):
        yield _INDENT + shortened(printable(" ".join(excerpt.split())), width)
    if contributions := hit.get("contributions"):
        rows = [_row(contribution, weights[contribution["term"]]) for contribution in contributions]
        for line in table([["term", "tf", "weight", "idf", "tf_weight", "score"], *rows]):
            yield _INDENT + line


def _excerpts(hit: Hit) -> Iterator[str]:
    """A line for each field, from its best passage if it has one, for the metadata, and for the context."""
    passages = {name: found["passage"]["text"] for name, found in hit.get("highlights", {}).items()}
    for name, text in (hit.get("fields", {}) | {"text": hit.get("text", "")} | passages).items():
        if text:
            yield text if name == "text" else f"{name}: {text}"
    if metadata := hit.get("metadata"):
        yield json.dumps(metadata, ensure_ascii=False)
    for side, documents in (("before", hit.get("before", [])), ("after", hit.get("after", []))):
        for document in documents:
            yield f"{side}, {document['id']}: {document['text']}"


def _facet(key: str, counts: list[FacetCount], width: int) -> Iterator[str]:
    rows = [[printable(key), "hits"]]
    for each in counts:
        value = each["value"] if isinstance(each["value"], str) else json.dumps(each["value"])
        rows.append([shortened(printable(" ".join(value.split())), width // 2), f"{each['count']:,}"])
    yield from table(rows)


def _row(contribution: Contribution, weight: float) -> list[str]:
    by_field = ", ".join(f"{field} {tf}" for field, tf in contribution.get("tf_by_field", {}).items() if tf)
    return [
        printable(contribution["term"]),
        printable(by_field) or str(contribution["tf"]),
        f"{weight:g}",
        f"{contribution['idf']:.4f}",
        f"{contribution['tf_weight']:.4f}",
        f"{contribution['score']:.4f}",
    ]


def _summary(result: Result) -> Iterator[str]:
    shown = len(result["hits"])
    hits = f"{shown:,} of {counted(result['total'], 'hit')}" if "total" in result else counted(shown, "hit")
    yield f"{hits} from {counted(result['stats']['documents'], 'document')} in {result['took_ms']:.1f} ms"
    if not result["terms"]:
        yield "The query holds no word to search for."
    elif unknown := [term["term"] for term in result["terms"] if term["df"] == 0]:
        yield printable(f"In no document: {', '.join(unknown)}")
    for term in result["terms"]:
        if "from" in term:
            yield printable(f"Repaired: {term['from']} -> {term['term']}")
        if "synonyms" in term:
            yield printable(f"Scored as one term: {', '.join(term['synonyms'])}")
    if result["dropped"]:
        yield printable(f"Dropped as stop words: {', '.join(result['dropped'])}")
