import asyncio
import copy
import inspect
import pickle
import threading

import pytest

from bm25_service.client import AsyncClient, Client, NotFoundError
from tests.support.api import ids

pytestmark = pytest.mark.asyncio


async def test_it_has_every_method_of_the_sync_client():
    assert inspect.signature(AsyncClient) == inspect.signature(Client)
    for name, method in vars(Client).items():
        if not name.startswith("_") and name != "close":
            twin = getattr(AsyncClient, name)
            assert twin.__wrapped__ is method
            assert inspect.isasyncgenfunction(twin) == inspect.isgeneratorfunction(method)


async def test_it_writes_searches_iterates_and_raises(server, client, name):
    documents = [{"id": str(number), "text": f"fox {number}"} for number in range(1002)]
    async with AsyncClient(server.url) as async_client:
        with pytest.raises(NotFoundError):
            await async_client.query(name, "fox")
        await async_client.create_corpus(name)
        batches = async_client.add_in_batches(name, documents, max_documents=1000)
        assert [written["added"] async for written in batches] == [1000, 2]
        assert ids([each async for each in async_client.iter_documents(name)]) == ids(documents)
        assert (await async_client.query(name, "7"))["hits"] == client.query(name, "7")["hits"]


async def test_many_calls_are_under_way_at_once(client, corpus):
    everyone = threading.Barrier(40)  # more than asyncio's own pool ever has

    def documents():
        everyone.wait(timeout=60)
        yield "text"

    async_client = AsyncClient.sharing(client)
    await asyncio.gather(*(async_client.add_documents(corpus.name, documents()) for _ in range(40)))
    assert corpus.info()["documents"] == 40


async def test_a_cancelled_call_sends_nothing_further(client, corpus):
    begun, cancelled, ended = threading.Event(), threading.Event(), threading.Event()

    def write_twice():
        client.add_documents(corpus.name, ["first"])
        begun.set()
        cancelled.wait(60)
        try:
            client.add_documents(corpus.name, ["second"])
        finally:
            ended.set()

    task = asyncio.create_task(AsyncClient.sharing(client).run(write_twice))
    await asyncio.to_thread(begun.wait, 60)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    cancelled.set()
    assert ended.wait(60)
    assert corpus.info()["documents"] == 1


async def test_a_client_that_has_been_used_can_be_copied_and_pickled(server):
    async with AsyncClient(server.url) as client:
        assert await client.is_ready()
        for twin in (copy.deepcopy(client), pickle.loads(pickle.dumps(client))):
            assert await twin.is_ready()
