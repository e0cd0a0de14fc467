"""What a figure shows, as plain data that any drawing code can use."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tdsim.pictures.panels import Chart, Line, Panel, Scale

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
        return Chart(self.title, caption, self.panels, self.ordered_colours)

    def as_dict(self) -> dict[str, Any]:
        """The object that `tdtui figure --format json` prints."""
        head = {"name": self.name, "title": self.title, "caption": self.caption}
        how = {"runs": self.runs, "seed": self.seed, "notes": list(self.notes)}
        return head | how | {"panels": [panel.as_dict() for panel in self.panels]}

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A row of `CSV_COLUMNS` for each point."""
        for panel in self.panels:
            for line in panel.lines:
                errors = [None] * len(line.x) if line.se is None else line.se.tolist()
                for x, y, se in zip(line.x.tolist(), line.y.tolist(), errors, strict=True):
                    place = panel.x.names[int(x) - 1] if panel.x.names else x
                    yield panel.title, line.label, place, y, se, line.runs
