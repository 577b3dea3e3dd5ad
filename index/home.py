"""Where stores live, and which of them belongs to a folder."""

import math
import os
import secrets
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from index.database import FILE_NAME
from index.errors import WarmerError
from index.scan import Scan, digest, scan, stamped_size
from index.store import Store

SAMPLE = 16  # files compared to recognise a library that has moved
FOLDER_NOTE = "folder.txt"


def home() -> Path:
    chosen = os.environ.get("WARMER_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("warmer", False)


def stores_folder() -> Path:
    return home() / "collections"


def lists_folder() -> Path:
    return home() / "lists"


def scan_library(folder: Path, enough: float = math.inf) -> Scan:
    """Warmer's own thumbnails are not the user's pictures, even when they are kept inside the folder."""
    return scan(folder, [home(), stores_folder(), lists_folder()], enough)


def is_store(path: Path) -> bool:
    return (path / FILE_NAME).is_file()


def known_folders() -> dict[Path, Path]:
    """Each store's folder of pictures, the most recently used first.

    It is read from a note beside the database, so that a damaged store is reported and not passed over.
    """
    notes = sorted(stores_folder().glob(f"*/{FOLDER_NOTE}"), key=lambda note: -note.stat().st_mtime)
    return {note.parent: Path(os.fsdecode(note.read_bytes())) for note in notes}


def find_store(folder: Path) -> Path | None:
    return next((store for store, known in known_folders().items() if known == folder), None)


def store_for(folder: Path) -> Store:
    """The folder's store: its own, that of a library which has moved here, or a new one."""
    try:
        stores_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(stores_folder() / "choose.lock"):
            path = find_store(folder) or next(_moved_to(folder), stores_folder() / secrets.token_hex(6))
            store = Store(path)
            store.db.set("folder", str(folder))
            store.db.set("places", sorted({*store.db.setting("places", []), str(folder)}))
            partial = path / f"{FOLDER_NOTE}.partial"
            partial.write_bytes(os.fsencode(folder))
            partial.replace(path / FOLDER_NOTE)
    except OSError as error:
        raise WarmerError(f"Cannot write to {stores_folder()}: {error.strerror}.") from error
    return store


def _moved_to(folder: Path) -> Iterator[Path]:
    """Stores whose files are in this folder, and have either left their own or been here before.

    The second case is a drive that was unplugged while its backup was opened.
    """
    by_size: dict[str, list[str]] = {}
    for path, old in known_folders().items():
        with suppress(WarmerError), closing(Store(path)) as store:
            sample = store.catalog.sample(SAMPLE)
            has_left = not any(_holds(old / name, content) for name, _, content in sample)
            if not (sample and (has_left or str(folder) in store.db.setting("places", []))):
                continue
            if not by_size:
                for name, stamp in scan_library(folder).stamps.items():
                    by_size.setdefault(stamped_size(stamp), []).append(name)
            matches = 0
            for name, stamp, content in sample:
                # Uncompressed files all have one size, so try namesakes first, and not for ever.
                alike = by_size.get(stamped_size(stamp), [])
                alike = sorted(
                    alike, key=lambda other: (not other.endswith(name), _base(other) != _base(name))
                )
                matches += any(_holds(folder / other, content) for other in alike[:SAMPLE])
            if 2 * matches >= len(sample):
                yield path


def _base(path: str) -> str:
    return path.rpartition("/")[2]


def _holds(path: Path, content: str) -> bool:
    try:
        return path.is_file() and digest(path) == content
    except OSError:
        return False
