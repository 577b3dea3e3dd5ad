"""Recognise a file's format, and turn what it says into labels of the collection's items."""

import json
import re
from pathlib import Path

from index.errors import WarmerError
from index.tables import MAX_BYTES, as_text, plain, read_text
from labeling.exchange import fiftyone, folders, label_studio, table
from labeling.exchange.matching import Matcher
from labeling.exchange.records import Imported, Sheet

JSON_START = re.compile(r'\s*(\[\s*(\{|\]\s*$)|\{\s*["}])')  # a table may start with `[draft] a.jpg`


def read(source: Path, ids: list[str], folder: Path | None, *, multi: bool) -> Imported:
    """A file of any format, or a folder with a subfolder for each class."""
    matcher = Matcher(ids, folder)
    if folders.is_folder(source):
        sheet = folders.read(source, matcher)
    else:
        sheet = _parse(read_text(source), str(source), matcher)
    return _labels(sheet, str(source), matcher, multi)


def read_content(content: bytes, name: str, ids: list[str], folder: Path | None, *, multi: bool) -> Imported:
    """An upload. No file is read, whatever it names."""
    if len(content) > MAX_BYTES:
        raise WarmerError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB for a table.")
    matcher = Matcher(ids, folder)
    return _labels(_parse(as_text(content, name), name, matcher), name, matcher, multi)


def _parse(text: str, name: str, matcher: Matcher) -> Sheet:
    if not JSON_START.match(text):
        return table.read(text, name, matcher)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise WarmerError(f"{name} is not valid JSON: {error}.") from error
    if isinstance(content, list):
        return label_studio.read(content, name)
    if "labels" in content:
        return fiftyone.read(content, name)
    if "data" in content:
        return label_studio.read([content], name)
    raise WarmerError(f"{name} is neither Label Studio's JSON nor FiftyOne's classification JSON.")


def _labels(sheet: Sheet, source: str, matcher: Matcher, multi: bool) -> Imported:
    named = dict.fromkeys([*sheet.classes, *(name for row in sheet.rows for name in row.classes or ())])
    first_spellings: dict[str, str] = {}
    spelling = {name: first_spellings.setdefault(plain(name), name) for name in named if name.strip()}

    items = matcher.match(row.name for row in sheet.rows if row.name not in sheet.items) | sheet.items
    if not any(items.values()) and sheet.rows:
        raise matcher.nothing_found(source)
    labels: dict[str, dict[str, None]] = {}
    unmatched, predicted = {}, set()
    for name, classes, is_prediction in sheet.rows:
        item = items[name]
        if is_prediction:
            predicted.add(item or name)
        elif item is None:
            unmatched[name] = None
        elif classes is not None:
            labels.setdefault(item, {}).update((spelling[each], None) for each in classes if each in spelling)
    if not multi:
        _refuse_several(labels, source)
    return Imported(
        {item: list(classes) for item, classes in labels.items()},
        list(unmatched),
        len(predicted - labels.keys()),
        list(first_spellings.values()),
    )


def _refuse_several(labels: dict[str, dict[str, None]], source: str) -> None:
    for item, classes in labels.items():
        if len(classes) > 1:
            one, another, *_ = classes
            raise WarmerError(
                f"{source} gives {item!r} several labels, {one!r} and {another!r}, "
                "but this job takes one: keep one, or use a multi-label job."
            )
