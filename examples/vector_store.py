"""A Qdrant collection that follows `ingest --ids uuid --changes FILE`, and gives `hybrid` its vector hits."""

import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
from qdrant_client import QdrantClient, models

from bm25_service.client.types import VectorHit

Embed = Callable[[str], np.ndarray]

# Qdrant calls each result a score. Under these two measures it is a distance, so that less is better.
DISTANCES = (models.Distance.EUCLID, models.Distance.MANHATTAN)
CHANGES_AT_ONCE = 256


class VectorStore:
    def __init__(
        self, qdrant: QdrantClient, name: str, embed: Embed, measure: models.Distance = models.Distance.COSINE
    ) -> None:
        """`measure` is for a new collection. One that exists keeps its own."""
        self.name = name
        self._qdrant = qdrant
        self._embed = embed
        if not qdrant.collection_exists(name):
            qdrant.create_collection(name, models.VectorParams(size=len(embed("")), distance=measure))
        self._gives_distances = qdrant.get_collection(name).config.params.vectors.distance in DISTANCES

    def follow(self, changes: Path) -> None:
        with changes.open("rb") as lines:
            while some := list(map(json.loads, islice(lines, CHANGES_AT_ONCE))):
                self._qdrant.batch_update_points(self.name, list(map(self._operation, some)))

    def nearest(self, question: str) -> list[VectorHit]:
        points = self._qdrant.query_points(self.name, self._embed(question), limit=100).points
        if self._gives_distances:
            return [{"id": point.id, "distance": point.score} for point in points]
        return [{"id": point.id, "score": point.score} for point in points]

    def _operation(self, change: dict) -> models.UpdateOperation:
        if change["change"] == "removed":
            return models.DeleteOperation(delete=models.PointIdsList(points=[change["id"]]))
        title = change.get("fields", {}).get("title", "")
        vector = self._embed(f"{title}\n{change['text']}").tolist()
        point = models.PointStruct(id=change["id"], vector=vector, payload=change.get("metadata"))
        return models.UpsertOperation(upsert=models.PointsList(points=[point]))
