"""What a token costs the server, against the same query made with a key."""

import secrets
from tempfile import TemporaryDirectory

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, print_table
from benchmarks.service import Connection, posting, wait_until_merged
from benchmarks.variations import MEDIAN_YEAR
from bm25_service.client import Client
from bm25_service.documents import Json
from tests.support.server import Server

CORPUS = "passages"
FILTERS: dict[str, Json | None] = {
    "No filter": None,
    "A filter that keeps 1%": {"tenant": "t7"},
    "A filter that keeps 50%": {"year": {"$gte": MEDIAN_YEAR}},
}
ROUNDS = 15  # more than usual, since the difference is a few percent at most


def run(inputs: Inputs) -> None:
    key = secrets.token_urlsafe(32)
    path = f"/v1/corpora/{CORPUS}/query"
    queries = [{"query": text} for text in inputs.queries()]
    rows = []
    with (
        TemporaryDirectory(dir=inputs.work) as folder,
        Server(folder, workers=1, api_key=key) as server,
        Client(server.url, key) as client,
    ):
        client.create_corpus(CORPUS)
        Connection(server, key=key).load(CORPUS, inputs.lines())
        wait_until_merged(server)
        for name, filter in FILTERS.items():
            token = client.create_token(["pass*"], filter=filter, expires_in=86_400)["token"]
            # With these options a key gets the very answers that the token does.
            options = {"filter": filter, "statistics": "filter"} if filter else {}
            runs = {
                "key": posting(server, path, [query | options for query in queries], key),
                "token": posting(server, path, queries, token),
            }
            with_key, with_token = (each / len(queries) for each in cpu_seconds(runs, ROUNDS).values())
            costs = (f"{1e6 * seconds:,.0f} us" for seconds in (with_key, with_token))
            rows.append((name, *costs, f"{with_token / with_key - 1:+.1%}"))
    print_table(("Token", "Server CPU with a key", "With the token", "Added"), *rows)
