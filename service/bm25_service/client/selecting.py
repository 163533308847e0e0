"""What the adapters share: the hits that a framework's filter accepts, and long lists of ids."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, cast

from .batches import BATCH_DOCUMENTS
from .client import Client
from .errors import InvalidRequestError
from .narrowing import Narrowing, all_of
from .types import Hit, QueryOptions


def accepted_hits(
    client: Client,
    corpus: str,
    text: str,
    options: QueryOptions,
    narrowing: Narrowing,
    accepts: Callable[[Hit], bool],
) -> list[Hit]:
    """The hits that the query would have if the corpus's documents were filtered by `accepts`.

    One request is enough unless `accepts` rejects a hit. The query is then repeated for more hits, from
    the top, so that the result always comes from one snapshot. The depth goes up in powers of ten, which
    takes few requests and ends exactly at the service's default limit of 10,000.
    """
    refuse_facets(options)
    options = options | {"include": ["text", "metadata"]}
    if narrowed := all_of([narrowing, Narrowing(options.get("filter") or {})]).filter:
        options["filter"] = narrowed
    result = client.query(corpus, text, **options)
    if result["params"]["statistics"] == "filter" and not narrowing.is_tight:
        raise ValueError(
            "With statistics='filter', the scores would count documents that these filters reject. "
            "Give the condition as the service's own `filter` instead."
        )
    offset = options.pop("offset", None) or 0
    depth = wanted = offset + result["params"]["top_k"]
    if offset:  # the hits to skip must be accepted ones too
        options["top_k"] = depth
        result = client.query(corpus, text, **options)
    while True:
        accepted = list(islice(filter(accepts, result["hits"]), wanted))
        if result["params"]["group_by"] and len(accepted) < len(result["hits"]):
            raise ValueError(
                "With group_by, a hit that these filters reject would take its group's place. "
                "Give the condition as the service's own `filter` instead."
            )
        if len(accepted) == wanted or len(result["hits"]) < depth:
            return [with_context(hit, accepts) for hit in accepted[offset:]]
        depth = 10 ** len(str(depth))
        options["top_k"] = depth
        try:
            result = client.query(corpus, text, **options)
        except InvalidRequestError as error:
            raise ValueError(
                f"The filters accept only {len(accepted)} of the first {len(result['hits'])} hits, and the "
                "service gives no more. Give the condition as the service's own `filter` instead."
            ) from error


def refuse_facets(options: Mapping[str, Any]) -> None:
    if options.get("facets"):
        raise ValueError("A retriever returns only documents. For facets, call `Client.query`.")


def with_context(hit: Hit, accepts: Callable[[Hit], bool] = lambda _: True) -> Hit:
    """Join a hit's text with that of its context, since a framework passes only the text on to a prompt."""
    before = filter(accepts, cast(list[Hit], hit.get("before", [])))
    after = filter(accepts, cast(list[Hit], hit.get("after", [])))
    return hit | {"text": "\n\n".join(each["text"] for each in (*before, hit, *after))}


def id_batches(ids: Iterable[str]) -> Iterator[list[str]]:
    """The distinct ids that a document could have, in lists that each fit one request.

    A framework finds nothing under `""` or `7`, where the service refuses the one and reads `"7"`.
    """
    if isinstance(ids, str):  # it would be taken letter by letter
        raise TypeError("Give a list of ids, not a single one.")
    possible = iter(dict.fromkeys(id for id in ids if isinstance(id, str) and id))
    while batch := list(islice(possible, BATCH_DOCUMENTS)):
        yield batch
