"""Line charts in braille dots, with axes."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tdsim.world import FloatArray
from tdtui.drawing.canvas import Canvas, Ink, Line, pad, width_of
from tdtui.drawing.palette import Palette
from tdtui.drawing.scale import round_up
from tdtui.symbols import count, num

DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class Series(NamedTuple):
    x: FloatArray
    y: FloatArray
    ink: Ink
    dotted: bool = False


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
        return Axis(*sorted(math.copysign(end, high) for end in ends), logarithmic=True)  # type: ignore[misc]
    step = round_up((high - low) / 5) or round_up(large / 5) or 1.0
    low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return Axis(low, high if high > low else low + step)


def _tick_label(value: float) -> str:
    return "-" * (value < 0) + count(abs(value)) if abs(value) >= 10_000 else num(value, 4)


def _dots(series: Series, x_axis: Axis, y_axis: Axis, width: int, height: int) -> FloatArray:
    """The braille pattern of each cell."""
    known = np.isfinite(series.y)
    dots = np.zeros((height * 4, width * 2), dtype=bool)
    if known.any():
        columns = np.rint(x_axis.share(series.x[known]).clip(0, 1) * (width * 2 - 1)).astype(int)
        points = np.bincount(columns)
        used = np.flatnonzero(points)
        means = np.bincount(columns, series.y[known])[used] / points[used]
        across = np.arange(used[0], used[-1] + 1)
        rows = np.interp(across, used, (1 - y_axis.share(means).clip(-9, 9)) * (height * 4 - 1))
        # Each column reaches half way to its neighbours, so that steep lines stay joined.
        joins = np.concatenate([rows[:1], (rows[1:] + rows[:-1]) / 2, rows[-1:]])
        reach = np.rint([rows, joins[1:], joins[:-1]])
        levels = np.arange(height * 4)[:, None]
        dots[:, across] = (levels >= reach.min(axis=0)) & (levels <= reach.max(axis=0))
        if series.dotted:
            dots[:, 1::2] = False
    return np.einsum("yaxb,ab->yx", dots.reshape(height, 4, width, 2).astype(int), DOT_BITS)  # type: ignore[no-any-return]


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
) -> None:
    """`level` is a horizontal rule, and `events` are vertical ones."""
    height = canvas.height - 1
    labels = {
        round((1 - float(y_axis.share(tick))) * (height * 4 - 1)) // 4: _tick_label(tick)
        for tick in y_axis.ticks(max(2, (height + 3) // 2))
    }
    margin = max(3, *map(len, labels.values()), 0) + 1
    plot = canvas.part(margin, 0, canvas.width - margin, height)
    if plot.width < 2 or height < 1:
        return
    for y in range(height):
        canvas.put(0, y, pad(labels.get(y, ""), margin - 1, ">"), palette.dim)
        canvas.put(margin - 1, y, "┤" if y in labels else "│", palette.border)
    free = 0
    for tick in x_ticks or x_axis.ticks(max(2, plot.width // 8)):
        text = _tick_label(tick)
        x = margin + round(float(x_axis.share(tick)) * (plot.width - 1)) - len(text) // 2
        if (x := min(x, canvas.width - len(text))) >= free:
            free = canvas.put(x, height, text, palette.dim) + 1
    if level is not None and 0 <= (share := float(y_axis.share(level))) <= 1:
        plot.put(0, round((1 - share) * (height * 4 - 1)) // 4, "┄" * plot.width, palette.border)
    for event in events:
        x = round(float(x_axis.share(event).clip(0, 1)) * (plot.width - 1))
        for y in range(height):
            plot.put(x, y, "┆" if y else "▼", palette.ratio)

    patterns, owners = np.zeros((2, height, plot.width), dtype=int)
    for number, each in enumerate(series, 1):
        dots = _dots(each, x_axis, y_axis, plot.width, height).astype(int)
        patterns, owners = np.where(dots, dots, patterns), np.where(dots, number, owners)
    for y, (row, owner_row) in enumerate(zip(patterns.tolist(), owners.tolist(), strict=True)):
        x = 0
        for owner, group in groupby(owner_row):
            end = x + len(list(group))
            if owner:
                plot.put(
                    x, y, "".join(chr(0x2800 + bits) for bits in row[x:end]), series[owner - 1].ink
                )
            x = end


def legend_lines(entries: Sequence[tuple[str, Series]], width: int) -> list[Line]:
    lines: list[list[tuple[str, Ink]]] = [[]]
    for name, each in entries:
        span = (f"{'⠂⠂' if each.dotted else '━━'} {name}  ", each.ink)
        if lines[-1] and width_of([*lines[-1], span]) - 2 > width:
            lines.append([])
        lines[-1].append(span)
    return [[*line[:-1], (line[-1][0].rstrip(), line[-1][1])] for line in lines if line]
