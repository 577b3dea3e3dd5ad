"""Finding the items nearest to a point, in a FAISS index that suits the collection's size."""

import math
import mmap
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO, Any

import faiss
import numpy as np

from index.projection import Array, Projection

FORMAT = 1
EXACT_UP_TO = 30_000  # larger collections are split into cells, of which a search visits a few
SCANNED = 12_000  # about how many items those few hold, shared between a search's points
REFIT_GROWTH = 1.5
SAMPLE = 20_000
CHUNK = 8192
ROWS_MAPPED = 128


class Neighbours:
    """One encoder's items, searchable by similarity. Any thread may search while one extends it."""

    def __init__(self, vectors: Array, items: Array, projection: Projection, index: Any, fitted: int) -> None:
        self.projection = projection
        self.items = items  # in the order of the index's rows
        self._vectors = vectors
        self._index = index
        self._fitted = fitted  # how many items there were when the projection was fitted
        self._rows = _inverse(items)
        self._lock = threading.Lock()

    @classmethod
    def build(cls, vectors: Array, items: Array) -> "Neighbours":
        """Index the rows `items` of `vectors`."""
        items = np.unique(np.asarray(items, np.int64))
        if not len(items):
            raise ValueError("an index needs at least one item")
        projection = Projection.fit(_read(vectors, _sample(items, SAMPLE)))
        index = _empty_index(vectors, items, projection)
        for points in _project(vectors, items, projection):
            index.add(points)
        return cls(vectors, items, projection, index, len(items))

    def extended(self, vectors: Array, new_items: Array) -> "Neighbours":
        """This index with the items added, or a new one once it has outgrown its projection or type."""
        new_items = np.unique(np.asarray(new_items, np.int64))
        new_items = new_items[~self.holds(new_items)]
        items = np.concatenate([self.items, new_items])
        if len(items) > REFIT_GROWTH * self._fitted or len(self) <= EXACT_UP_TO < len(items):
            return self.build(vectors, items)
        rows = np.pad(self._rows, (0, max(0, new_items.max(initial=0) + 2 - len(self._rows))), "edge")
        rows[new_items] = np.arange(len(self), len(items))
        batches = list(_project(vectors, new_items, self.projection))
        with self._faiss() as index:
            for points in batches:
                index.add(points)
            self._vectors, self._rows, self.items = vectors, rows, items
        return self

    def save(self, file: IO[bytes]) -> None:
        arrays = {"header": [FORMAT, self._fitted], **asdict(self.projection)}
        with self._faiss() as index, zipfile.ZipFile(file, "w") as archive:
            for name, array in (arrays | {"items": self.items}).items():
                with archive.open(name, "w", force_zip64=True) as member:
                    np.save(member, array)
            with archive.open("index", "w", force_zip64=True) as member:
                faiss.write_index(index, faiss.PyCallbackIOWriter(member.write))

    @classmethod
    def load(cls, file: IO[bytes], vectors: Array) -> "Neighbours":
        """Read what `save` wrote. Raises ValueError if it is damaged or belongs to other vectors."""
        try:
            with zipfile.ZipFile(file) as archive:
                if archive.testzip():  # FAISS trusts the sizes it reads, so check before it does
                    raise ValueError("wrong checksum")
                (version, fitted), items, mean, matrix, inverse = (
                    np.load(archive.open(name)) for name in ("header", "items", "mean", "matrix", "inverse")
                )
                if version != FORMAT or items.max() >= len(vectors) or len(mean) != vectors.shape[1]:
                    raise ValueError("made by another version, or for other vectors")
                index = faiss.read_index(faiss.PyCallbackIOReader(archive.open("index").read))
        except Exception as error:  # a broken zip raises any of a dozen types
            raise ValueError(f"the saved index cannot be used: {error}") from error
        return cls(vectors, items, Projection(mean, matrix, inverse), index, int(fitted))

    def __len__(self) -> int:
        return len(self.items)

    def holds(self, items: Array) -> Array:
        return self._rows.take(items, mode="clip") >= 0

    def vectors(self, items: Array) -> Array:
        """The encoder's own vectors, as float32."""
        return _read(self._vectors, items)

    def points(self, items: Array) -> Array:
        """The projected vectors; zero for an item that is not held."""
        with self._faiss() as index:
            rows = self._rows.take(items, mode="clip")
            points = index.reconstruct_batch(np.maximum(rows, 0))
        points[rows < 0] = 0
        return points

    def remaining(self, skip: Array | None = None, allowed: Array | None = None) -> Array:
        """The items that `nearest` would choose from."""
        with self._lock:
            return self.items[self._wanted_rows(skip, allowed)]

    def nearest(
        self, points: Array, count: int, skip: Array | None = None, allowed: Array | None = None
    ) -> Array:
        """For each point, a row of its `count` nearest items, nearest first; fewer if no more remain.

        Items in `skip` are left out, and so are those that the mask `allowed` does not let through.
        """
        with self._faiss() as index:
            wanted = self._wanted_rows(skip, allowed)
            remaining = int(np.count_nonzero(wanted))
            count = min(int(count), remaining)
            if not count or not len(points):
                return np.empty((len(points), 0), np.int64)
            bits = np.packbits(wanted, bitorder="little")
            selector = faiss.IDSelectorBitmap(bits)
            if not isinstance(index, faiss.IndexIVF):
                return self.items[index.search(points, count, params=faiss.SearchParameters(sel=selector))[1]]
            # A filter thins the cells out, so visit more of them; it may also empty the nearest ones.
            probes = math.ceil(max(SCANNED / len(points), 4 * count) * index.nlist / remaining)
            while True:
                options = faiss.SearchParametersIVF(sel=selector, nprobe=min(probes, index.nlist))
                rows = index.search(points, count, params=options)[1]
                if rows.min() >= 0 or probes >= index.nlist:
                    return self.items[rows]
                probes *= 4

    def _wanted_rows(self, skip: Array | None, allowed: Array | None) -> Array:
        if allowed is None:
            wanted = np.ones(len(self), bool)
        else:
            wanted = np.append(allowed, False).take(self.items, mode="clip")
        if skip is not None:
            wanted[self._rows[skip[self.holds(skip)]]] = False
        return wanted

    @contextmanager
    def _faiss(self) -> Iterator[Any]:
        """The index, to this thread alone. Waking FAISS's own threads costs more than a small job does."""
        threads = faiss.omp_get_max_threads()
        with self._lock:
            faiss.omp_set_num_threads(1)
            try:
                yield self._index
            finally:
                faiss.omp_set_num_threads(threads)


def _empty_index(vectors: Array, items: Array, projection: Projection) -> Any:
    size = projection.size
    if len(items) <= EXACT_UP_TO:
        return faiss.IndexFlatIP(size)
    cells = round(math.sqrt(len(items)))
    index = faiss.index_factory(size, f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.train(np.vstack(list(_project(vectors, _sample(items, 64 * cells), projection))))
    index.make_direct_map()
    return index


def _project(vectors: Array, items: Array, projection: Projection) -> Iterator[Array]:
    for start in range(0, len(items), CHUNK):
        yield projection.points(_read(vectors, items[start : start + CHUNK]))


def _read(vectors: Array, items: Array) -> Array:
    rows = np.empty((len(items), vectors.shape[1]), np.float32)
    for start in range(0, len(items), ROWS_MAPPED):
        rows[start : start + ROWS_MAPPED] = np.asarray(vectors)[items[start : start + ROWS_MAPPED]]
        _unmap(vectors)
    return rows


def _unmap(vectors: Array) -> None:
    """Touching one row of a file maps up to 2 MB around it, so a search would soon hold the whole file."""
    if getattr(vectors, "mode", None) in ("r", "r+", "w+") and hasattr(mmap, "MADV_DONTNEED"):
        owner: Any = vectors
        while isinstance(owner, np.ndarray):
            owner = owner.base
        owner.madvise(mmap.MADV_DONTNEED)


def _sample(items: Array, count: int) -> Array:
    return np.sort(np.random.default_rng(0).choice(items, min(count, len(items)), replace=False))


def _inverse(items: Array) -> Array:
    """Each item's row, or -1. The last entry is always -1, to answer for every larger number."""
    rows = np.full(items.max() + 2, -1, np.int32)
    rows[items] = np.arange(len(items))
    return rows
