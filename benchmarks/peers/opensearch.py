"""OpenSearch as one node on loopback, set up to do the service's work as fast as it can."""

import os
import pwd
import shutil
import signal
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec
import psutil

from benchmarks.peers.contender import Request, Search
from benchmarks.peers.plan import CORPUS, K1, TITLED, B
from benchmarks.service import Connection, batches
from bm25_service.documents import Json
from tests.support.server import free_port, wait_until

_HEAP = "2g"  # twice its default; the index itself lies in the page cache
_TEXT = {"type": "text", "analyzer": "words"}
_METADATA = {"source": {"type": "keyword"}, "tenant": {"type": "keyword"}, "year": {"type": "integer"}}
_INDEX = {
    "settings": {
        "number_of_shards": 1,
        "number_of_replicas": 0,
        "refresh_interval": -1,  # a load is refreshed once, at its end
        "requests.cache.enable": False,  # its cache of filters stays on
        "similarity": {"default": {"type": "BM25", "k1": K1, "b": B}},
        "analysis": {
            # Runs of letters and digits, without the cost of a regular expression.
            "tokenizer": {
                "words": {"type": "char_group", "tokenize_on_chars": ["whitespace", "punctuation", "symbol"]}
            },
            "analyzer": {"words": {"tokenizer": "words", "filter": ["lowercase"]}},
        },
    },
    "mappings": {
        "dynamic": "strict",
        "properties": {
            "text": _TEXT,
            "fields": {"properties": {"title": _TEXT}},
            "metadata": {"properties": _METADATA},
        },
    },
}


class OpenSearch:
    name = "OpenSearch"

    def __init__(self, executable: Path, folder: Path) -> None:
        self._executable, self._folder = executable.absolute(), folder.absolute()
        self.data_dir, self.port = self._folder / "data", free_port()

    def __enter__(self) -> Self:
        self._configure()
        log = self._folder / "output.log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [self._folder / "bin" / "opensearch"],
                env=self._environment(),
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self._without_root(),
            )
        try:
            wait_until(lambda: self._process.poll() is not None or self._answers(), seconds=300)
            if self._process.poll() is not None:
                raise RuntimeError(log.read_text())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def processes(self) -> list[psutil.Process]:
        return [psutil.Process(self._process.pid)]

    def create(self, corpus: str) -> None:
        self._send("PUT", f"/{corpus}", msgspec.json.encode(_INDEX))

    def drop(self, corpus: str) -> None:
        self._send("DELETE", f"/{corpus}")

    def load(self, corpus: str, lines: Iterable[bytes]) -> None:
        for batch in batches(map(_bulk_lines, lines)):
            if self._send("POST", f"/{corpus}/_bulk?filter_path=errors", batch)["errors"]:
                raise RuntimeError("OpenSearch refused some passages")
        self._send("POST", f"/{corpus}/_refresh")

    def merge(self, corpus: str) -> None:
        for step in ("_forcemerge?max_num_segments=1", "_refresh", "_flush"):
            self._send("POST", f"/{corpus}/{step}")

    def search(self, search: Search) -> Request:
        query: Json = {"match": {"text": search.text}}
        if search.all_words:
            query = {"match": {"text": {"query": search.text, "operator": "and"}}}
        if search.typos:
            query = {"match": {"text": {"query": search.text, "fuzziness": "AUTO"}}}
        if search.corpus == TITLED:
            query = {"combined_fields": {"query": search.text, "fields": ["fields.title^2", "text"]}}
        filters: list[Json] = []
        if search.tenant:
            filters.append({"term": {"metadata.tenant": search.tenant}})
        if search.since:
            filters.append({"range": {"metadata.year": {"gte": search.since}}})
        if search.phrase == search.text:
            query = {"match_phrase": {"text": search.text}}
        elif search.phrase:
            filters.append({"match_phrase": {"text": search.phrase}})
        if filters:
            query = {"bool": {"must": query, "filter": filters}}
        body = {
            "query": query,
            "size": search.top_k,
            "track_total_hits": search.count,
            "explain": search.explain,
        }
        if search.facet:
            body["aggs"] = {search.facet: {"terms": {"field": f"metadata.{search.facet}", "size": 20}}}
        if search.group_by:
            body["collapse"] = {"field": f"metadata.{search.group_by}"}
        return Request(f"/{search.corpus}/_search", body)

    def write(self, passage: Json) -> Request:
        source = {key: value for key, value in passage.items() if key != "id"}
        return Request(f"/{CORPUS}/_doc/{passage['id']}?refresh=true", source)

    def ids(self, answer: Any) -> list[str]:
        return [hit["_id"] for hit in answer["hits"]["hits"]]

    def _send(self, method: str, path: str, body: bytes = b"") -> Any:
        return msgspec.json.decode(Connection(self.port, prefix="").send(path, body, method=method))

    def _answers(self) -> bool:
        with suppress(OSError, RuntimeError):
            return bool(self._send("GET", "/_cluster/health?wait_for_status=green"))
        return False

    def _configure(self) -> None:
        """It runs from a copy, since it writes to its home, which may be read-only."""
        shutil.copytree(self._executable.resolve().parents[1], self._folder, dirs_exist_ok=True)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        lines = (f"{key}: {value}\n" for key, value in settings.items())
        (self._folder / "config" / "opensearch.yml").write_text("".join(lines))

    def _environment(self) -> dict[str, str]:
        conda_java = self._executable.parents[1] / "lib" / "jvm"
        return {
            **os.environ,
            **({"OPENSEARCH_JAVA_HOME": str(conda_java)} if conda_java.exists() else {}),
            "OPENSEARCH_HOME": str(self._folder),
            "OPENSEARCH_PATH_CONF": str(self._folder / "config"),
            "OPENSEARCH_TMPDIR": str(self._folder),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{_HEAP} -Xmx{_HEAP}",
        }

    def _without_root(self) -> dict[str, Any]:
        """OpenSearch must not run as root, so then its folder and its process go to `nobody`."""
        if os.geteuid():
            return {}
        nobody = pwd.getpwnam("nobody")
        for path in (self._folder, *self._folder.rglob("*")):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _bulk_lines(line: bytes) -> bytes:
    passage = msgspec.json.decode(line)
    action = msgspec.json.encode({"index": {"_id": passage.pop("id")}})
    return b"%b\n%b\n" % (action, msgspec.json.encode(passage))
