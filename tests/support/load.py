"""Mixed load that remembers what was acknowledged, and so knows what the corpus must hold afterwards."""

import threading
import time
from contextlib import contextmanager
from random import Random

import requests

from tests.oracle import ranking as oracle
from tests.support import generators
from tests.support.engine import comparable

GROUPS, GROUP_SIZE = 6, 12  # for each writer


class Writer:
    """Writes whole groups of documents at a version, so that a half-applied request would show."""

    def __init__(self, name, urls):
        self.name, self.urls, self.random = name, urls, Random(name)
        self.possible = {group: {None} for group in range(GROUPS)}  # versions; None is "absent"
        self.version = self.acknowledged = 0
        self.faults = []

    def ids(self, group):
        return [f"{self.name}-{group}-{number}" for number in range(GROUP_SIZE)]

    def step(self, session):
        group = self.random.randrange(GROUPS)
        self.version += 1
        version = None if self.random.random() < 0.2 else self.version
        size = self.random.choice([5, 5, 5, 400])  # the long ones must wait for the indexer
        documents = [
            {"id": id, "text": generators.text(self.random, size), "metadata": {"version": version}}
            for id in self.ids(group)
        ]
        endpoint, body = (
            ("documents", {"documents": documents}) if version else ("delete", {"ids": self.ids(group)})
        )
        self.possible[group].add(version)
        if self.post(session, endpoint, body) is not None:
            self.possible[group] = {version}
            self.acknowledged += 1
        # On a connection of its own, and so perhaps at another worker or replica.
        query = {"query": "the", "ids": self.ids(group), "include": ["metadata"]}
        if (result := self.post(requests, "query", query)) is not None:
            self.check(group, result["hits"])

    def post(self, session, endpoint, body):
        try:
            response = session.post(
                f"{self.random.choice(self.urls)}/v1/corpora/c/{endpoint}", json=body, timeout=60
            )
        except requests.RequestException:
            time.sleep(0.02)
            return None
        if response.status_code not in (200, 503):
            self.faults.append(response.text)
        return response.json() if response.ok else None

    def check(self, group, documents):
        versions = {document["metadata"]["version"] for document in documents} or {None}
        if len(documents) not in (0, GROUP_SIZE) or len(versions) > 1 or not versions <= self.possible[group]:
            self.faults.append(
                f"{self.name}-{group} has {len(documents)} at {versions}, not {self.possible[group]}"
            )


class MassWriter:
    """Fills, patches, empties, purges and drops a corpus of its own, which must always be in one piece."""

    SIZE = 200
    ABSENT, EMPTY = "absent", "empty"  # The corpus's other states are the version that all documents have.

    def __init__(self, name, url):
        self.name, self.random = name, Random(name)
        self.corpora = f"{url}/v1/corpora"
        self.possible = {self.ABSENT}
        self.version = self.acknowledged = 0
        self.faults = []

    def step(self, session):
        try:
            if (state := self.check(session)) is not None:
                self.change(session, state)
        except requests.RequestException:
            time.sleep(0.02)

    def change(self, session, state):
        self.version += 1
        metadata = {"version": self.version}
        documents = [{"id": str(id), "text": f"the w{id}", "metadata": metadata} for id in range(self.SIZE)]
        everything = {"filter": {"version": {"$gte": 0}}}
        patch = ("POST", f"/{self.name}/update-metadata", {**everything, "metadata": metadata}, self.version)
        choices = {
            self.ABSENT: [("POST", "", {"name": self.name}, self.EMPTY)],
            self.EMPTY: [("POST", f"/{self.name}/documents", {"documents": documents}, self.version)],
        }.get(state) or [
            patch,
            patch,
            ("POST", f"/{self.name}/delete", self.random.choice([everything, {"all": True}]), self.EMPTY),
            ("POST", f"/{self.name}/purge", None, None),
            ("DELETE", f"/{self.name}", None, self.ABSENT),
        ]
        method, path, body, outcome = self.random.choice(choices)
        if outcome is not None:
            self.possible.add(outcome)
        response = session.request(method, self.corpora + path, json=body, timeout=60)
        if response.ok:
            self.acknowledged += 1
            self.possible = self.possible if outcome is None else {outcome}
        elif response.status_code != 503:
            self.faults.append(response.text)

    def check(self, session):
        """Returns the corpus's state, or None if the service cannot tell."""
        response = session.post(f"{self.corpora}/{self.name}/fetch", json={"limit": 10_000}, timeout=60)
        if response.status_code == 503:
            return None
        documents = [] if response.status_code == 404 else response.json()["documents"]
        states = {document["metadata"]["version"] for document in documents}
        states = states or {self.ABSENT if response.status_code == 404 else self.EMPTY}
        if len(documents) not in (0, self.SIZE) or len(states) > 1 or not states <= self.possible:
            self.faults.append(f"{self.name} has {len(documents)} at {states}, not {self.possible}")
        return states.pop()


@contextmanager
def running(writers):
    stop = threading.Event()

    def work(writer):
        with requests.Session() as session:
            while not stop.is_set():
                writer.step(session)

    threads = [threading.Thread(target=work, args=[writer]) for writer in writers]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def assert_nothing_lost(corpus, writers):
    """Returns the documents, having also held the index to the oracle."""
    corpus.post("delete", ids=[])  # returns once every earlier write shows
    documents = corpus.post("fetch", limit=10_000)["documents"]
    for writer in writers:
        for group in range(GROUPS):
            writer.check(group, [each for each in documents if each["id"] in writer.ids(group)])
        assert writer.faults == []
    request = {"query": "the cat w5 w70 北京", "top_k": 50, "include": ["contributions"]}
    assert comparable(corpus.query(**request)) == oracle.search(documents, request)
    return documents
