"""A public collection in BEIR's layout, with title and text joined."""

import csv
import json
from collections import defaultdict

from tests.support.api import Api


class Judged:
    def __init__(self, folder):
        self.name = folder.name
        self.texts = {
            each["_id"]: f"{each.get('title', '')} {each['text']}"
            for each in self._lines(folder / "corpus.jsonl")
        }
        self.grades = defaultdict(dict)
        with (folder / "qrels" / "test.tsv").open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                self.grades[row["query-id"]][row["corpus-id"]] = int(row["score"])
        self.queries = {
            each["_id"]: each["text"]
            for each in self._lines(folder / "queries.jsonl")
            if each["_id"] in self.grades
        }

    @staticmethod
    def _lines(path):
        return map(json.loads, path.read_bytes().splitlines())

    def load(self, server, name, language=None):
        corpus = Api(server.url, checked=False).create(name, analyzer={"language": language})
        corpus.put(**self.texts)
        return corpus

    def judgments(self):
        return [
            {"query": text, "relevant": self.grades[id], "ignore": self.ignored(id)}
            for id, text in self.queries.items()
        ]

    def ignored(self, query):
        """ArguAna's queries are documents of its corpus, and by convention do not count as their own hits."""
        return [query] if self.name == "arguana" else []

    def hits(self, server, name, language=None, **options):
        corpus = self.load(server, name, language)
        queries = [{"query": text, "top_k": 11, "include": [], **options} for text in self.queries.values()]
        pages = (
            corpus.post("batch", queries=queries[start : start + 500])
            for start in range(0, len(queries), 500)
        )
        return dict(
            zip(self.queries, (result["hits"] for page in pages for result in page["results"]), strict=True)
        )
