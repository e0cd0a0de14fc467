"""Cells, numbers and arrows. A cell is one unit wide, and y runs down the page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PolyCollection
from matplotlib.text import Text

from tdsim.model.world import FloatArray
from tdsim.pictures.notation import format_for
from tdsim.pictures.style import AS_TYPED, INK, PAPER, Limits, heat
from tdsim.pictures.value_table import ValueTable

LETTER_WIDTH = 0.62  # of the font's size, on average
SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
# As complex numbers, pointing right, so that multiplying turns them.
ARROW = np.array([-0.07j, 0.52 - 0.07j, 0.52 - 0.3j, 1, 0.52 + 0.3j, 0.52 + 0.07j, 0.07j])
SLIM_ARROW = np.array([-0.04j, 0.7 - 0.04j, 0.7 - 0.17j, 1.1, 0.7 + 0.17j, 0.7 + 0.04j, 0.04j])
DOT = np.exp(2j * np.pi * np.arange(20) / 20)

Move = tuple[int, int]  # rows down, columns right


class Label(Text):
    """Text whose size is in cells, so that it fits them in a picture of any size."""

    height = 1.0

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        pixels = self.axes.bbox.width / np.ptp(self.axes.get_xlim())
        self.set_fontsize(max(1, self.height * pixels / renderer.points_to_pixels(1)))
        super().draw(renderer)


class Board:
    """Collects shapes, and hands them to matplotlib together, which is far quicker."""

    def __init__(self, axes: Axes, table: ValueTable, limits: Limits) -> None:
        self.axes, self.heat, self.text = axes, heat(limits), format_for(table.numbers)
        self._table = table
        self._shapes: dict[tuple[int, str, float], list[tuple[Any, Any]]] = defaultdict(list)

    @cached_property
    def v_colours(self) -> FloatArray:
        """Red, green, blue and opacity for each state."""
        return self._colours(np.where(self._table.is_untouched, np.nan, self._table.v))

    @cached_property
    def q_colours(self) -> FloatArray:
        assert self._table.q is not None
        return self._colours(np.where(self._table.is_untouched[:, None], np.nan, self._table.q))

    def _colours(self, values: FloatArray) -> FloatArray:
        return np.asarray(self.heat.cmap(self.heat.norm(np.ma.masked_invalid(values))))

    def fill(self, corners: Any, colour: Any, edge: str = PAPER, width: float = 1.5) -> None:
        self._shapes[1, edge, width].append((corners, colour))

    def cell(self, x: float, y: float, colour: Any, size: Sequence[float] = (1, 1)) -> None:
        self.fill(SQUARE * size + (x, y), colour)

    def _mark(self, points: Any, colour: Any) -> None:
        self._shapes[3, "none", 0].append((np.column_stack([points.real, points.imag]), colour))

    def dot(self, x: float, y: float, radius: float, colour: Any) -> None:
        self._mark(complex(x, y) + radius * DOT, colour)

    def arrows(self, x: float, y: float, moves: Sequence[Move], length: float, colour: Any) -> None:
        """Several start from one point. One alone is centred there, and is longer."""
        crowded = len(moves) > 1 and any(down and right for down, right in moves)
        for down, right in moves:
            if not (down or right):
                self._mark(complex(x, y) + length * 0.45 * np.append(DOT, DOT[0]), colour)
                continue
            shape = (ARROW - 0.5) * 1.6 if len(moves) == 1 else SLIM_ARROW if crowded else ARROW
            turn = complex(right, down) / abs(complex(right, down))
            self._mark(complex(x, y) + length * turn * shape, colour)

    def label(
        self, x: float, y: float, text: str, size: float, *, room: float = 0.0, **style: Any
    ) -> None:
        """With `room`, it shrinks until it is no wider than that."""
        style = {"ha": "center", "va": "center_baseline", "color": INK, **style, **AS_TYPED}
        label = Label(x, y, text, zorder=4, clip_on=False, in_layout=False, **style)
        longest = max(map(len, text.splitlines()), default=0)
        label.height = min(size, room / (LETTER_WIDTH * longest)) if room and longest else size
        self.axes.add_artist(label)

    def value(
        self, x: float, y: float, value: float, size: float, room: float, **style: Any
    ) -> None:
        self.label(x, y, self.text(value), size, room=room, **style)

    def line(self, points: Iterable[Sequence[float]], colour: str, width: float) -> None:
        x, y = zip(*points, strict=True)
        self.axes.plot(x, y, color=colour, linewidth=width, zorder=2, clip_on=False)

    def finish(self, left: float, top: float, right: float, bottom: float) -> None:
        for (layer, edge, width), shapes in self._shapes.items():
            corners, colours = zip(*shapes, strict=True)
            self.axes.add_collection(
                PolyCollection(
                    corners, facecolors=colours, edgecolors=edge, linewidths=width, zorder=layer
                )
            )
        self.axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", anchor="NW")
        self.axes.set_axis_off()


def inches(width: float, height: float, per_cell: float) -> tuple[float, float]:
    """The size of a board that fits a slide, leaving room for its heading."""
    per_cell = min(per_cell, 12.5 / width, 7.5 / height)
    return max(width * per_cell, 5.0) + 0.2, height * per_cell + 1.0
