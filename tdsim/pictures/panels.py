"""Charts as plain data that any drawing code can use."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from tdsim.errors import unknown
from tdsim.model.world import FloatArray
from tdsim.pictures.value_table import ValueTable


class Line(NamedTuple):
    """Empty until its first run has finished."""

    label: str
    x: FloatArray
    y: FloatArray
    se: FloatArray | None = None  # the standard error of y, where one is known
    runs: int = 0  # the fewest behind any point; 0 for exact values
    colour: int = 0  # lines with one number share a colour
    style: Literal["solid", "dashed", "reference", "points"] = "solid"
    tag: str = ""  # a short form of the label, to write on the curve

    def at(self, x: float) -> float:
        """The value at one of the line's own points."""
        return float(self.y[np.isclose(self.x, x)].item())

    def as_dict(self) -> dict[str, Any]:
        known = {"label": self.label, "runs": self.runs, "x": self.x.tolist(), "y": self.y.tolist()}
        return known | {"se": None if self.se is None else self.se.tolist()}


class Scale(NamedTuple):
    """An axis. Fixed limits keep the picture still while runs arrive."""

    title: str
    limits: tuple[float, float] | None = None
    logarithmic: bool = False
    names: tuple[str, ...] = ()  # what to call the positions 1, 2, …


class Panel(NamedTuple):
    title: str
    x: Scale
    y: Scale
    lines: list[Line]

    def line(self, label: str) -> Line:
        for line in self.lines:
            if line.label == label:
                return line
        raise unknown("series", label, (line.label for line in self.lines))

    def y_limits(self) -> tuple[float, float]:
        """The fixed limits, or else the range of the values that the axis can show."""
        values = np.concatenate([line.y for line in self.lines])
        values = values[(values > (0 if self.y.logarithmic else -math.inf)) & (values < math.inf)]
        found = (float(values.min()), float(values.max())) if len(values) else (1.0, 10.0)
        return self.y.limits or found

    def as_dict(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "x_label": self.x.title,
            "y_label": self.y.title,
            "x_log": self.x.logarithmic,
            "y_log": self.y.logarithmic,
            "x_names": list(self.x.names) or None,
            "series": [line.as_dict() for line in self.lines],
        }


class Chart(NamedTuple):
    title: str
    caption: str
    panels: list[Panel]
    ordered_colours: bool = False  # the lines are steps along one quantity
    tables: Sequence[ValueTable] = ()  # of one world, in place of panels

    @property
    def legends(self) -> list[list[Line]]:
        """One for the whole chart or, if its panels have no label in common, one for each."""
        each = [panel.lines for panel in self.panels]
        named = {line.label: line for lines in each for line in lines}
        return each if len(named) == sum(map(len, each)) else [list(named.values())]

    def rank(self, line: Line) -> float:
        """Its place from 0 to 1 among the colours of its legend."""
        legend = next(ls for ls in self.legends if any(each.label == line.label for each in ls))
        return line.colour / max(1, *(each.colour for each in legend))
