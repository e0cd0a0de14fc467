"""Steps and tables as rows, for the command line and for export."""

import csv
import math
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, TextIO

from tdsim.records import TRACE_FIELDS, Line

UPDATE_COLUMNS = (
    "update_state", "update_action", "old", "target", "rho", "alpha", "new",
    "trace", "table", "planned", "correction", "policy",
)  # fmt: skip
TRACE_COLUMNS = (*TRACE_FIELDS, *UPDATE_COLUMNS)


def _as_text(cell: Any) -> Any:
    """A name that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and math.isnan(cell):
        return None
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def write_csv(file: TextIO, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_as_text, header))
    writer.writerows(map(_as_text, row) for row in rows)


def trace_rows(lines: Iterable[Line]) -> Iterator[tuple[Any, ...]]:
    """A row for each update, and one for each step that made none."""
    transition_of = itemgetter(*TRACE_FIELDS)
    update_of = itemgetter("state", "action", "old", "target", "rho", "alpha", "new")
    for line in lines:
        transition = transition_of(line)
        for update in line["updates"]:
            extras = update.get("trace"), update.get("table"), update.get("planned", False)
            yield *transition, *update_of(update), *extras, update.get("correction"), None
        if not line["updates"]:
            policy = " ".join(a for a, share in line.get("policy", {}).items() if share)
            yield *transition, *[None] * (len(UPDATE_COLUMNS) - 1), policy or None
