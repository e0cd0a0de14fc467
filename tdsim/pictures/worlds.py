"""Which picture suits a world, and a film of such pictures."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from tdsim.model import layouts
from tdsim.model.world import World
from tdsim.pictures import games, graphs, grids, lines, listing
from tdsim.pictures.style import Limits, add_heading, limits_of
from tdsim.pictures.value_table import ValueTable

FILM_DPI, FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 90, 350, 2500


class Painter(NamedTuple):
    size: Callable[[ValueTable], tuple[float, float]]  # in inches
    draw: Callable[[Axes, ValueTable, Limits], None]
    has_room_for_q: Callable[[World], bool] = lambda _: False
    marks_actions: bool = True
    shades: bool = True


BY_LAYOUT: dict[type, Painter] = {
    layouts.GridLayout: Painter(grids.size, grids.draw, grids.has_room_for_q),
    layouts.LineLayout: Painter(
        lines.size, lines.draw, lines.has_room_for_q, marks_actions=False, shades=False
    ),
    layouts.GamblerLayout: Painter(lines.gambler_size, lines.draw_gambler, shades=False),
    layouts.BlackjackLayout: Painter(games.blackjack_size, games.draw_blackjack, lambda _: True),
    layouts.TaxiLayout: Painter(games.taxi_size, games.draw_taxi),
}


def painter_for(world: World) -> Painter:
    if type(world.layout) in BY_LAYOUT:
        return BY_LAYOUT[type(world.layout)]
    for module in (graphs, listing):
        if module.fits(world):
            return Painter(module.size, module.draw, module.has_room_for_q)
    return BY_LAYOUT[layouts.LineLayout]


def _fitted(table: ValueTable) -> ValueTable:
    """Without the action values, if they would be too small to read."""
    return table if painter_for(table.world).has_room_for_q(table.world) else replace(table, q=None)


def size(table: ValueTable) -> tuple[float, float]:
    return painter_for(table.world).size(_fitted(table))


def _caption(table: ValueTable) -> str:
    painter = painter_for(table.world)
    what = table.v_is if _fitted(table).q is None else "Action values"
    if painter.marks_actions and table.world.width > 1:
        what += f" and {table.actions_are} actions"
    grey = painter.shades and (table.is_untouched & ~table.world.terminal).any()
    return table.caption and f"{what}. {table.caption}" + " Grey: not yet visited." * bool(grey)


def draw(axes: Axes, table: ValueTable, limits: Limits | None = None, room_for: str = "") -> None:
    table = _fitted(table)
    add_heading(axes, table.title, _caption(table), room_for)
    painter_for(table.world).draw(axes, table, limits or limits_of(table))


def figure_of(table: ValueTable, limits: Limits | None = None, room_for: str = "") -> Figure:
    figure = Figure(size(table), layout=ConstrainedLayoutEngine(w_pad=0.15, h_pad=0.12))
    draw(figure.add_subplot(), table, limits, room_for)
    return figure


def film(tables: Sequence[ValueTable], progress: Callable[[float], None]) -> bytes:
    """A GIF. A colour means the same value in every frame, and the picture stays in its place."""
    lows, highs = zip(*(limits_of(_fitted(table)) for table in tables), strict=True)
    frames, place, longest = [], None, max(map(_caption, tables), key=len)
    for table in reversed(tables):
        figure = figure_of(table, (np.fmin.reduce(lows), np.fmax.reduce(highs)), longest)
        figure.set_dpi(FILM_DPI)
        if place is not None:
            figure.set_layout_engine("none")
            figure.axes[0].set_position(place)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        place = figure.axes[0].get_position(original=True)
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        frames.append(image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE))
        progress(len(frames) / len(tables))
    file, (first, *rest) = io.BytesIO(), frames[::-1]
    durations = [FRAME_MILLISECONDS] * len(rest) + [LAST_FRAME_MILLISECONDS]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
