"""Known classes of a collection's items, from its folders or from a labels file."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from index.errors import WarmerError

SEPARATORS = ",;\t|"
ONE_LABEL = ("label", "labels", "class", "category")
SEVERAL_LABELS = ("keywords", "tags")
NO_LABEL = ("n/a", "#n/a", "nan", "null", "-", "?", "#div/0!", "#ref!", "#value!")
MAX_BYTES = 500_000_000


@dataclass
class Truth:
    classes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # ids by class
    judged: set[str] = field(default_factory=set)
    unmatched: list[str] = field(default_factory=list)  # entries of the file that name no item


def from_folders(ids: list[str]) -> Truth:
    """An item's class is the name of the folder that holds it."""
    truth = Truth()
    for item in ids:
        if folder := item.rpartition("/")[0]:
            truth.classes[_plain(folder.rpartition("/")[2])].add(item)
            truth.judged.add(item)
    if len(truth.classes) < 2:
        raise WarmerError("To evaluate, put each class in a folder of its own, or give a labels file.")
    return truth


def from_file(path: Path, ids: list[str], folder: Path | None) -> Truth:
    """A table with a column of ids or paths, and one of labels. The ids show where the data is."""
    names = _Names(ids, folder)
    text = _read_text(path)
    tables = [_rows(path, text[:100_000], separator) for separator in SEPARATORS]
    votes = Counter(
        (separator, column)
        for separator, table in zip(SEPARATORS, tables, strict=True)
        for row in table
        for column, cell in enumerate(row)
        if len(row) > 1 and names.find(cell)
    )
    if not votes:
        raise WarmerError(
            f"No row of {path} has a label beside an item of the collection, such as {ids[0]!r}."
        )
    (separator, id_column), _ = votes.most_common(1)[0]
    rows = [row + [""] * (id_column + 1 - len(row)) for row in _rows(path, text, separator)]
    first = next(place for place, row in enumerate(rows) if names.find(row[id_column]))
    start, column, splits = _label_column(path, rows, first, id_column)

    truth = Truth()
    entries = [
        (row[id_column], row[column] if column < len(row) else "") for row in rows[start:] if row[id_column]
    ]
    between = r"[,;|]" if any(re.search(r"[,;|]", cell) for _, cell in entries) else r"\s"
    for name, cell in entries:
        if (item := names.find(name)) is None:
            truth.unmatched.append(name)
            continue
        for label in filter(None, map(_label, re.split(between, cell) if splits else [cell])):
            truth.classes[label].add(item)
            truth.judged.add(item)
    return truth


def _label_column(path: Path, rows: list[list[str]], first: int, id_column: int) -> tuple[int, int, bool]:
    """The first row of data, the column of labels, and whether its cells hold several."""
    for place in reversed(range(first)):
        for column, title in enumerate(map(_plain, rows[place])):
            if title in ONE_LABEL + SEVERAL_LABELS and column != id_column:
                return place + 1, column, title in SEVERAL_LABELS
    others = {column for row in rows[first:] for column, cell in enumerate(row) if cell} - {id_column}
    if len(others) != 1:
        raise WarmerError(f"Cannot tell which column of {path} holds the labels: head it 'label'.")
    return first, others.pop(), False


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise WarmerError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a labels file.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise WarmerError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise WarmerError(f"Cannot read {path}: {error.strerror}.") from error


def _rows(path: Path, text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise WarmerError(f"Cannot read {path} near line {reader.line_num}: {error}.") from error


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _label(cell: str) -> str:
    """One spelling for a label, even when a spreadsheet has turned 1 into 1.0. Empty when there is none."""
    label = _plain(unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"\d+(\.\d+)?(e[+-]\d\d)|\d+\.0+", label) and float(label).is_integer():
        return str(int(float(label)))
    return "" if label in NO_LABEL else label


class _Names:
    """Finds an item from its id, or from its path as another system spells it."""

    def __init__(self, ids: list[str], folder: Path | None) -> None:
        self._exact = set(ids)
        self._prefix = f"{_plain(folder.as_posix())}/" if folder else ""
        spellings = Counter(map(_plain, ids))
        self._loose = {_plain(item): item for item in ids if spellings[_plain(item)] == 1}

    def find(self, name: str) -> str | None:
        if name in self._exact:
            return name
        return self._loose.get(_plain(name).replace("\\", "/").removeprefix("./").removeprefix(self._prefix))
