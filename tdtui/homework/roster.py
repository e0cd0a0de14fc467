"""The students' names, from a class list as a spreadsheet saves it, and their files' names."""

import hashlib
import re
import unicodedata
from itertools import islice
from pathlib import Path

from tdsim.errors import quoted
from tdsim.sheets.files import HEADER_LINES, open_text, shown_name
from tdsim.sheets.reading import Wanted, find_header, sheet_from_text
from tdsim.sheets.sheet import Sheet

MOST_STUDENTS = 10_000
LONGEST_NAME = 120
LONGEST_STEM = 100  # bytes

_HEADED = Wanted(
    {
        "name": ("full name", "student name", "student", "students", "names", "display name"),
        "first name": ("given name", "forename", "first"),
        "last name": ("surname", "family name", "last"),
        "id": ("student id", "id number", "student number", "username", "login", "email",
               "email address"),
    }
)  # fmt: skip
_CELLS = tuple(f"cell {k} of a list with no header" for k in range(3))
_BARE = Wanted(dict.fromkeys(_CELLS, ()), without_header=_CELLS)
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|answers|.*\.key", re.IGNORECASE)


def _columns(sheet: Sheet, *names: str) -> list[list[str]]:
    return [sheet.names(name) if name in sheet else [""] * len(sheet) for name in names]


def _names(sheet: Sheet) -> list[str]:
    if _CELLS[0] in sheet:  # `Lovelace, Ada` is one name, and a number or an address is no part
        rows = [list(filter(None, row)) for row in zip(*_columns(sheet, *_CELLS), strict=True)]
        words = ([cell for cell in row if not re.search(r"[\d@]", cell)] for row in rows)
        return [", ".join(own or row[:1]) for own, row in zip(words, rows, strict=True)]
    names = []
    for name, first, last, key in zip(*_columns(sheet, *_HEADED.columns), strict=True):
        # Beside one part of a name, the column `name` is the other part.
        parts = (first, last) if first and last else (first, name, last)
        names.append(" ".join(filter(None, parts)) or key)
    return names


def read_roster(path: Path) -> list[str]:
    with open_text(path) as text:
        header = find_header(list(islice(text, HEADER_LINES)), _HEADED)
        text.seek(0)
        # Parted at its space, the name `Student 1` would pass for a header.
        wanted = _HEADED if header and header[1] != " " else _BARE
        sheet = sheet_from_text(text, wanted, shown_name(path))
    if len(sheet) > MOST_STUDENTS:
        raise sheet.error(MOST_STUDENTS, f"There can be up to {MOST_STUDENTS:,} students.")
    names = [" ".join(name.split()) for name in _names(sheet)]
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if not 0 < len(name) <= LONGEST_NAME or "Cc" in map(unicodedata.category, name):
            problem = f"{quoted(name)} is not a name of up to {LONGEST_NAME} printable characters."
            raise sheet.error(row, problem)
        if (first := rows.setdefault(file_stem(name).casefold(), row)) != row:
            raise sheet.error(
                row,
                f"{quoted(name)} is on {sheet.place(first)} too. Tell the two apart, as by "
                "adding an initial or a number to this one.",
            )
    return names


def file_stem(name: str) -> str:
    """The name itself, if that is safe on every system and for LaTeX.

    Otherwise it ends in a code, so that two such names never share a file.
    """
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " -_.,'()" else "_" for c in name)
    stem = "".join(kept).encode()[:LONGEST_STEM].decode(errors="ignore").strip(" .-")
    stem = re.sub(r"\.\.+", "_", stem)
    if stem == name and not _RESERVED.fullmatch(name):
        return name
    return f"{stem.replace('.', '_') or '_'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
