"""Create, read, change and delete corpora."""

from flask import Blueprint

from bm25_service.api.context import catalog
from bm25_service.api.operations import Operation
from bm25_service.api.schemas.answers import CorpusListSchema, CorpusSchema
from bm25_service.api.schemas.corpora import CorpusChangeSchema, NewCorpusSchema, SwapRequestSchema
from bm25_service.corpora.waiting import then
from bm25_service.documents import Json

blueprint = Blueprint("corpora", __name__, url_prefix="/v1/corpora")


@blueprint.post("")
@Operation(
    NewCorpusSchema, CorpusSchema, 201, {"name": "help", "fields": ["title"]}, problems=[409], kind="write"
)
def create_corpus(body: Json) -> Json:
    """Create a corpus."""
    return catalog().create(body["name"], body)


@blueprint.get("")
@Operation(gives=CorpusListSchema)
def list_corpora() -> Json:
    """List the corpora, by name."""
    return {"corpora": catalog().summaries()}


@blueprint.get("/<name>")
@Operation(gives=CorpusSchema)
def get_corpus(name: str) -> Json:
    """Read a corpus's settings and statistics."""
    return catalog().describe(name)


@blueprint.patch("/<name>")
@Operation(CorpusChangeSchema, CorpusSchema, example={"defaults": {"k1": 0.9, "b": 0.4}}, kind="write")
def change_corpus(name: str, body: Json) -> Json:
    """Change a corpus's settings.

    A new analyzer or list of fields reindexes the stored text. The answer comes when that is done; until
    then, queries go on under the old settings.
    """
    return then(lambda: catalog().change(name, body), lambda _: catalog().describe(name))


@blueprint.post("/<name>/purge")
@Operation(gives=CorpusSchema, kind="purge")
def purge_corpus(name: str) -> Json:
    """Erase what is left of a corpus's deleted and replaced documents.

    The answer comes once none of it is in this node's data folder. Other replicas start the same by
    themselves. Queries and writes go on meanwhile, and no result changes.
    """
    return then(lambda: catalog().purge(name), lambda _: catalog().describe(name))


@blueprint.post("/<name>/swap")
@Operation(SwapRequestSchema, CorpusSchema, example={"with": "help-next"}, kind="write")
def swap_corpora(name: str, body: Json) -> Json:
    """Exchange the names of two corpora in one step.

    Both are indexed first, and no query fails or sees a mixture. The answer is the corpus that has this name
    afterwards. To repeat the request swaps them back, so do not retry it blindly. To run the example,
    first create `help-next` as well.
    """
    return catalog().swap(name, body["other"])


@blueprint.delete("/<name>")
@Operation(status=204, kind="write")
def delete_corpus(name: str) -> None:
    """Delete a corpus and its documents."""
    catalog().drop(name)
