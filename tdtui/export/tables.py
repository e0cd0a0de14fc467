"""Steps and tables as rows, for the command line and for export."""

import csv
import math
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from tdsim import learned
from tdsim.records import TRACE_FIELDS, Step
from tdsim.runtime.tables import Tables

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


def trace_rows(steps: Iterable[Step]) -> Iterator[tuple[Any, ...]]:
    """A row for each update, and one for each step that made none."""
    for step in steps:
        transition = tuple(getattr(step, name) for name in TRACE_FIELDS)
        for update in step.updates:
            yield (
                *transition,
                *update[:7],
                update.trace,
                update.table,
                update.planned,
                update.correction,
                None,
            )
        if not step.updates:
            policy = " ".join(a for a, share in (step.improved_policy or {}).items() if share)
            yield *transition, *[None] * (len(UPDATE_COLUMNS) - 1), policy or None


def write_tables(file: TextIO, tables: Tables) -> None:
    """A row for each entry of the table."""
    columns = learned.columns(tables)
    write_csv(file, columns, zip(*columns.values(), strict=True))
