"""The part of indexing that runs in threads: hash, decode and encode files. It writes only thumbnails."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
from PIL import Image

from index import videos
from index.catalog import Item, Shot
from index.errors import UnreadableError
from index.pictures import read_picture
from index.scan import digest, is_video, stamp
from index.store import Store
from index.thumbnails import SOURCE_SIDE
from index.vectors import Vectors


@dataclass
class Reading:
    """What one file holds. With neither a problem nor vectors, it is a twin of another file."""

    path: str
    stamp: str | None
    digest: str = ""
    problem: str | None = None
    taken: str | None = None
    shots: list[Shot | None] = field(default_factory=list)  # [None] for a picture
    vectors: list[np.ndarray] = field(default_factory=list)


def encoded_twins(store: Store, vectors: Vectors, content: str) -> list[Item]:
    """For each shot of this content, or for the picture, an item that has its vector. All or none."""
    twins = store.catalog.with_content(content)
    held = vectors.holds([twin.number for twin in twins])
    encoded = {twin.start: twin for twin, is_held in zip(twins, held, strict=True) if is_held}
    return list(encoded.values()) if encoded.keys() == {twin.start for twin in twins} else []


class Reader:
    def __init__(self, store: Store, folder: Path, vectors: Vectors) -> None:
        self._store, self._folder, self._vectors = store, folder, vectors
        self._encoder = store.encoder(vectors)
        self._side = max(self._encoder.side, SOURCE_SIDE)
        self._claims: dict[str, str] = {}  # the path that encodes each content met in this run
        self.batch_size = 4  # the model's own figure, once it has been needed
        self.stopping = threading.Event()

    def read(self, stamps: dict[str, str]) -> list[Reading]:
        readings = [Reading(path, file_stamp) for path, file_stamp in stamps.items()]
        batch: list[tuple[Reading, Image.Image]] = []
        for reading in readings:
            for shot, image in self._new_images(reading):
                if self.stopping.is_set():
                    return []
                self._store.thumbnails.write(reading.digest, shot.start if shot else None, image)
                reading.shots.append(shot)
                batch.append((reading, image))
                if len(batch) >= self.batch_size:
                    self._encode(batch)
        self._encode(batch)
        return readings

    def _encode(self, batch: list[tuple[Reading, Image.Image]]) -> None:
        if batch:
            vectors = self._encoder.encode_pictures([image for _, image in batch])
            for (reading, _), vector in zip(batch, vectors, strict=True):
                reading.vectors.append(vector)
            self.batch_size = self._encoder.batch_size()
            batch.clear()

    def _new_images(self, reading: Reading) -> Iterator[tuple[Shot | None, Image.Image]]:
        """The file's picture or keyframes, unless its content is encoded already. Notes any problem."""
        path = self._folder / reading.path
        try:
            last_stamp, last_digest = self._store.catalog.last_read(reading.path)
            reading.digest = last_digest if last_digest and last_stamp == reading.stamp else digest(path)
            is_claimed = self._claims.setdefault(reading.digest, reading.path) != reading.path
            if is_claimed or encoded_twins(self._store, self._vectors, reading.digest):
                return
            yield from self._decode(path, reading)
            status = path.stat()
            reading.taken = reading.taken or date.fromtimestamp(max(status.st_mtime, 0)).isoformat()
            if stamp(status) != reading.stamp:
                reading.problem, reading.stamp = "it changed while being read", None
        except UnreadableError as error:
            reading.problem = str(error)
        except OSError as error:  # may pass, as when a drive is plugged back in
            reading.problem, reading.stamp = error.strerror or str(error), None

    def _decode(self, path: Path, reading: Reading) -> Iterator[tuple[Shot | None, Image.Image]]:
        if not is_video(reading.path):
            picture = read_picture(path, self._side)
            reading.taken = picture.taken
            yield None, picture.image
            return
        reading.taken = videos.recorded_on(path)
        # Another model keeps the shots that marks refer to, whatever the detector would say today.
        known = dict.fromkeys(twin.shot for twin in self._store.catalog.with_content(reading.digest))
        if known:
            yield from ((shot, videos.frame_at(path, shot.keyframe, self._side)) for shot in known if shot)
        else:
            yield from videos.shots(path, self._side)
