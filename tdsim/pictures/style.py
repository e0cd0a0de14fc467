"""Colours, headings and axes. The colours are those of the simulator's light theme."""

import textwrap
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb

from tdsim.pictures.value_table import ValueTable

INK, DIM, RULE, FAINT, PAPER = "#14181f", "#566072", "#a9b2c2", "#e8ebf0", "#ffffff"
WALL, GOAL, HAZARD, NO_VALUE = "#3d4559", "#6fd07d", "#f3b4b4", "#ecebe8"
SERIES = ("#0a62b0", "#d97706", "#c2187a", "#16752b", "#5b3fc4", "#c4211c", INK, DIM)
# All are light enough for dark text.
HEAT = LinearSegmentedColormap.from_list(
    "heat", ["#eef5fd", "#cbe1f7", "#a2cbf0", "#77b3e6", "#4a9bdb"]
).with_extremes(bad=NO_VALUE)
ORDERED = LinearSegmentedColormap.from_list("ordered", [SERIES[i] for i in (5, 1, 3, 0, 4, 2)])
# Names come from users' files, so neither dollar signs nor backslashes may mean anything.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}

Limits = tuple[float, float]


def limits_of(table: ValueTable) -> Limits:
    """The range that colours cover. A few very bad actions must not flatten all the others."""
    coloured = ~table.world.terminal & np.isfinite(table.v) & ~table.is_untouched
    if not coloured.any():
        return np.nan, np.nan
    v = table.v[coloured]
    shown = v if table.q is None else table.q[coloured]
    low, high = min(v.min(), np.nanquantile(shown, 0.15, method="higher")), v.max()
    # Values that hardly differ must not look as far apart as can be.
    room = max(0.0, max(abs(low), abs(high), 1e-12) / 5 - (high - low)) / 2
    return float(low - room), float(high + room)


def heat(limits: Limits) -> ScalarMappable:
    return ScalarMappable(Normalize(*np.nan_to_num(limits)), HEAT)


def ink_on(background: Any) -> str:
    """Black or white, whichever stands out more."""
    return INK if np.array(to_rgb(background)) ** 2.2 @ (0.2126, 0.7152, 0.0722) > 0.2 else PAPER


def clipped(name: str, longest: int = 18) -> str:
    return name if len(name) <= longest else name[: longest - 1] + "…"


def caption_in(axes: Axes) -> str:
    texts = (text.get_text() for text in axes.texts if text.get_gid() == "caption")
    return " ".join(next(texts, "").split())


def add_heading(axes: Axes, title: str, caption: str, room_for: str = "") -> None:
    """Above the picture, at its left edge, wrapped to its width. `room_for` is a longer caption."""
    for earlier in [text for text in axes.texts if text.get_gid() == "caption"]:
        earlier.remove()
    if not (title or caption):
        return
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    scale = 0.8 if inches < 4 else 1  # one of several axes
    inches /= scale
    title, caption, room_for = (
        text.replace(" = ", "\xa0=\xa0") for text in (title, caption, room_for)
    )
    wrap = partial(textwrap.wrap, width=max(20, int(13 * inches)), break_on_hyphens=False)
    lines = wrap(caption)
    lines += [" "] * (len(wrap(room_for)) - len(lines))
    axes.annotate(
        "\n".join(lines), (0, 1), (0, 8), "axes fraction", "offset points",
        gid="caption", va="bottom", color=DIM, fontsize=11 * scale, linespacing=1.3, **AS_TYPED,
    )  # fmt: skip
    axes.set_title(
        textwrap.fill(title, max(12, int(7.2 * inches)), max_lines=2, placeholder="…"),
        loc="left", y=1, pad=(16 + 15 * len(lines)) * scale, fontsize=16 * scale,
        fontweight="bold", color=INK, **AS_TYPED,
    )  # fmt: skip


def tidy(axes: Axes, x_title: str, y_title: str) -> None:
    """The look of every chart."""
    axes.set_xlabel(x_title, color=DIM, fontsize=12, **AS_TYPED)
    axes.set_ylabel(y_title, color=DIM, fontsize=12, **AS_TYPED)
    axes.tick_params(which="both", color=RULE, labelcolor=INK, labelsize=11)
    axes.grid(color=FAINT)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(RULE)


def as_typed(legend: Any) -> None:
    for text in legend.get_texts():
        text.set(**AS_TYPED)
