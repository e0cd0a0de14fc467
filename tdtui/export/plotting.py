"""Figures as PNG, SVG or PDF files, through matplotlib."""

import io
import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from tdsim.errors import InputError, quoted
from tdsim.extras import require_extra
from tdsim.figures.result import Panel, Result
from tdtui.figures.picture import line_ink
from tdtui.terminal.palette import LIGHT
from tdtui.terminal.symbols import num

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

FORMATS = ("png", "svg", "pdf")
DASHES = {"solid": "-", "dashed": "--", "reference": ":"}
WIDTH, HEIGHT = 10.0, 6.0  # inches
FEW_POINTS = 15  # a line with no more than this shows them


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Raise now whatever would stop `save_figure`, before the figure is computed."""
    if path.suffix.lower()[1:] not in FORMATS:
        raise InputError(
            f"--out needs a name that ends in .png, .svg or .pdf, not {quoted(path.name)}. "
            "For the data, use --format csv or --format json."
        )
    if path.is_dir():
        raise InputError(f"{path} is a folder.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists already. Add --force to replace it.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"There is no permission to write {path}.")
    require_extra("plot", "--out")


def _plot_panel(axes: "Axes", panel: Panel, result: Result) -> None:
    for line in panel.lines:
        colour, reference = line_ink(line, result, LIGHT).fg, line.style == "reference"
        marker = "o" if len(line.x) <= FEW_POINTS and not reference else ""
        axes.plot(
            line.x, line.y, color=colour, linestyle=DASHES[line.style], label=line.label,
            linewidth=1.7, marker=marker, markersize=3.5,
        )  # fmt: skip
        if line.se is not None:
            low, high = line.y - line.se, line.y + line.se
            axes.fill_between(line.x, low, high, color=colour, alpha=0.18, linewidth=0)
    for scale, letter, axis in ((panel.x, "x", axes.xaxis), (panel.y, "y", axes.yaxis)):
        axes.set(**{f"{letter}label": scale.title})
        if scale.logarithmic:
            axes.set(**{f"{letter}scale": "log"})
            axis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1 else num(value))
        if scale.limits:
            low_end, high_end = scale.limits
            room = 0 if scale.logarithmic else (high_end - low_end) / 100  # for lines on the edge
            axes.set(**{f"{letter}lim": (low_end - room, high_end + room)})
    if panel.x.names:
        axes.set_xticks(range(1, len(panel.x.names) + 1), panel.x.names)
    axes.set_title(panel.title, fontsize=12)
    axes.grid(color="#e8ebf0")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def save_figure(result: Result, path: Path, *, overwrite: bool = False) -> None:
    check_destination(path, overwrite=overwrite)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(WIDTH, HEIGHT), layout="constrained")
    figure.suptitle(result.title, fontsize=15, fontweight="bold")
    handles: dict[str, Artist] = {}
    for index, panel in enumerate(result.panels, 1):
        axes = figure.add_subplot(1, len(result.panels), index)
        _plot_panel(axes, panel, result)
        handles |= {str(line.get_label()): line for line in axes.get_lines()}
    labels = [textwrap.fill(label, 22) for label in handles]
    figure.legend(list(handles.values()), labels, loc="outside right upper", frameon=False)
    bands = any(line.se is not None for panel in result.panels for line in panel.lines)
    size = f"{result.status.capitalize()}{'; bands are ± 1 standard error' * bands}."
    caption = textwrap.fill(" ".join([result.caption, size, *result.notes]), 135)
    figure.supxlabel(caption, x=0.01, ha="left", fontsize=9.5, color=LIGHT.dim.fg)

    image = io.BytesIO()  # so that a failure leaves no half-written file
    figure.savefig(image, format=path.suffix.lower()[1:], dpi=200)
    with path.open("wb" if overwrite else "xb") as file:
        file.write(image.getbuffer())
