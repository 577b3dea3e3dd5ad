"""A reranked list: what came in, what came out, and what diagnosis did on the way."""

import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from index import list_records
from index.commons import Credit
from index.errors import WarmerError
from index.store import Store
from index.writing import write_new
from warmer.hits import Hit, as_hits
from warmer.lists import formats
from warmer.naming import MAX_NAME
from warmer.searching import Search

if TYPE_CHECKING:
    from warmer.collection import Collection


@dataclass(frozen=True)
class Row:
    source: str  # the address, path or id as it was given
    before: int | None  # its place in the given order, from 1; None for what triage adds
    rank: int = 0
    score: float | None = None  # None when it has a problem
    label: str | None = None  # "positive", "negative", "dropped" or "added"
    problem: str | None = None
    credit: Credit = field(default_factory=Credit)
    hit: Hit | None = None


class RankedList:
    """`rows` are best first, and those with a problem come last."""

    def __init__(self, collection: "Collection", store: Store, list_id: int) -> None:
        document = list_records.load_list(store.db, list_id)
        self.collection, self._store, self.id = collection, store, list_id
        self.name: str = document["name"]
        self.method: str = document["method"]
        self.costs: list[float] = document["costs"]
        numbers = [row["hit"] for row in document["rows"] if row["hit"] is not None]
        hits = {hit.number: hit for hit in as_hits(store, numbers)}
        self.rows = [
            Row(**row | {"hit": hits.get(row["hit"]), "credit": Credit(**row["credit"])})
            for row in document["rows"]
        ]

    @classmethod
    def create(
        cls,
        collection: "Collection",
        store: Store,
        name: str,
        method: str,
        rows: list[Row],
        costs: list[float],
    ) -> Self:
        stored = [asdict(replace(row, hit=None)) | {"hit": row.hit and row.hit.number} for row in rows]
        document: dict[str, Any] = {"name": name[:MAX_NAME], "method": method, "costs": costs, "rows": stored}
        return cls(collection, store, list_records.save_list(store.db, document))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.collection.close()

    def search(self) -> Search:
        """An interactive search that starts from this order. No guess is stored as a mark."""
        vectors = self._store.active()[0]
        scored = [(row.hit.number, row.score) for row in self.rows if row.hit and row.score is not None]
        items, scores = np.array([item for item, _ in scored], int), np.array([score for _, score in scored])
        held = vectors.holds(items)
        if not held.any():
            raise WarmerError("None of this list's pictures is in the collection any more.")
        # The direction in which the scores rise, seen from the middle of the collection.
        neighbours = self._store.neighbours(vectors)
        assert neighbours
        middle = vectors.array()[neighbours.items[:: len(neighbours.items) // 2000 + 1]].mean(
            0, dtype=np.float32
        )
        weights = np.maximum(scores[held] - np.median(scores[held]), 0) ** 2 + 1e-12
        direction = weights / weights.sum() @ vectors.array()[items[held]].astype(np.float32) - middle
        return self.collection.search(vector=direction if direction.any() else middle, name=self.name)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a new .csv, .json or self-contained .html file."""
        write_new(Path(path).expanduser(), formats.render(self, formats.kind_of(path)))

    def delete(self) -> None:
        list_records.delete_list(self._store.db, self.id)
