"""A canvas as terminal output: only the cells that changed, and only the attributes that did."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.color import Color, ColorSystem
from rich.segment import Segment
from rich.style import Style

from tdtui.terminal.canvas import Canvas, Ink

SYSTEMS = {"truecolor": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT}
FULL_COLOUR_TERMS = ("direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot")
WORTH_A_JUMP = 6  # unchanged cells; fewer are cheaper to send again


class Run(NamedTuple):
    """Neighbouring cells of one ink."""

    ink: Ink
    y: int
    start: int
    end: int


def shows_full_colour(term: str) -> bool:
    """Whether a terminal of this $TERM has 24-bit colour, even if $COLORTERM does not say so."""
    return any(name in term for name in FULL_COLOUR_TERMS)


def synchronised(output: str) -> str:
    """A terminal that knows this mode shows all of the output at once."""
    return f"\x1b[?2026h{output}\x1b[?2026l"


@lru_cache(maxsize=4096)
def style_of(ink: Ink) -> Style:
    return Style(
        color=ink.fg, bgcolor=ink.bg, bold=ink.bold, underline=ink.underline, reverse=ink.reverse
    )


def runs(canvas: Canvas, y: int) -> Iterator[tuple[str, Ink]]:
    """A row's stretches of one ink."""
    for run in _row_runs(canvas, y):
        yield "".join(canvas.chars[y][run.start : run.end]), run.ink


def _row_runs(canvas: Canvas, y: int) -> Iterator[Run]:
    start = 0
    for ink, group in groupby(canvas.inks[y]):
        yield (run := Run(ink, y, start, start + len(list(group))))
        start = run.end


def segments(canvas: Canvas, y: int) -> list[Segment]:
    return [Segment(text, style_of(ink)) for text, ink in runs(canvas, y)]


def _colour_codes(colour: str | None, foreground: bool, colours: str | None) -> str:
    system = SYSTEMS.get(colours or "", ColorSystem.STANDARD)
    return ";".join(Color.parse(colour or "default").downgrade(system).get_ansi_codes(foreground))


@lru_cache(maxsize=16384)
def _switch(old: Ink, new: Ink, colours: str | None) -> str:
    codes = [_colour_codes(new[i], i == 0, colours) for i in (0, 1) if old[i] != new[i]]  # type: ignore[arg-type]
    flags = zip(old[2:], new[2:], ("1", "4", "7"), ("22", "24", "27"), strict=True)
    codes += [start if wanted else stop for had, wanted, start, stop in flags if had != wanted]
    return f"\x1b[{';'.join(codes)}m" if codes else ""


def _changed_runs(old: Canvas, new: Canvas, y: int) -> Iterator[Run]:
    chars, inks, old_chars, old_inks = new.chars[y], new.inks[y], old.chars[y], old.inks[y]
    if chars == old_chars and inks == old_inks:
        return
    pairs = enumerate(zip(chars, old_chars, inks, old_inks, strict=True))
    changed = [
        x for x, (char, old_char, ink, old_ink) in pairs if char != old_char or ink != old_ink
    ]
    start = changed[0]
    for x, following in zip(changed, [*changed[1:], None], strict=True):
        ink = inks[start]
        near = following is not None and following - x <= WORTH_A_JUMP
        if not (near and all(other == ink for other in inks[x : (following or 0) + 1])):
            yield Run(ink, y, start - (chars[start] == ""), x + 1)
            start = following or 0


def difference(old: Canvas | None, new: Canvas, colours: str | None, top: int = 0) -> str:
    """What turns a terminal that shows `old` from row `top` into one that shows `new` there."""
    if old is None or (old.width, old.height) != (new.width, new.height):
        changes = [run for y in range(new.height) for run in _row_runs(new, y)]
    else:  # A move of the cursor is shorter than a change of colour, so each ink is used once.
        changes = [run for y in range(new.height) for run in _changed_runs(old, new, y)]
        changes.sort(key=lambda run: (run.ink.bg or "", run.ink.fg or "", run.ink[2:]))
    output, pen, cursor = [], Ink(), None
    for ink, y, start, end in changes:
        if cursor != (y, start):
            output.append(f"\x1b[{top + y + 1};{start + 1}H")
        output.append(_switch(pen, ink, colours) + "".join(new.chars[y][start:end]))
        pen, cursor = ink, (y, end)
    return f"\x1b[0m{''.join(output)}\x1b[0m" if output else ""
