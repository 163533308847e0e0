"""A query's hits as Dify's records."""

from msgspec import Raw, UnsetType, json

from bm25_service.documents import Json
from bm25_service.search.query.options import BASELINES
from bm25_service.search.results.hits import DescribedHit
from bm25_service.search.searcher import Searcher


def retrieve(searcher: Searcher, text: str, filter: Json, top_k: int, score_threshold: float) -> list[Json]:
    request: Json = {
        "query": text,
        "filter": filter,
        "top_k": top_k,
        "include": ["text", "fields", "metadata"],
        "facets": None,
    }
    if score_threshold:  # Dify sends 0 when its threshold is off, and the corpus's own cut-off then holds
        request["min_normalized_score"] = score_threshold
    if searcher.defaults.get("formula") in BASELINES:  # they have no score from 0 to 1
        request["formula"] = "bm25"
    return [
        {
            "content": _content(hit),
            "score": hit.normalized_score,
            "title": _title(hit),
            "metadata": hit.metadata,
        }
        for hit in searcher.search(request)["hits"]
    ]


def _content(hit: DescribedHit) -> str:
    """The hit's text, within its context if the corpus's defaults ask for that."""
    return "\n\n".join(str(each.text) for each in (*(hit.before or ()), hit, *(hit.after or ())))


def _title(hit: DescribedHit) -> str:
    """Dify needs one for each record, and shows it as the citation."""
    fields = _decoded(hit.fields)
    metadata = _decoded(hit.metadata)
    titles = (fields.get("title"), metadata.get("title"), metadata.get("source"))
    return next((title for title in titles if title and isinstance(title, str)), hit.id)


def _decoded(stored: Raw | UnsetType) -> Json:
    return json.decode(stored, type=Json) if isinstance(stored, Raw) else {}
