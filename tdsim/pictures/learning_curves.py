"""From a measure of each episode to a chart that can be read."""

from collections.abc import Mapping, Sequence

import numpy as np

from tdsim.errors import InputError
from tdsim.model.world import FloatArray
from tdsim.parsing import choice
from tdsim.pictures.notation import short
from tdsim.pictures.panels import Chart, Line, Panel, Scale

MEASURES = {
    "return": "return",
    "length": "steps in the episode",
    "reward": "sum of rewards",
    "rmse": "RMS error",
}
MOST_POINTS = 1000
OFF_THE_CHART = "Early episodes go off the chart"


def episode_line(label: str, first: int, y: FloatArray, se: FloatArray | None = None) -> Line:
    return Line(label, np.arange(first, first + len(y), dtype=float), y, se)


def _in_groups(line: Line, size: int) -> Line:
    """The standard errors are averaged too, which can only overstate them."""
    starts = np.arange(0, len(line.x), size)
    sizes = np.diff(starts, append=len(line.x))

    def means(values: FloatArray) -> FloatArray:
        return np.asarray(np.add.reduceat(values, starts) / sizes)

    se = None if line.se is None else means(line.se)
    return line._replace(x=means(line.x), y=means(line.y), se=se)


def _without_the_first_flailing(lines: Sequence[Line]) -> tuple[tuple[float, float] | None, str]:
    """Early episodes can be a hundred times worse than the rest, and would flatten them."""
    if min(len(line.y) for line in lines) < 50:
        return None, ""
    every = np.concatenate([line.y for line in lines])
    later = np.concatenate([line.y[len(line.y) // 10 :] for line in lines])
    room = max(np.ptp(later), abs(np.median(later)))
    if not np.ptp(every) > 3 * room > 0:
        return None, ""
    low, high = max(every.min(), later.min() - room), min(every.max(), later.max() + room)
    worst = every.min() if low - every.min() > every.max() - high else every.max()
    margin = (high - low) / 25
    return (low - margin, high + margin), f"{OFF_THE_CHART}, to {short(worst)}."


def curve_chart(
    title: str,
    caption: str,
    lines: Sequence[Line],
    measure: str,
    unit: str = "episode",
    *,
    in_groups: bool = True,
) -> Chart:
    if not all(len(line.x) for line in lines):
        raise InputError(f"No {unit} has finished yet, so there is no curve.")
    size = -(-max(len(line.x) for line in lines) // MOST_POINTS)
    notes, limits = [caption], None
    if size > 1 and in_groups:
        lines = [_in_groups(line, size) for line in lines]
        notes.append(f"Each point is the mean of {size:,} {unit}s.")
    if measure in MEASURES and measure != "rmse":
        limits, clipping = _without_the_first_flailing(lines)
        notes.append(clipping)
    coloured = [line._replace(colour=index) for index, line in enumerate(lines)]
    panel = Panel("", Scale(unit), Scale(MEASURES.get(measure, measure), limits), coloured)
    return Chart(title, " ".join(filter(None, notes)), [panel])


def chosen_measure(show: str | None, columns: Mapping[str, object]) -> str:
    """By default the error, where it was measured, and otherwise the return."""
    if show is None:
        return "rmse" if "rmse" in columns else "return"
    names = [name for name in columns if not name.endswith("_se") and name in (*MEASURES, show)]
    if show == "rmse" and show not in names:
        raise InputError("The error was not measured. Ask for it with rmse=True, or --rmse.")
    return choice("measure", show, names)
