"""What a figure shows, as plain data that any drawing code can use."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tdsim.pictures import drawing
from tdsim.pictures.panels import Chart, Line, Panel, Scale
from tdsim.pictures.value_table import ValueTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["CSV_COLUMNS", "Line", "Panel", "Result", "Scale"]

CSV_COLUMNS = ("panel", "series", "x", "y", "se", "runs")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    name: str
    title: str
    caption: str
    panels: list[Panel]
    runs: int  # asked for; 0 if nothing is left to chance
    seed: int
    progress: float  # exactly 1 only when the result is final
    notes: tuple[str, ...] = ()
    ordered_colours: bool = False  # the lines are steps along one quantity
    tables: list[ValueTable] = field(default_factory=list)  # some figures have these, not panels

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.status}>"

    @property
    def done(self) -> bool:
        return self.progress == 1

    @property
    def status(self) -> str:
        if not self.runs:
            return "exact" if self.done else "computing"
        size = f"{self.runs:,} run{'s' * (self.runs > 1)}"
        return (
            f"{size}, seed {self.seed}" if self.done else f"{int(self.progress * 100)}% of {size}"
        )

    @property
    def legend(self) -> list[Line]:
        """One line for each label."""
        return list({line.label: line for panel in self.panels for line in panel.lines}.values())

    @property
    def chart(self) -> Chart:
        bands = any(line.se is not None for panel in self.panels for line in panel.lines)
        size = f"{self.status.capitalize()}{'; bands are ± 1 standard error' * bands}."
        caption = " ".join([self.caption, size, *self.notes])
        return Chart(self.title, caption, self.panels, self.ordered_colours, self.tables)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw it with matplotlib, as `tdtui figure --out` does."""
        return drawing.plot(self.chart, ax)

    def as_dict(self) -> dict[str, Any]:
        """The object that `tdtui figure --format json` prints."""
        head = {"name": self.name, "title": self.title, "caption": self.caption}
        how = {"runs": self.runs, "seed": self.seed, "notes": list(self.notes)}
        tables = []
        for table in self.tables:
            values, policy = _values(table), table.policy
            policy = {state: policy[state] for state in values}
            tables.append({"title": table.title, "values": values, "policy": policy})
        return head | how | {"panels": [panel.as_dict() for panel in self.panels], "tables": tables}

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A row of `CSV_COLUMNS` for each point, and for a table's values and greedy actions."""
        for panel in self.panels:
            for line in panel.lines:
                errors = [None] * len(line.x) if line.se is None else line.se.tolist()
                for x, y, se in zip(line.x.tolist(), line.y.tolist(), errors, strict=True):
                    place = panel.x.names[int(x) - 1] if panel.x.names else x
                    yield panel.title, line.label, place, y, se, line.runs
        for table in self.tables:
            policy = table.policy
            for state, value in _values(table).items():
                yield table.title, "value", state, value, None, self.runs
                for action in policy[state]:
                    yield table.title, action, state, 1 / len(policy[state]), None, self.runs


def _values(table: ValueTable) -> dict[str, float]:
    shown = np.flatnonzero(~table.world.terminal & np.isfinite(table.v))
    return {table.world.states[state]: float(table.v[state]) for state in shown}
