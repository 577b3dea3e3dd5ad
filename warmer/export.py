"""Take results out of Warmer. Nothing that exists is overwritten."""

import csv
import io
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from index.errors import WarmerError
from index.store import Store
from warmer.hits import Hit, as_item


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    table = io.StringIO()
    safe = ([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(table, quoting=csv.QUOTE_NONNUMERIC).writerows(safe)
    return table.getvalue().encode(errors="surrogateescape")


def as_csv(hits: list[Hit]) -> bytes:
    """UTF-8 with a header: each file's full path, and a shot's times if there are shots."""
    columns = ["path", "start", "stop"] if any(hit.start is not None for hit in hits) else ["path"]
    rows = ([str(hit.path or hit.id), hit.start, hit.stop][: len(columns)] for hit in hits)
    return csv_bytes([["id"] if hits and hits[0].path is None else columns, *rows])


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise WarmerError(f"{error.filename} already exists: choose a new name.") from error
    except (OSError, ValueError) as error:
        raise WarmerError(f"Cannot write to {path}: {getattr(error, 'strerror', error)}.") from error


def write_new(path: Path, content: bytes) -> None:
    with _writing(path), path.open("xb") as file:
        file.write(content)


def save(store: Store, hits: list[Hit], destination: str | os.PathLike[str]) -> None:
    if not os.fspath(destination).strip():
        raise WarmerError("Name a .csv file or a folder to export to.")
    path = Path(os.path.expanduser(destination))  # noqa: PTH111 (never raises)
    if path.suffix.lower() == ".csv":
        write_new(path, as_csv(hits))
    else:
        with _writing(path):
            _copy_files(store, hits, path)


def _copy_files(store: Store, hits: list[Hit], folder: Path) -> None:
    """Copies keep their subfolders, so that files of one name stay apart. A shot brings its whole video."""
    items = [as_item(store, hit) for hit in hits]
    sources = {str(item.path): store.file(item) for item in items}  # fails before anything is written
    if folder.is_dir() and any(folder.iterdir()):
        raise WarmerError(f"The folder {folder} is not empty: choose a new one.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch(exist_ok=False)  # a drive that ignores case could merge two names
        shutil.copy2(source, folder / name)
