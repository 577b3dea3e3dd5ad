"""Find the picture and video files under a folder."""

import math
import os
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import xxhash

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".apng", ".webp", ".gif", ".bmp", ".tif", ".tiff"),
    *(".jp2", ".j2k", ".jpf", ".jpx", ".heic", ".heif", ".hif", ".avif"),
)
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi"),
    *(".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".flv", ".ogv"),
)


@dataclass
class Scan:
    """Paths are relative to the folder, with forward slashes."""

    stamps: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # a folder's path ends with a slash


def is_video(path: str) -> bool:
    return path.lower().endswith(VIDEO_SUFFIXES)


def stamp(status: os.stat_result) -> str:
    """Changes whenever a file's content may have. The change time catches files that swap names."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def stamped_size(file_stamp: str) -> str:
    return file_stamp.partition(":")[0]


def digest(path: Path) -> str:
    hasher = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()


def scan(folder: Path, leave_out: Iterable[Path] = (), enough: float = math.inf) -> Scan:
    """List the folder and its subfolders, each once however many links lead to it, until `enough` files."""
    found = Scan()
    visited = {os.path.realpath(path) for path in leave_out} - {os.path.realpath(folder)}
    queue = deque([""])
    while queue and len(found.stamps) < enough:
        prefix = queue.popleft()
        real = os.path.realpath(folder / prefix)
        if real in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(real) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    _visit(entry, prefix + entry.name, found, queue)
        except OSError as error:
            found.problems[prefix or "./"] = error.strerror or str(error)
    return found


def _visit(entry: os.DirEntry[str], path: str, found: Scan, queue: deque[str]) -> None:
    if entry.name.startswith("."):
        return
    is_media = entry.name.lower().endswith(PICTURE_SUFFIXES + VIDEO_SUFFIXES)
    try:
        if entry.is_dir():
            # Links wait until last, so that a folder goes by its real name.
            (queue.append if entry.is_symlink() else queue.appendleft)(path + "/")
        elif is_media and entry.is_file():
            found.stamps[path] = stamp(entry.stat())
        elif is_media:
            found.problems[path] = "a link that leads nowhere" if entry.is_symlink() else "not a regular file"
    except OSError as error:
        if is_media:
            found.problems[path] = error.strerror or str(error)
