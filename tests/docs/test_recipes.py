"""The recipes work as they are written, with a real key, nginx, Node and MCP client."""

import json
import os
import subprocess
import sys
from pathlib import Path

import mcp
import playwright
import pytest

from tests.docs.pages import blocks, check_examples, read_for
from tests.support.api import ROOT
from tests.support.nginx import nginx_with
from tests.support.server import Server

# Playwright brings a Node that runs TypeScript. Debian's is too old for that.
_NODE_FOLDER = Path(playwright.__file__).parent / "driver"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def server(home):
    with Server(home / ".local/share/bm25-service", workers=1, no_auth=False) as running:
        yield running


def make_certificate(folder):
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    certificate = "-x509 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out certificate.pem"
    subprocess.run(f"openssl req {key} {certificate}".split(), cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"


def test_the_pages_on_keys_and_tokens_give_what_they_show(server, home):
    check_examples(read_for(server, "docs/access.md") + read_for(server, "docs/tenants.md"), server, home)


@pytest.mark.asyncio
async def test_the_recipes_work_from_the_top_down(server, home):
    page = read_for(server, "docs/recipes.md")
    (home / "examples").symlink_to(ROOT / "examples")
    [program] = blocks(page, "ts")
    (home / "search.mts").write_text(program)
    variables = {
        "CURL_CA_BUNDLE": str(make_certificate(home)),
        "PATH": f"{_NODE_FOLDER}:{os.environ['PATH']}",
    }
    [proxy] = blocks(page, "nginx")
    with nginx_with(proxy.replace("listen 443", "listen 8080").replace("/etc/ssl/search", str(home))) as url:
        page = page.replace("https://search.example.com", url.replace("http:", "https:"))
        check_examples(page, server, home, **variables)

    [host_file] = blocks(page, "json")
    host_file = host_file.replace("/path/to/.venv", sys.prefix).replace("/path/to", str(home))
    async with mcp.Client(mcp.StdioServerParameters(**json.loads(host_file)["mcpServers"]["bm25"])) as agent:
        found = await agent.call_tool("search", {"corpus": "wiki", "query": "refund"})
        refused = await agent.call_tool("search", {"corpus": "tickets", "query": "invoice"})
    assert [hit["id"] for hit in json.loads(found.content[0].text)["hits"]] == ["wiki/refunds.md"]
    assert refused.is_error
