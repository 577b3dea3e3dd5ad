"""A folder for each class: `CLASS/labelled/ID` for a person's labels, and `CLASS/predicted/ID`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from index import scan, tables
from index.errors import WarmerError
from index.writing import fill_folder
from labeling.exchange import table
from labeling.exchange.matching import Matcher
from labeling.exchange.portable import Namer
from labeling.exchange.records import DataSet, Entry, Row, Sheet

LABELLED, PREDICTED = "labelled", "predicted"
MANIFEST = "labels.csv"  # the CSV export, with the place of each copy
UNLABELLED = "_unlabeled"  # FiftyOne's folder for pictures without a class


def write(data: DataSet, destination: Path, pictures: Callable[[Entry], Path | bytes]) -> None:
    if any(entry.path is None for entry in data.entries):
        raise WarmerError("A collection of bare vectors has no pictures to copy: export it as csv.")
    fill_folder(destination, _files(data, pictures))


def _files(data: DataSet, pictures: Callable[[Entry], Path | bytes]) -> Iterator[tuple[str, Path | bytes]]:
    classes, files = Namer(reserved=[MANIFEST, UNLABELLED]), Namer()
    for name in data.classes:
        classes.folder(name)
    rows: list[list[object]] = [[*table.COLUMNS, "copy"]]
    for entry in data.entries:
        copies = []
        if entry.classes:
            picture = pictures(entry)
            inside = files.file(f"{entry.id}.jpg" if isinstance(picture, bytes) else entry.id)
            kind = LABELLED if entry.by_person else PREDICTED
            copies = [f"{classes.folder(name)}{kind}/{inside}" for name in entry.classes]
            yield from ((copy, picture) for copy in copies)
        rows += [[*row, copy] for row, copy in zip(table.cells(entry), copies or [""], strict=True)]
    yield MANIFEST, table.as_bytes(iter(rows))


def is_folder(source: Path) -> bool:
    return os.path.isdir(source)  # noqa: PTH112 (never raises)


def read(source: Path, matcher: Matcher) -> Sheet:
    if (source / MANIFEST).is_file():
        return table.read(tables.read_text(source / MANIFEST), str(source / MANIFEST), matcher)
    rows = []
    for file in scan.scan(source).stamps:
        name, slash, inside = file.partition("/")
        if slash:
            rows.append(Row(file if matcher.exactly(file) else inside, (name,), inside.startswith(PREDICTED)))
    return Sheet(rows)
