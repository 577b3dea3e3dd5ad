"""Take results out of Warmer. Nothing that exists is overwritten."""

import os
from pathlib import Path

from index.errors import WarmerError
from index.store import Store
from index.writing import csv_bytes as csv_bytes
from index.writing import fill_folder
from index.writing import spreadsheet_text as spreadsheet_text
from index.writing import write_new as write_new
from warmer.hits import Hit, as_item


def as_csv(hits: list[Hit]) -> bytes:
    """UTF-8 with a header: each file's full path, and a shot's times if there are shots."""
    columns = ["path", "start", "stop"] if any(hit.start is not None for hit in hits) else ["path"]
    rows = ([str(hit.path or hit.id), hit.start, hit.stop][: len(columns)] for hit in hits)
    return csv_bytes([["id"] if hits and hits[0].path is None else columns, *rows])


def save(store: Store, hits: list[Hit], destination: str | os.PathLike[str]) -> None:
    if not os.fspath(destination).strip():
        raise WarmerError("Name a .csv file or a folder to export to.")
    path = Path(os.path.expanduser(destination))  # noqa: PTH111 (never raises)
    if path.suffix.lower() == ".csv":
        write_new(path, as_csv(hits))
    else:
        _copy_files(store, hits, path)


def _copy_files(store: Store, hits: list[Hit], folder: Path) -> None:
    """Copies keep their subfolders, so that files of one name stay apart. A shot brings its whole video."""
    items = [as_item(store, hit) for hit in hits]
    sources = {str(item.path): store.file(item) for item in items}  # fails before anything is written
    fill_folder(folder, sources.items())
