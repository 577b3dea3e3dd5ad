"""The ways to get a collection."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from numpy.typing import ArrayLike

from index import home, indexer, models
from index.encoders import load_encoder
from index.errors import NotFoundError, WarmerError
from index.own_vectors import add_vectors, as_matrix, check_ids
from index.progress import Progress, Report, no_report
from index.store import Store
from warmer.collection import Collection
from warmer.hits import several

DEFAULT_MODEL = models.DEFAULT_MODEL
is_list = home.is_list
PathName = str | os.PathLike[str]


def index(
    folder: PathName, model: str | Iterable[str] | None = None, *, progress: Report = no_report
) -> Collection:
    """Index what is new in a folder, and open it. The pictures are only ever read.

    `model` is a Hugging Face name or a folder, or several to fuse; by default, those used last time.
    `progress` is called with a `Progress` as the work goes on.
    """
    path = full_path(folder)
    progress(Progress("Looking for pictures"))
    found = indexer.scan_folder(path)
    with _closed_on_error(home.store_for(path)) as store:
        indexer.update(store, [str(name) for name in several(model)], progress, found)
    return Collection(store)


def open(folder: PathName) -> Collection:
    """Open an indexed folder, or a store made by `from_vectors`, without looking for changes."""
    path = full_path(folder)
    location = home.find_store(path) or (path if home.is_store(path) else None)
    if location is None and not path.exists():
        raise NotFoundError(f"There is no folder {path}.")
    if location is not None:
        store = Store(location)
        if store.active():
            return Collection(store)
        store.close()
    raise NotFoundError(f"{path} has not been indexed yet.")


def prepare(folder: PathName) -> Collection:
    """Open a folder's collection, indexed or not, for a caller that will `update` it in the background."""
    path = full_path(folder)
    if home.is_store(path) and not home.find_store(path):
        return open(path)
    indexer.scan_folder(path, enough=1)
    return Collection(home.store_for(path))


def fetch_model(name: str, progress: Report) -> None:
    """Download a model unless it is here, and fail if it is unknown."""
    load_encoder(name, progress).close()


def recent_folders() -> dict[str, Path]:
    """The folders that have a store, the latest first, by the name of the store."""
    return {store.name: folder for store, folder in home.known_folders().items()}


def open_recent(name: str) -> Collection:
    """A collection from `recent_folders`, even if its folder is out of reach."""
    if name not in recent_folders():
        raise NotFoundError("There is no such collection on this computer.")
    return Collection(Store(home.stores_folder() / name))


def from_vectors(
    store: PathName, vectors: ArrayLike, ids: Iterable[str], *, name: str = "vectors"
) -> Collection:
    """Make a collection of your own embeddings in the folder `store`, compared by cosine.

    On an existing store, new ids are added, known ones get the new vector, and marks stay.
    Another `name` adds a second set of vectors for the same ids, which searches fuse with the first.
    """
    if isinstance(ids, str):
        raise WarmerError("`ids` must be a list of strings, one for each vector.")
    ids = list(ids)
    check_ids(ids)
    matrix = as_matrix(vectors, ids)
    with _closed_on_error(Store(full_path(store))) as opened:
        add_vectors(opened, matrix, ids, name)
    return Collection(opened)


def full_path(name: PathName) -> Path:
    text = os.fspath(name)
    if not text or "\0" in text:
        raise NotFoundError(f"{text!r} is not the name of a folder.")
    return Path(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111 (never raises)


@contextmanager
def _closed_on_error(store: Store) -> Iterator[Store]:
    try:
        yield store
    except BaseException:
        store.close()
        raise
