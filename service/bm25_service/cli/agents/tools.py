"""What an agent can do. A method's signature and docstring are all that the model is told of it."""

from typing import Annotated, Any

from pydantic import Field

from bm25_service.cli.agents.answers import MAX_NEIGHBOURS, Json, brief_corpus, brief_page, brief_result
from bm25_service.client import AsyncClient
from bm25_service.client.types import QueryOptions

_MAX_CORPORA = 100
_MAX_DOCUMENTS = 20

_Corpus = Annotated[str, Field(pattern="^[A-Za-z0-9]", description="A name from list_corpora.")]
_Filter = Annotated[
    dict[str, Any] | None,
    Field(
        description='Conditions on metadata, as in MongoDB: {"source": "a.md", "year": {"$gte": 2020}}. Also '
        "$in, $ne, $exists, $contains, $starts_with, $or and $not."
    ),
]


class Tools:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    async def list_corpora(
        self, prefix: Annotated[str, Field(description="List only the names that start with this.")] = ""
    ) -> Json:
        """List the corpora (collections of documents) that can be searched, with their sizes."""
        corpora = [
            corpus for corpus in await self._client.list_corpora() if corpus["name"].startswith(prefix)
        ]
        return {"corpora": [brief_corpus(corpus) for corpus in corpora[:_MAX_CORPORA]], "total": len(corpora)}

    async def search(
        self,
        corpus: _Corpus,
        query: Annotated[str, Field(description="Words that the passage would hold. It has no syntax.")],
        top_k: Annotated[int, Field(ge=1, le=_MAX_DOCUMENTS, description="How many hits.")] = 5,
        offset: Annotated[int, Field(ge=0, description="How many hits to skip.")] = 0,
        filter: _Filter = None,
        phrases: Annotated[list[str] | None, Field(description="Wordings that a hit must hold.")] = None,
        exclude: Annotated[list[str] | None, Field(description="Wordings that a hit must not hold.")] = None,
        group_by: Annotated[
            str | None, Field(description="A metadata key, such as source, to get one hit for each value.")
        ] = None,
        context: Annotated[
            int | None,
            Field(ge=0, le=MAX_NEIGHBOURS, description="How many passages to add on each side of a hit."),
        ] = None,
    ) -> Json:
        """Find passages by keywords (BM25), best first.

        It matches words and not meaning, so it is good at names, codes and technical terms. If a search finds
        little, try other words: `unknown_terms` are those that no document holds, and `replaced_words` were
        taken for typos. `score` is from 0 to 1, and a good match often has under 0.5. A hit with `start`
        shows only part of its text, and fetch has it all.
        """
        options = QueryOptions(top_k=top_k, offset=offset, filter=filter, phrases=phrases, exclude=exclude)
        options["include"] = ["text", "fields", "metadata", "highlights"]
        options["facets"] = None
        # None switches a corpus's default off, which is not wanted for the next two.
        if group_by:
            options["group_by"] = group_by
        if context is not None:
            options["context"] = {"before": context, "after": context}
        result = await self._client.query(corpus, query, **options)
        return brief_result(result)

    async def fetch(
        self,
        corpus: _Corpus,
        ids: Annotated[list[str] | None, Field(max_length=_MAX_DOCUMENTS, description="From search.")] = None,
        filter: _Filter = None,
        start: Annotated[int, Field(ge=0, description="The character at which to start each text.")] = 0,
        cursor: Annotated[str | None, Field(description="From the last answer, for more documents.")] = None,
    ) -> Json:
        """Read documents by id, or those that pass a filter, in the order in which they were stored.

        A long text comes in parts. To read on, fetch that document with its `next_start` as `start`.
        """
        page = await self._client.fetch(corpus, ids=ids, filter=filter, limit=_MAX_DOCUMENTS, cursor=cursor)
        return brief_page(page, ids or [], start)
