"""The service's answers, cut down to what a model needs.

Every character costs context. A passage that `ingest` made should come whole, but a book stored as one
document must not. So a hit shows up to 2,000 characters, which is about 500 tokens of English, and the texts
of one answer share 16,000. Explanations, statistics and settings are left out.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from bm25_service.client.types import CorpusSummary, Document, Hit, Page, Result

Json = dict[str, Any]

MAX_NEIGHBOURS = 2  # on each side of a hit
_ANSWER_CHARACTERS = 16_000
_HIT_CHARACTERS = 2000
_LABEL_CHARACTERS = 400  # for a document's further fields, and again for its metadata
_MAX_TERMS = 20


def brief_corpus(corpus: CorpusSummary) -> Json:
    language = corpus["analyzer"].get("language")
    return {"name": corpus["name"], "documents": corpus["documents"], **_filled(language=language)}


def brief_result(result: Result) -> Json:
    shown = {hit["id"] for hit in result["hits"]}
    contexts = [_new_neighbours(hit, shown) for hit in result["hits"]]
    size = min(_HIT_CHARACTERS, _share(len(shown)))
    unknown = [term["term"] for term in result["terms"] if not term["df"]]
    repairs = [{"from": typed, "to": term["term"]} for term in result["terms"] if (typed := term.get("from"))]
    hits = [
        _brief_hit(hit, size) | _brief_context(before, after, size)
        for hit, (before, after) in zip(result["hits"], contexts, strict=True)
    ]
    return {"hits": hits, **_filled(unknown_terms=unknown[:_MAX_TERMS], replaced_words=repairs[:_MAX_TERMS])}


def brief_page(page: Page, ids: Sequence[str], start: int) -> Json:
    size = _share(len(page["documents"]))
    documents = [_brief_document(document, start, size) for document in page["documents"]]
    found = {document["id"] for document in documents}
    missing = [id for id in ids if id not in found]
    return {"documents": documents, **_filled(missing_ids=missing, cursor=page["cursor"])}


def shortened(text: str, size: int) -> str:
    return text if len(text) <= size else text[:size] + "…"


def _share(count: int) -> int:
    return _ANSWER_CHARACTERS // max(count, 1)


def _brief_hit(hit: Hit, size: int) -> Json:
    """A text that is too long is shown around its best passage."""
    start = 0
    if highlight := hit["highlights"].get("text"):
        middle = (highlight["passage"]["start"] + highlight["passage"]["end"]) // 2
        start = max(0, min(middle - size // 2, len(hit["text"]) - size))
    score = hit["score"] if hit["normalized_score"] is None else hit["normalized_score"]
    return {"id": hit["id"], "score": round(score, 3)} | _brief_document(hit, start, size)


def _new_neighbours(hit: Hit, shown: set[str]) -> tuple[list[Document], list[Document]]:
    """The nearest documents before and after a hit that are not in `shown`, to which they are then added."""
    before = [each for each in hit.get("before", [])[-MAX_NEIGHBOURS:] if each["id"] not in shown]
    after = [each for each in hit.get("after", [])[:MAX_NEIGHBOURS] if each["id"] not in shown]
    shown.update(each["id"] for each in before + after)
    return before, after


def _brief_context(before: list[Document], after: list[Document], size: int) -> Json:
    """Of a neighbour that is too long, the end that adjoins the hit is shown."""
    return _filled(
        before=[_excerpt(each, max(0, len(each["text"]) - size), size) for each in before],
        after=[_excerpt(each, 0, size) for each in after],
    )


def _brief_document(document: Mapping[str, Any], start: int, size: int) -> Json:
    labels = _filled(fields=_labels(document.get("fields", {})), metadata=_labels(document["metadata"]))
    return {"id": document["id"], **labels} | _excerpt(document, start, size)


def _excerpt(document: Mapping[str, Any], start: int, size: int) -> Json:
    text = document["text"]
    end = start + size
    brief = {"id": document["id"], "text": text[start:end]}
    if start or end < len(text):
        brief |= {"start": start, "characters": len(text)}
    if end < len(text):
        brief["next_start"] = end
    return brief


def _labels(values: Mapping[str, Any]) -> Json:
    """The entries that fit, shortest first. A key that starts with `_` is a program's own bookkeeping."""
    public = {
        key: shortened(value, _LABEL_CHARACTERS // 2) if isinstance(value, str) else value
        for key, value in values.items()
        if not key.startswith("_")
    }
    sizes = {key: len(key) + len(json.dumps(value, ensure_ascii=False)) for key, value in public.items()}
    room = _LABEL_CHARACTERS
    for key in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[key]
        if room < 0:
            del public[key]
    return public


def _filled(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}
