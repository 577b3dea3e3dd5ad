"""One encoder's vectors: a memory-mapped float16 file in which an item's row is its number."""

import os
from pathlib import Path

import numpy as np

from index.database import LIST, Database, as_list
from index.errors import WarmerError

STORED = np.dtype("<f2")


class Vectors:
    def __init__(self, db: Database, folder: Path, encoder: int) -> None:
        self._db = db
        self._path = folder / f"vectors-{encoder}.f16"
        self.encoder = encoder
        self.name: str
        self.fingerprint: str
        self.reads_text: bool
        [(self.name, self.fingerprint, self.reads_text)] = db.rows(
            "SELECT name, fingerprint, reads_text FROM encoders WHERE id = ?", encoder
        )
        self._forget_lost_rows()

    @property
    def dimensions(self) -> int:
        """0 until the first vector is written."""
        return int(self._db.value("SELECT dimensions FROM encoders WHERE id = ?", self.encoder) or 0)

    @property
    def epoch(self) -> int:
        return int(self._db.value("SELECT epoch FROM encoders WHERE id = ?", self.encoder))

    def _rows_on_disk(self) -> int:
        row_size = self.dimensions * STORED.itemsize
        return self._path.stat().st_size // row_size if row_size and self._path.exists() else 0

    def _forget_lost_rows(self) -> None:
        """If the file was deleted or cut short, the next indexing encodes what it lost."""
        lost = "FROM encodings WHERE encoder = ? AND item >= ?"
        if self._db.value(f"SELECT 1 {lost} LIMIT 1", self.encoder, self._rows_on_disk()):
            with self._db.transaction():  # measures again, now that no writer is under way
                self._db.run(f"DELETE {lost}", self.encoder, self._rows_on_disk())
                self._db.set("unfinished", True)
                self._outdate_index()

    def _outdate_index(self) -> None:
        self._db.run("UPDATE encoders SET epoch = epoch + 1 WHERE id = ?", self.encoder)

    def array(self) -> np.ndarray:
        """Every row written so far, without reading any. Rows of items that have no vector are junk."""
        shape = (self._rows_on_disk(), self.dimensions)
        if not shape[0]:
            return np.empty(shape, STORED)
        return np.asarray(np.memmap(self._path, STORED, "r", shape=shape))

    def holds(self, items: list[int] | np.ndarray) -> np.ndarray:
        """Which of the items have a vector."""
        sql = f"SELECT item FROM encodings WHERE encoder = ? AND item IN {LIST}"
        return np.isin(items, self._db.numbers(sql, self.encoder, as_list(items)))

    def added_since(self, serial: int) -> tuple[np.ndarray, int]:
        """The items encoded after `serial`, and the serial to pass next time."""
        last = self._db.value("SELECT coalesce(max(serial), 0) FROM encodings")
        sql = "SELECT item FROM encodings WHERE serial > ? AND serial <= ? AND +encoder = ? ORDER BY serial"
        return self._db.numbers(sql, serial, last, self.encoder), last

    def write(self, items: np.ndarray, vectors: np.ndarray) -> None:
        """Store unit vectors. They reach the disk before the database says that they exist."""
        vectors = vectors.astype(STORED)
        with self._db.transaction():
            if self.dimensions not in (0, vectors.shape[1]):
                raise WarmerError(
                    f"These vectors have {vectors.shape[1]} dimensions, but those stored as "
                    f"{self.name!r} have {self.dimensions}."
                )
            self._db.run("UPDATE encoders SET dimensions = ? WHERE id = ?", vectors.shape[1], self.encoder)
            held = self.holds(items)
            changed = ~held
            changed[held] = (self.array()[items[held]] != vectors[held]).any(axis=1)
            if (held & changed).any():
                self._outdate_index()
            if changed.any():
                self._write_rows(items[changed], vectors[changed])
            new = ((self.encoder, item) for item in items[~held].tolist())
            self._db.run_many("INSERT INTO encodings (encoder, item) VALUES (?, ?)", new)

    def _write_rows(self, items: np.ndarray, vectors: np.ndarray) -> None:
        # Plain writes, as a full disk would kill the process in the middle of writing to a memory map.
        breaks = np.flatnonzero(np.diff(items) != 1) + 1
        self._path.touch()
        with self._path.open("r+b") as file:
            for run, rows in zip(np.split(items, breaks), np.split(vectors, breaks), strict=True):
                file.seek(int(run[0]) * rows[0].nbytes)
                file.write(rows.tobytes())
            file.flush()
            os.fsync(file.fileno())
