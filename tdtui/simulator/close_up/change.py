"""How far an estimate moved: on a number line, and in large digits."""

from itertools import product
from typing import NamedTuple

from tdsim.methods.explanation import Rule
from tdsim.records import Update
from tdtui.simulator.panes.equation import change_line, direction
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Canvas, Ink, Line, width_of
from tdtui.terminal.digits import ROWS, draw_large, large_width
from tdtui.terminal.symbols import digits_apart, entry, num, operand, telling_apart

LINE_ROWS, LONGEST_LINE = 3, 110


class Point(NamedTuple):
    value: float
    name: str
    sign: str
    ink: Ink


def _points(subject: Subject, update: Update) -> list[Point]:
    """The old value, the new one, and the one aimed at."""
    palette, aim = subject.palette, Point(update.target, "target", "○", subject.palette.accent)
    if update.trace is not None and subject.step:
        aim = aim._replace(value=update.old + (subject.step.td_error or 0), name="old + δ")
    old = Point(update.old, "old", "●", palette.text)
    return [old, Point(update.new, "new", "◆", palette.estimate.strong()), aim]


def _how_far(subject: Subject, update: Update) -> list[str]:
    """Wordings of falling length."""
    rule, alpha = subject.explanation.rule, num(update.alpha, 3)
    if rule is Rule.ASSIGNMENT:
        return ["a backup goes all the way", ""]
    if subject.settings.batch:
        return [f"it moves αN = {alpha} of the way", f"αN = {alpha} of the way"]
    if rule is Rule.ERROR:
        return [f"it moves α = {alpha} of the way", f"α = {alpha} of the way"]
    name, factor = ("ρ", update.rho) if update.trace is None else ("z", update.trace)
    share = f"{num(update.alpha * factor, 3)} of the way"
    share += f", and c = {num(update.correction, 3)}" if update.correction else ""
    return [f"it moves α {name} = {alpha} × {operand(factor)} = {share}", f"α {name} = {share}"]


def draw_number_line(canvas: Canvas, subject: Subject, update: Update) -> None:
    """The outer two points are named at the ends and the third above, so that no names collide.

    It runs from the old value towards the target, left to right as the large digits do.
    """
    palette, width = subject.palette, min(canvas.width, LONGEST_LINE)
    canvas = canvas.part((canvas.width - width) // 2, 0, width, canvas.height)
    old, new, aim = _points(subject, update)
    way = -1 if aim.value < old.value else 1
    low, inner, high = sorted((old, new, aim), key=lambda point: way * point.value)
    if abs(high.value - low.value) <= 1e-13 * abs(high.value):
        texts = (
            f"The estimate is at its target, {num(old.value)}, so it stays.",
            "No error, so it stays.",
        )
        canvas.centre(1, first_that_fits([[(text, palette.dim)] for text in texts], width))
        return

    def label(point: Point) -> Line:
        number = num(point.value, digits_apart(update.old, update.new))
        return [(f"{point.name} ", point.ink.strong(False)), (number, point.ink.strong())]

    if new.value == aim.value and subject.explanation.rule is Rule.ASSIGNMENT:
        high = new  # it is the target too
    ends = [label(low), label(high)]
    if width < 60:  # the names go below their numbers
        canvas.put(0, 2, low.name, low.ink)
        canvas.right(2, [(high.name, high.ink)])
        ends = [end[1:] for end in ends]
    left, right = width_of(ends[0]) + 1, width - width_of(ends[1]) - 2

    def column(point: Point) -> int:
        return left + round((point.value - low.value) / (high.value - low.value) * (right - left))

    canvas.line(0, 1, ends[0])
    canvas.right(1, ends[1])
    canvas.put(left, 1, "─" * (right - left), palette.dim)
    start, stop = column(old), column(new)
    canvas.put(min(start, stop), 1, "━" * abs(stop - start), palette.estimate)
    if abs(stop - start) > 1:
        canvas.put(
            stop + (1 if stop < start else -1), 1, "◀" if stop < start else "▶", palette.estimate
        )
    for point in (aim, old, new):
        canvas.put(column(point), 1, point.sign, point.ink)
    above = label(inner) if inner is not high else []
    canvas.line(
        min(max(0, column(inner) - width_of(above) // 2), width - width_of(above)), 0, above
    )
    notes = [[(text, palette.dim)] for text in _how_far(subject, update)]
    canvas.centre(2, first_that_fits(notes, width - 16 * (width < 60)))


def draw_large_change(canvas: Canvas, subject: Subject, update: Update) -> None:
    """Both numbers large if they fit, or else only the new one, or else neither."""
    palette, (old, new) = subject.palette, telling_apart(update.old, update.new)
    name, middle = entry(update.state, update.action, update.table), (canvas.height - 1) // 2
    scales = range(canvas.height // ROWS if palette.blocks else 0, 0, -1)
    for scale, broad in product(scales, (True, False)):
        old_width, new_width = large_width(old, scale, broad), large_width(new, scale, broad)
        if old_width is None or new_width is None:
            break
        if (spare := canvas.width - width_of(name) - old_width - new_width - 14) >= 0:
            x = canvas.put(spare // 2, middle, f" {name} ", palette.updated) + 3
            draw_large(canvas, x, old, palette.text, scale, broad)
            x += old_width + 2
            canvas.put(x, middle - 1, direction(update).center(5), palette.estimate)
            x = canvas.put(x, middle, "━━━━▶", palette.estimate)
            return draw_large(canvas, x + 2, new, palette.estimate, scale, broad)
        left = max(width_of(name) + 2, len(old) + 2)
        if scale == 1 and not broad and (spare := canvas.width - left - new_width - 2) >= 0:
            canvas.put(spare // 2, 0, f" {name} ", palette.updated)
            canvas.put(spare // 2, 1, f"{old} ▶".rjust(left), palette.title)
            return draw_large(canvas, spare // 2 + left + 2, new, palette.estimate)
    canvas.centre(middle, change_line(update, palette.estimate))
