"""Opens a user's text file, and refuses one that is too large before any of it is parsed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tdsim.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 5_000_000
MAX_LINE = 4_000_000  # characters
HEADER_LINES = 30  # a header is looked for among so many

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def shown_name(path: str | os.PathLike[str]) -> str:
    """A path as it can be put in a message."""
    name = os.fspath(path)
    return name if name.isprintable() else ascii(name)


@contextmanager
def open_text(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Every line end reads as a newline. A byte that is not UTF-8 reads as a lone surrogate."""
    file = Path(os.path.expanduser(path))  # noqa: PTH111 (never raises)
    problem = None
    try:
        if file.suffix.lower() in _WORKBOOKS:
            problem = "A workbook cannot be read. Save the sheet as CSV (UTF-8)."
        elif not file.is_file():
            problem = "This is not a file." if file.exists() else "There is no such file."
        elif file.stat().st_size > MAX_BYTES:
            problem = f"The file is larger than the limit of {MAX_BYTES / 1e6:g} MB."
        else:
            with file.open(encoding="utf-8-sig", errors="surrogateescape") as text:
                if not (problem := _problem_with(text)):
                    text.seek(0)
                    yield text
    except OSError as error:
        problem = f"The file cannot be read: {error.strerror}."
    if problem:
        raise InputError(f"{shown_name(path)}: {problem}")


def _problem_with(text: TextIO) -> str | None:
    lines, blank = 0, True
    while block := text.read(MAX_LINE):
        if "\0" in block:
            line = lines + block.count("\n", 0, block.index("\0")) + 1
            return f"line {line}: This is not UTF-8 text: it has a zero byte. Save it as UTF-8."
        if len(block) == MAX_LINE and "\n" not in block:
            return f"line {lines + 1}: It is longer than the limit of {MAX_LINE:,} characters."
        lines, blank = lines + block.count("\n"), blank and block.isspace()
        if lines > MAX_ROWS + HEADER_LINES:
            return f"The file has more than the limit of {MAX_ROWS:,} rows."
    return "The file is empty." if blank else None
