"""`Client` for asyncio. Each method is `Client`'s own, run in a thread, so the two cannot drift apart."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .client import DEFAULT_URL, PAGE_SIZE, Client
from .transport import LOCAL_KEY, LocalKey

P = ParamSpec("P")
T = TypeVar("T")


def _awaitable(
    method: Callable[Concatenate[Client, P], T],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.run(method, self.sync, *args, **kwargs)

    return call


def _iterable(
    method: Callable[Concatenate[Client, P], Iterator[T]], at_once: int
) -> Callable[Concatenate["AsyncClient", P], AsyncIterator[T]]:
    """Takes `at_once` items on each trip to a thread, since a trip costs more than an item at hand."""

    @wraps(method)
    async def iterate(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        items = method(self.sync, *args, **kwargs)
        while taken := await self.run(lambda: list(islice(items, at_once))):
            for item in taken:
                yield item

    return iterate


class AsyncClient:
    """Has the arguments, methods and errors of `Client`, and never blocks the event loop.

    A cancelled call returns at once. Its request in flight is finished, but no retry or batch follows it.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        api_key: str | LocalKey | None = LOCAL_KEY,
        timeout: float | None = 300,
        retries: int = 3,
    ) -> None:
        self.sync = Client(url, api_key, timeout, retries)

    @classmethod
    def sharing(cls, client: Client) -> Self:
        """An async client on the connections of `client`. Its `sync` is that client."""
        shared = cls.__new__(cls)
        shared.sync = client
        return shared

    async def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Await a function that makes calls through `sync`, as if it were one method of this client."""
        return await self.sync._transport.in_thread(lambda: function(*args, **kwargs))

    async def close(self) -> None:
        self.sync.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    is_ready = _awaitable(Client.is_ready)

    create_corpus = _awaitable(Client.create_corpus)
    get_or_create_corpus = _awaitable(Client.get_or_create_corpus)
    list_corpora = _awaitable(Client.list_corpora)
    get_corpus = _awaitable(Client.get_corpus)
    update_corpus = _awaitable(Client.update_corpus)
    delete_corpus = _awaitable(Client.delete_corpus)
    swap = _awaitable(Client.swap)

    create_token = _awaitable(Client.create_token)

    add_documents = _awaitable(Client.add_documents)
    add_in_batches = _iterable(Client.add_in_batches, at_once=1)
    get_document = _awaitable(Client.get_document)
    fetch = _awaitable(Client.fetch)
    iter_documents = _iterable(Client.iter_documents, at_once=PAGE_SIZE)
    delete_documents = _awaitable(Client.delete_documents)
    purge = _awaitable(Client.purge)
    update_metadata = _awaitable(Client.update_metadata)

    query = _awaitable(Client.query)
    explain = _awaitable(Client.explain)
    batch = _awaitable(Client.batch)
    analyze = _awaitable(Client.analyze)
    score = _awaitable(Client.score)

    hybrid = _awaitable(Client.hybrid)
    rerank = _awaitable(Client.rerank)
    document_vectors = _awaitable(Client.document_vectors)
    query_vectors = _awaitable(Client.query_vectors)

    evaluate = _awaitable(Client.evaluate)
    tune = _awaitable(Client.tune)


def sync_client(client: Client | AsyncClient) -> Client:
    """Lets an adapter be given either kind of client."""
    return client.sync if isinstance(client, AsyncClient) else client
