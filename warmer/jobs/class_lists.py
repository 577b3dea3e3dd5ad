"""Read a list of class names as people type or save it."""

import re

from index.tables import plain

HEADERS = ("class", "classes", "class name", "label", "labels", "name", "category", "categories")


def class_names(text: str) -> list[str]:
    """A name on each line; or a single line of names between commas, semicolons or tabs."""
    lines = [line for line in map(_bare, text.splitlines()) if line]
    if len(lines) == 1:
        lines = [name for name in map(_bare, re.split(r"[,;\t]", lines[0])) if name]
    elif header := [place for place, line in enumerate(lines[:4]) if plain(line) in HEADERS]:
        lines = lines[header[0] + 1 :]
    spellings: dict[str, str] = {}
    for line in lines:
        spellings.setdefault(plain(line), " ".join(line.split()))
    return list(spellings.values())


def _bare(cell: str) -> str:
    """Without what a spreadsheet or a bulleted list puts around a name."""
    cell = re.sub(r"^[\s,;]+|(?<![\s,;])[\s,;]+$", "", cell)
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"').strip() if quoted else re.sub(r"^[-*•] ", "", cell)
