"""Line charts in braille dots, with axes."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tdsim.model.world import BoolArray, FloatArray, IntArray
from tdtui.terminal.canvas import Canvas, Ink, Line, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import round_up
from tdtui.terminal.symbols import count, num

DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])

# Columns of dots, and the lowest and highest share of the y axis that a curve has in each.
_Reach = tuple[IntArray, FloatArray, FloatArray]


class Series(NamedTuple):
    x: FloatArray
    y: FloatArray
    ink: Ink
    dotted: bool = False
    dashed: bool = False
    averaged: bool = True  # points that share a column are drawn as their mean
    tag: str = ""  # written next to the curve
    scattered: bool = False  # its points are not joined


class Axis(NamedTuple):
    """A logarithmic axis is wholly positive or wholly negative."""

    low: float
    high: float
    logarithmic: bool = False

    def _warp(self, values: FloatArray) -> FloatArray:
        if not self.logarithmic:
            return values
        sign = math.copysign(1, self.high)
        return np.asarray(sign * np.log(np.maximum(values * sign, 1e-300)))

    def share(self, values: FloatArray | float) -> FloatArray:
        low, high = self._warp(np.array([self.low, self.high], dtype=float))
        return np.asarray((self._warp(np.asarray(values, dtype=float)) - low) / (high - low))

    def ticks(self, most: int) -> list[float]:
        if not self.logarithmic:
            step = round_up((self.high - self.low) / max(1, most - 1))
            first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
            return [index * step for index in range(first, last + 1)]
        sign, (small, large) = math.copysign(1, self.high), sorted(map(abs, self[:2]))
        powers = range(math.floor(math.log10(small)), math.ceil(math.log10(large)) + 1)
        for digits in ((1, 2, 5), (1, 3), (1,)):
            every = [digit * 10.0**power for power in powers for digit in digits]
            ticks = [tick for tick in every if small * 0.999 <= tick <= large * 1.001]
            if len(ticks) <= most:
                break
        return [sign * tick for tick in ticks[:: 1 + (len(ticks) - 1) // max(1, most)]]


def axis_around(values: FloatArray, *, may_be_logarithmic: bool = False) -> Axis:
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    small, large = sorted((abs(low), abs(high)))
    if may_be_logarithmic and low * high > 0 and large > 12 * small:
        small = max(small, large * 1e-12)
        ends = 1 / round_up(1 / small), round_up(large)
        low, high = sorted(math.copysign(end, high) for end in ends)
        return Axis(low, high, logarithmic=True)
    step = round_up((high - low) / 5) or round_up(large / 5) or 1.0
    low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return Axis(low, high if high > low else low + step)


def _tick_label(value: float) -> str:
    return "-" * (value < 0) + count(abs(value)) if abs(value) >= 10_000 else num(value, 4)


def _averaged_reach(x: FloatArray, y: FloatArray, y_axis: Axis, size: int) -> _Reach:
    """A curve through the mean of the points in each column."""
    columns = np.rint(x.clip(0, size - 1)).astype(int)
    points = np.bincount(columns)
    used = np.flatnonzero(points)
    means = np.bincount(columns, y)[used] / points[used]
    across = np.arange(used[0], used[-1] + 1)
    shares = np.interp(across, used, y_axis.share(means).clip(-9, 9))
    # Each column reaches half way to its neighbours, so that steep lines stay joined.
    joins = np.concatenate([shares[:1], (shares[1:] + shares[:-1]) / 2, shares[-1:]])
    reach = np.array([shares, joins[1:], joins[:-1]])
    return across, reach.min(axis=0), reach.max(axis=0)


def _exact_reach(x: FloatArray, y: FloatArray, y_axis: Axis, size: int) -> _Reach:
    """All that a line through every point touches. What lies outside the axes is left out."""
    shares = y_axis.share(y)
    across = np.arange(max(0, round(x[0])), min(size - 1, round(x[-1])) + 1)
    edges = np.array([np.interp(across + side, x, shares) for side in (-0.5, 0.5)])
    low, high = edges.min(axis=0), edges.max(axis=0)
    if len(across):
        places = np.rint(x).astype(int) - across[0]
        inside = (places >= 0) & (places < len(across))
        np.minimum.at(low, places[inside], shares[inside])
        np.maximum.at(high, places[inside], shares[inside])
    return across, low, high


def _dots(series: Series, x_axis: Axis, y_axis: Axis, width: int, height: int) -> BoolArray:
    """Two dots across each cell, and four down."""
    known = np.isfinite(series.y)
    dots = np.zeros((height * 4, width * 2), dtype=bool)
    x = x_axis.share(series.x[known]) * (width * 2 - 1)
    if series.scattered:
        y = (1 - y_axis.share(series.y[known])) * (height * 4 - 1)
        dots[np.rint(y).astype(int), np.rint(x).astype(int)] = True
    elif known.any():
        reach = _averaged_reach if series.averaged else _exact_reach
        across, low, high = reach(x, series.y[known], y_axis, width * 2)
        top, bottom = np.rint((1 - np.array([high, low])) * (height * 4 - 1))
        levels = np.arange(height * 4)[:, None]
        dots[:, across] = (levels >= top) & (levels <= bottom)
    return dots


def _broken(dots: BoolArray, series: Series) -> BoolArray:
    if series.dotted:
        return np.asarray(dots & (np.arange(dots.shape[1]) % 2 == 0))
    if series.dashed:
        along = dots.any(axis=0).cumsum() - 1
        return np.asarray(dots & (along % 6 < 4))
    return dots


def _draw_curves(plot: Canvas, series: Sequence[Series], dots: Sequence[BoolArray]) -> None:
    """A cell has one ink, so curves that meet in it take turns."""
    inks = list(dict.fromkeys(each.ink for each in series))
    layers = np.zeros((len(inks) + 1, plot.height, plot.width), dtype=int)
    owners = np.zeros(layers.shape[1:], dtype=int)
    rivals = np.zeros(layers.shape, dtype=bool)
    for each, curve in zip(series, dots, strict=True):
        grid = _broken(curve, each).reshape(plot.height, 4, plot.width, 2).astype(int)
        bits, number = np.einsum("yaxb,ab->yx", grid, DOT_BITS), inks.index(each.ink) + 1
        layers[number] |= bits
        owners[bits > 0] = number
        rivals[number] |= (bits > 0) & (not each.dotted)
    if len(inks) > 1:
        present = rivals.sum(axis=0)
        turn = np.arange(plot.width) % np.maximum(present, 1)
        owners = np.where(present > 1, (rivals.cumsum(axis=0) > turn).argmax(axis=0), owners)
    patterns = np.take_along_axis(layers, owners[None], axis=0)[0]
    for y, (row, owner_row) in enumerate(zip(patterns.tolist(), owners.tolist(), strict=True)):
        x = 0
        for owner, group in groupby(owner_row):
            end = x + len(list(group))
            if owner:
                plot.put(x, y, "".join(chr(0x2800 + bits) for bits in row[x:end]), inks[owner - 1])
            x = end


def _distances(cells: BoolArray) -> FloatArray:
    """From each cell to the nearest marked one, in rows. A row is as far as two columns."""
    rows, columns = (np.arange(size) for size in cells.shape)
    down = np.where(cells[None], abs(rows[:, None] - rows)[:, :, None], 99).min(axis=1)
    sideways = np.minimum.accumulate(down - columns / 2, axis=1) + columns / 2
    backwards = np.minimum.accumulate((down + columns / 2)[:, ::-1], axis=1)[:, ::-1] - columns / 2
    return np.asarray(np.minimum(sideways, backwards))


def _draw_tags(plot: Canvas, series: Sequence[Series], dots: Sequence[BoolArray]) -> None:
    """Name each curve where it is furthest from the others: beside it, or else on it."""
    halves = np.array(dots).reshape(-1, plot.height, 2, 2, plot.width, 2).max(axis=(3, 5))
    cells = halves.max(axis=2)
    close = np.zeros_like(cells)  # the curve is in the nearer half of the cell above or below
    close[:, 1:] |= halves[:, :-1, 1]
    close[:, :-1] |= halves[:, 1:, 0]
    distances = np.array([_distances(each) for each in cells])
    taken = np.zeros(cells.shape[1:], dtype=bool)
    for number, each in enumerate(series):
        size = width_of(each.tag)
        if not 0 < size <= plot.width:
            continue
        others = np.delete(distances, number, axis=0).min(axis=0, initial=99)
        own, clear, free, apart = (
            sliding_window_view(field, size, axis=1).min(axis=2)
            for field in (distances[number], others, ~taken, ~close[number])
        )
        off_centre = abs(np.linspace(-0.6, 0.4, own.shape[1]))
        beside = (own == 1) & (clear >= 2) & (not each.dotted)
        merit = np.minimum(clear - own, 3) + beside * (3 - apart) - off_centre
        merit -= (own > 0) * each.dotted * 9
        merit[~free | (own > 1) | ((own > 0) & (clear <= own))] = -np.inf
        y, x = map(int, np.unravel_index(merit.argmax(), merit.shape))
        if merit[y, x] > -np.inf:
            plot.put(x, y, each.tag, each.ink.strong())
            taken[y, max(0, x - 1) : x + size + 1] = True


def draw_chart(
    canvas: Canvas,
    series: Sequence[Series],
    x_axis: Axis,
    y_axis: Axis,
    palette: Palette,
    *,
    level: float | None = None,
    events: Sequence[float] = (),
    x_ticks: Sequence[float] | None = None,
    x_names: Sequence[str] = (),
    y_ticks: Sequence[float] = (),
    full: bool = False,
) -> Canvas:
    """`level` is a horizontal rule, and `events` are vertical ones. `x_names` label `x_ticks`.

    A `full` chart spends a row on its x axis. Gives the part within the axes.
    """
    height = canvas.height - 1 - full

    def dot_of(value: float) -> int:
        return round((1 - float(y_axis.share(value))) * (height * 4 - 1))

    def row_of(value: float) -> int:
        return dot_of(value) // 4

    y_ticks = y_ticks or y_axis.ticks(max(2, (height + 3) // 2 if full else height // 3 + 2))
    y_ticks = y_ticks if len(y_ticks) > 1 else y_axis[:2]  # one label would give no scale
    labels = {row_of(tick): _tick_label(tick) for tick in y_ticks}
    if level is not None:  # or the rule would seem to stand at a neighbouring tick
        labels[row_of(level)] = _tick_label(float(f"{level:.3g}"))
    margin = max(3, *map(len, labels.values()), 0) + 1
    plot = canvas.part(margin, 0, canvas.width - margin, height)
    if plot.width < 2 or height < 1:
        return plot
    for y in range(height):
        canvas.put(0, y, pad(labels.get(y, ""), margin - 1, ">"), palette.dim)
        canvas.put(margin - 1, y, "┤" if y in labels else "│", palette.border)
    if full:
        canvas.put(margin - 1, height, "└" + "─" * plot.width, palette.border)
    free = 0
    ticks = x_ticks or x_axis.ticks(max(6, plot.width // 8) if full else max(2, plot.width // 8))
    for tick, text in zip(ticks, x_names or map(_tick_label, ticks), strict=True):
        column = margin + round(float(x_axis.share(tick)) * (plot.width - 1))
        if (x := min(column - len(text) // 2, canvas.width - len(text))) >= free:
            free = canvas.put(x, height + full, text, palette.dim) + 1
            if full:
                canvas.put(column, height, "┬", palette.border)
    if level is not None:
        dot = chr(0x2800 + DOT_BITS.item(dot_of(level) % 4, 0))  # so a curve can lie right on it
        plot.put(0, row_of(level), dot * plot.width, palette.dim)
    for event in events:
        x = round(float(x_axis.share(event).clip(0, 1)) * (plot.width - 1))
        for y in range(height):
            plot.put(x, y, "┆" if y else "▼", palette.ratio)

    dots = [_dots(each, x_axis, y_axis, plot.width, height) for each in series]
    _draw_curves(plot, series, dots)
    if any(each.tag for each in series):
        _draw_tags(plot, series, dots)
    return plot


def legend_lines(entries: Sequence[tuple[str, Series]], width: int) -> list[Line]:
    lines: list[list[tuple[str, Ink]]] = [[]]
    for name, each in entries:
        sample = "··" if each.dotted or each.scattered else "┄┄" if each.dashed else "━━"
        span = (f"{sample} {name}  ", each.ink)
        if lines[-1] and width_of([*lines[-1], span]) - 2 > width:
            lines.append([])
        lines[-1].append(span)
    return [[*line[:-1], (line[-1][0].rstrip(), line[-1][1])] for line in lines if line]
