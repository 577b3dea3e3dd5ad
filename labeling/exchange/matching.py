"""Find the items that another tool or machine means by its names for them, and never guess between two."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from index.errors import WarmerError
from index.tables import plain

SHOT = re.compile(r"(.*)#t=(\d+(?:\.\d*)?)(?:,[\d.]*)?", re.DOTALL)
LOCAL_FILE = re.compile(r"(?:\w+://[^/]*)?[^?]*/data/local-files/?\?d=(.*)")
UPLOAD = re.compile(r"(?:\w+://[^/]*)?[^?]*(?:/data/|=)upload/(?:\d+/)?(?:[0-9a-f]{8}-)?([^/]*)")
URL = re.compile(r"\w{2,}://([^?]*)(?:\?[^#]*(#.*)?)?")
ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")  # how a table spells a name that is not UTF-8
MAX_DEPTH = 64  # folders above a picture that can be part of its id


class Matcher:
    """Tries a name as an id, then as a path that ends with an id, then as the end of one id."""

    def __init__(self, ids: list[str], folder: Path | None) -> None:
        self.ids, self.folder = ids, folder
        self._exact = set(ids)
        self._prefix = f"{folder.as_posix().rstrip('/')}/" if folder else ""

    def match(self, names: Iterable[str]) -> dict[str, str | None]:
        """A file's names are matched together, since they show which folder stood for the collection's."""
        found = {name: self.exactly(name) for name in names}
        paths = {}
        for name in [name for name, item in found.items() if item is None]:
            if upload := UPLOAD.fullmatch(name):
                found[name] = self._uploads.get(_uploaded(unquote(upload[1])))
            else:
                paths[name] = _path(name)
        if paths:
            by_path = self._match_paths(set(paths.values()), found)
            found.update((name, by_path.get(path)) for name, path in paths.items())
        return found

    def exactly(self, name: str) -> str | None:
        """The item with this id or this full path."""
        if name in self._exact:
            return name
        if "\\udc" in name:
            name = ESCAPED_BYTE.sub(lambda escape: chr(int(escape[1], 16)), name)
        item = name.removeprefix(self._prefix)
        return item if item in self._exact else None

    def nothing_found(self, source: str) -> WarmerError:
        example = f", such as {self.ids[0]!r}" if self.ids else ""
        return WarmerError(f"No row of {source} has a label beside an item of the collection{example}.")

    def _match_paths(self, paths: set[str], exact: dict[str, str | None]) -> dict[str, str | None]:
        readings = {path: list(self._readings(path)) for path in paths}
        votes: dict[str, float] = Counter(root for options in readings.values() for root, _ in options)
        votes[""] += sum(name == item for name, item in exact.items())
        if self._prefix:
            votes[plain(self._prefix)] = math.inf
        claims = defaultdict(list)
        for path, options in readings.items():
            if best := _best([(votes[root], (root, item)) for root, item in options]):
                root, item = best
                # Below a likelier root, `dogs/1.jpg` is a file that the collection lacks, and not `1.jpg`.
                if not any(votes[above] > votes[root] for above in _roots_above(root)):
                    claims[item].append((votes[root], root, path))
        found: dict[str, str | None] = {}
        for item, rivals in claims.items():  # `train/1.jpg` and `test/1.jpg` cannot both be `1.jpg`
            winner = _best([(count, (root,)) for count, root in {rival[:2] for rival in rivals}])
            found.update((path, item) for _, root, path in rivals if (root,) == winner)
        found.update((path, self._ends.get(plain(path))) for path, options in readings.items() if not options)
        return found

    def _readings(self, path: str) -> Iterator[tuple[str, str | None]]:
        """Each way to read the path as a root and an item, which is None if it could be several."""
        spelt = plain(path)
        for as_written, end in zip(_endings(path), _endings(spelt), strict=True):
            if end in self._spellings:
                root = spelt[: len(spelt) - len(end)]
                yield root, as_written if as_written in self._exact else self._spellings[end]

    @cached_property
    def _spellings(self) -> dict[str, str | None]:
        """Ids; and, where no id is spelt so, ids without their extension, and videos of a single shot."""
        spelt = [(plain(item).replace("\\", "/"), item) for item in self.ids]
        if self.folder is None:
            return _unique(spelt)
        return _unique((short, item) for key, item in spelt for short in _shortened(key)) | _unique(spelt)

    @cached_property
    def _ends(self) -> dict[str, str | None]:
        return _unique((end, item) for key, item in self._spellings.items() for end in _endings(key))

    @cached_property
    def _uploads(self) -> dict[str, str | None]:
        return _unique((_uploaded(item.rpartition("/")[2]), item) for item in self.ids)


def shot_id(video: str, start: float) -> str:
    return f"{video}#t={start:.3f}".rstrip("0").removesuffix(".")


def _path(name: str) -> str:
    """The path in a name or an address, with forward slashes."""
    if address := LOCAL_FILE.fullmatch(name) or URL.fullmatch(name):
        name = unquote("".join(filter(None, address.groups())), errors="surrogateescape")
    if "#t=" in name and (shot := SHOT.fullmatch(name)):
        name = shot_id(shot[1], float(shot[2]))
    return name.replace("\\", "/").removeprefix("./")


def _uploaded(name: str) -> str:
    """Label Studio drops an upload's folders and punctuation, and turns spaces into underscores."""
    return re.sub(r"[^-\w.]", "", plain(name).replace(" ", "_"))


def _shortened(key: str) -> Iterator[str]:
    file, mark, start = key.rpartition("#t=")
    if mark and start.replace(".", "", 1).isdigit():
        yield file
        key = file
    stem, dot, _ = key.rpartition(".")
    if dot:
        yield stem


def _endings(path: str) -> Iterator[str]:
    """`c`, `b/c` and `a/b/c`."""
    place = len(path)
    for _ in range(MAX_DEPTH):
        if (place := path.rfind("/", 0, place)) < 0:
            break
        yield path[place + 1 :]
    yield path


def _roots_above(root: str) -> Iterator[str]:
    is_absolute = root.startswith("/") or root[1:2] == ":"
    for end in _endings(root[:-1]) if root else ():
        above = root[: len(root) - 1 - len(end)]
        if above or not is_absolute:
            yield above


def _unique(pairs: Iterable[tuple[str, str | None]]) -> dict[str, str | None]:
    """Each key's item, or None where it has several."""
    found: dict[str, str | None] = {}
    for key, item in pairs:
        if found.setdefault(key, item) != item:
            found[key] = None
    return found


def _best(options: list[tuple[float, tuple]]) -> tuple | None:
    """The option with the most votes, unless there is a tie."""
    most = max((votes for votes, _ in options), default=0)
    leaders = [option for votes, option in options if votes == most]
    return leaders[0] if len(leaders) == 1 else None
