"""Check and store embeddings that a user already has."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from index.encoders import unit
from index.errors import WarmerError
from index.store import OWN_VECTORS, Store

CHUNK = 20_000


def as_matrix(vectors: ArrayLike, labels: Sequence[str] | None = None) -> np.ndarray:
    """The vectors as rows, uncopied, after checking that each has a direction."""
    try:
        matrix = np.asarray(vectors)
    except ValueError:
        raise WarmerError("The vectors must all have the same length.") from None
    if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind not in "fiu":
        raise WarmerError(
            f"Vectors must be a 2-D array of numbers, not {matrix.dtype} of shape {matrix.shape}."
        )
    if labels is not None and len(labels) != len(matrix):
        raise WarmerError(f"There are {len(matrix):,} vectors but {len(labels):,} ids.")
    for first in range(0, len(matrix), CHUNK):
        rows = matrix[first : first + CHUNK]
        for fault, is_fine in (
            ("has NaN or infinity", np.isfinite(rows).all(1)),
            ("is all zeros", rows.any(1)),
        ):
            if not is_fine.all():
                which = "" if labels is None else f" of {labels[first + int(is_fine.argmin())]!r}"
                raise WarmerError(f"The vector{which} {fault}.")
    return matrix


def check_ids(ids: Sequence[str]) -> None:
    for name in ids:
        if not isinstance(name, str) or not name:
            raise WarmerError(f"Ids must be strings that are not empty; found {name!r}.")
    if len(set(ids)) < len(ids):
        raise WarmerError(f"The id {Counter(ids).most_common(1)[0][0]!r} is given more than once.")


def add_vectors(store: Store, matrix: np.ndarray, ids: Sequence[str], name: str) -> None:
    """Add new ids and update known ones, in one transaction. Each name is a set of vectors of its own."""
    if store.folder is not None:
        raise WarmerError(f"The store {store.path} belongs to the folder {store.folder}.")
    with store.db.transaction():
        active = store.active()
        vectors = store.register(name, OWN_VECTORS + name, reads_text=False)
        numbers = store.catalog.name(ids)
        if active and active[0].encoder != vectors.encoder and not (held := active[0].holds(numbers)).all():
            raise WarmerError(
                f"Add {ids[int(held.argmin())]!r} to the vectors named {active[0].name!r} first."
            )
        for first in range(0, len(matrix), CHUNK):
            vectors.write(numbers[first : first + CHUNK], unit(matrix[first : first + CHUNK]))
        store.activate(list({each.encoder: each for each in [*active, vectors]}.values()))
        store.note_change()
    store.neighbours(vectors)
    store.save_indexes()
