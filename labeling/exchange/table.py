"""Labels as a table: Warmer's CSV, and tables as people and other tools save them."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice

from index import tables
from index.errors import WarmerError
from index.tables import SEPARATORS, plain
from index.writing import csv_bytes, original_text
from labeling.exchange.matching import Matcher
from labeling.exchange.records import PERSON, PREDICTION, DataSet, Entry, Row, Sheet

COLUMNS = ["id", "path", "start", "stop", "label", "source", "confidence"]
ONE_LABEL = ("label", "labels", "class", "category", "choice")
SEVERAL_LABELS = ("keywords", "tags")
NO_LABEL = ("n/a", "#n/a", "nan", "null", "-", "?", "#div/0!", "#ref!", "#value!")
SAMPLE = 100_000  # characters that show the separator and the column of names


def render(data: DataSet) -> bytes:
    return as_bytes(chain([COLUMNS], *map(cells, data.entries)))


def cells(entry: Entry) -> list[list[object]]:
    """A row for each class, so that no name can be taken for a separator; one with no label for none."""
    place = [entry.id, str(entry.path or ""), entry.start, entry.stop]
    return [[*place, name, entry.source, confidence] for name, confidence in entry.scored() or [("", None)]]


def as_bytes(rows: Iterator[list]) -> bytes:
    return csv_bytes(rows, errors="backslashreplace")  # one odd file name must not spoil the encoding


@dataclass(frozen=True)
class Layout:
    first: int  # the first row of data
    label: int
    splits: bool = False  # whether a cell holds several labels
    source: int | None = None


def read(text: str, name: str, matcher: Matcher) -> Sheet:
    """A table with a column of ids or paths, and one of labels. The ids show where the data is."""
    separator, column, first = _find_names(text, name, matcher)

    def rows(start: int) -> Iterator[list[str]]:
        return islice(tables.rows(io.StringIO(text, newline=""), separator, name), start, None)

    layout = _from_header(list(islice(rows(0), first)), column) or _bare(rows(first), first, column, name)
    entries = [
        (original_text(_cell(row, column)), _cell(row, layout.label), _source(_cell(row, layout.source)))
        for row in rows(layout.first)
        if _cell(row, column).strip()
    ]
    between = r"[,;|]" if any(re.search(r"[,;|]", cell) for _, cell, _ in entries) else r"\s"

    @cache
    def classes(cell: str, source: str) -> tuple[str, ...] | None:
        if source:  # Warmer's own rows mean what they say
            return (original_text(cell),) if cell.strip() else ()
        return tuple(filter(None, map(_label, re.split(between, cell) if layout.splits else [cell]))) or None

    return Sheet([Row(item, classes(cell, source), source == PREDICTION) for item, cell, source in entries])


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _source(cell: str) -> str:
    source = cell.strip().lower()
    return source if source in (PERSON, PREDICTION) else ""


def _find_names(text: str, name: str, matcher: Matcher) -> tuple[str, int, int]:
    """The separator and the column that name the most items, and the first row that names one."""
    options = []
    for separator in SEPARATORS:
        columns = defaultdict(list)
        for place, row in enumerate(tables.split(text[:SAMPLE], separator, name)):
            for column, cell in enumerate(row if len(row) > 1 else []):
                columns[column].append((place, original_text(cell)))
        for column, entries in columns.items():
            items = matcher.match(cell for _, cell in entries)
            if places := [place for place, cell in entries if items[cell]]:
                options.append((len(set(items.values()) - {None}), separator, column, places[0]))
    if not options:
        raise matcher.nothing_found(name)
    return max(options, key=lambda option: option[0])[1:]


def _from_header(above: list[list[str]], names: int) -> Layout | None:
    for place in reversed(range(len(above))):
        titles = list(map(plain, above[place]))
        for column, title in enumerate(titles):
            if title in ONE_LABEL + SEVERAL_LABELS and column != names:
                source = titles.index("source") if "source" in titles else None
                return Layout(place + 1, column, title in SEVERAL_LABELS, source)
    return None


def _bare(rows: Iterator[list[str]], first: int, names: int, name: str) -> Layout:
    others = {column for row in rows for column, cell in enumerate(row) if cell.strip()} - {names}
    if len(others) != 1:
        raise WarmerError(f"Cannot tell which column of {name} holds the labels: head it 'label'.")
    return Layout(first, others.pop())


def _label(cell: str) -> str:
    """One spelling for a label, even when a spreadsheet has turned 1 into 1.0. Empty when there is none."""
    label = plain(unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"\d+(\.\d+)?(e[+-]\d\d)|\d+\.0+", label) and float(label).is_integer():
        return str(int(float(label)))
    return "" if label in NO_LABEL else " ".join(original_text(cell).split())
