"""The MCP server, through the official SDK's client."""

import json
import sys

import mcp
import pytest

from bm25_service.cli.agents.server import build_server
from bm25_service.client import AsyncClient
from tests.support.api import ids
from tests.support.server import clean_environment, free_port

pytestmark = pytest.mark.asyncio

BOOK = "Nothing to see here. " * 2000 + "The needle is in the hay. " + "Nor here. " * 2000


@pytest.fixture
def corpus(api, name):
    corpus = api.create(name, fields=["title"])
    metadata = {"year": 2024, "_own": 1, "vector": [0.5] * 500}
    corpus.add(
        {"id": "a", "text": "Reset a password.", "fields": {"title": "Accounts"}, "metadata": metadata},
        {"id": "b", "text": "Reset the router."},
        {"id": "book", "text": BOOK},
    )
    return corpus


@pytest.fixture
def call(client, corpus):
    """Call a tool on the corpus, and give its answer, or the text of its error."""

    async def call(tool, client=client, **arguments):
        async with mcp.Client(build_server(AsyncClient.sharing(client))) as session:
            result = await session.call_tool(tool, {"corpus": corpus.name} | arguments)
        [content] = result.content
        return content.text if result.is_error else json.loads(content.text)

    return call


async def test_the_command_serves_three_read_only_tools(server, corpus):
    arguments = ["-m", "bm25_service.cli", "mcp", "--url", server.url]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=clean_environment())
    async with mcp.Client(command) as session:
        tools = (await session.list_tools()).tools
        listed = await session.call_tool("list_corpora", {"prefix": corpus.name})
    assert [tool.name for tool in tools] == ["list_corpora", "search", "fetch"]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert json.loads(listed.content[0].text) == {
        "corpora": [{"name": corpus.name, "documents": 3}],
        "total": 1,
    }


async def test_a_search_answers_with_only_what_a_model_needs(call, corpus):
    [hit] = corpus.query("password zx9")["hits"]
    brief = {"id": "a", "fields": {"title": "Accounts"}, "metadata": {"year": 2024}, "text": hit["text"]}
    assert await call("search", query="password zx9") == {
        "hits": [brief | {"score": round(hit["normalized_score"], 3)}],
        "unknown_terms": ["zx9"],
    }


@pytest.mark.parametrize(
    "option", [{"filter": {"year": None}}, {"phrases": ["the router"]}, {"exclude": ["password"]}]
)
async def test_a_search_can_be_narrowed(call, option):
    assert ids((await call("search", query="reset", **option))["hits"]) == ["b"]


async def test_the_model_is_told_of_a_repaired_typo(call, corpus):
    corpus.change(defaults={"typos": True})
    answer = await call("search", query="pasword")
    assert (ids(answer["hits"]), answer["replaced_words"]) == (["a"], [{"from": "pasword", "to": "password"}])


async def test_a_long_text_is_shown_around_its_match_and_can_be_read_whole(call):
    [hit] = (await call("search", query="needle"))["hits"]
    assert "The needle is in the hay." in hit["text"]
    assert hit["text"] == BOOK[hit["start"] : hit["start"] + 2000]
    parts, start = [], 0
    while start is not None:
        [document] = (await call("fetch", ids=["book"], start=start))["documents"]
        parts.append(document["text"])
        start = document.get("next_start")
    assert ("".join(parts), max(map(len, parts))) == (BOOK, 16_000)


async def test_hits_can_be_grouped_and_bring_each_neighbour_once(call, corpus):
    texts = ["one", "fox fox", "three", "fox four", "five " * 999]
    corpus.add(
        *({"id": n, "text": text, "metadata": {"source": "s", "position": n}} for n, text in enumerate(texts))
    )
    first, second = (await call("search", query="fox", context=2))["hits"]
    assert (first["before"], first["after"]) == ([{"id": "0", "text": "one"}], [{"id": "2", "text": "three"}])
    assert ("before" in second, second["after"][0]["next_start"]) == (False, 2000)
    assert ids((await call("search", query="fox", group_by="source"))["hits"]) == ["1"]
    corpus.change(defaults={"group_by": "source"})
    assert ids((await call("search", query="fox"))["hits"]) == ["1"]


async def test_fetch_pages_through_a_filter_and_names_missing_ids(call, corpus):
    corpus.add(*({"id": number, "text": "word " * 999, "metadata": {"n": 1}} for number in range(21)))
    first = await call("fetch", filter={"n": 1})
    second = await call("fetch", filter={"n": 1}, cursor=first["cursor"])
    assert ids(first["documents"] + second["documents"]) == [str(number) for number in range(21)]
    assert len(json.dumps(first)) < 20_000
    assert await call("fetch", ids=["b", "z"]) == {
        "documents": [{"id": "b", "text": "Reset the router."}],
        "missing_ids": ["z"],
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"corpus": "absent"}, "'absent'"),
        ({"filter": {"year": {"$near": 1}}}, "Unknown operator '$near'"),
        ({"filters": {"year": 1}}, "no argument 'filters'"),
        ({"top_k": 1000}, "less than or equal to 20"),
    ],
)
async def test_a_wrong_call_tells_the_model_why(call, arguments, cause):
    assert cause in await call("search", query="reset", **arguments)


async def test_a_service_that_is_down_is_a_tools_error(call):
    away = AsyncClient(f"http://127.0.0.1:{free_port()}", retries=0).sync
    assert "cannot reach" in await call("search", away, query="reset")
