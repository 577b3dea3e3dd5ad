"""Float16 rows: converting them quickly, and reading them from a mapped file without holding on to it."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import faiss
import numpy as np

from index.projection import Array

STORED = np.dtype("<f2")
ROWS_MAPPED = 128


@contextmanager
def one_faiss_thread() -> Iterator[None]:
    """Waking FAISS's own threads costs more than a small job does."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)


def _codec(rows: Array) -> Any:
    """FAISS uses the processor's own conversion, which is several times faster than NumPy's."""
    return faiss.ScalarQuantizer(rows.shape[1], faiss.ScalarQuantizer.QT_fp16)


@one_faiss_thread()
def to_stored(rows: Array) -> Array:
    return rows if rows.dtype == STORED else _codec(rows).compute_codes(rows).view(STORED)


@one_faiss_thread()
def widened(rows: Array) -> Array:
    """Float16 as float32, and anything else as it is."""
    return _codec(rows).decode(np.ascontiguousarray(rows).view(np.uint8)) if rows.dtype == STORED else rows


def read_rows(vectors: Array, items: Array) -> Array:
    """Some rows, as float32."""
    rows = np.empty((len(items), vectors.shape[1]), vectors.dtype)
    is_run = len(items) > 0 and bool((np.diff(items) == 1).all())
    step = len(items) if is_run else ROWS_MAPPED
    for start in range(0, len(items), step):
        rows[start : start + step] = np.asarray(vectors)[items[start : start + step]]
        unmap(vectors)
    return widened(rows).astype(np.float32, copy=False)


def unmap(vectors: Array) -> None:
    """Touching one row of a file maps up to 2 MB around it, so a search would soon hold the whole file."""
    owner: Any = vectors
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    if getattr(owner, "mode", None) in ("r", "r+", "w+") and hasattr(mmap, "MADV_DONTNEED"):
        owner.base.madvise(mmap.MADV_DONTNEED)
