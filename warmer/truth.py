"""Known classes of a collection's items, from its folders or from a labels file."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from index.errors import WarmerError
from index.tables import SEPARATORS, Names, plain, read_text, split

ONE_LABEL = ("label", "labels", "class", "category")
SEVERAL_LABELS = ("keywords", "tags")
NO_LABEL = ("n/a", "#n/a", "nan", "null", "-", "?", "#div/0!", "#ref!", "#value!")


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
            truth.classes[plain(folder.rpartition("/")[2])].add(item)
            truth.judged.add(item)
    if len(truth.classes) < 2:
        raise WarmerError("To evaluate, put each class in a folder of its own, or give a labels file.")
    return truth


def from_file(path: Path, ids: list[str], folder: Path | None) -> Truth:
    """A table with a column of ids or paths, and one of labels. The ids show where the data is."""
    names = Names(ids, folder)
    text = read_text(path)
    tables = [split(text[:100_000], separator, path) for separator in SEPARATORS]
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
    rows = [row + [""] * (id_column + 1 - len(row)) for row in split(text, separator, path)]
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
        for column, title in enumerate(map(plain, rows[place])):
            if title in ONE_LABEL + SEVERAL_LABELS and column != id_column:
                return place + 1, column, title in SEVERAL_LABELS
    others = {column for row in rows[first:] for column, cell in enumerate(row) if cell} - {id_column}
    if len(others) != 1:
        raise WarmerError(f"Cannot tell which column of {path} holds the labels: head it 'label'.")
    return first, others.pop(), False


def _label(cell: str) -> str:
    """One spelling for a label, even when a spreadsheet has turned 1 into 1.0. Empty when there is none."""
    label = plain(unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"\d+(\.\d+)?(e[+-]\d\d)|\d+\.0+", label) and float(label).is_integer():
        return str(int(float(label)))
    return "" if label in NO_LABEL else label
