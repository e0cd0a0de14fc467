"""The record that describes a pane. Arranging, drawing, explaining and lessons all follow it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import heading
from tdtui.terminal.canvas import Canvas, Ink, Line


class Need(NamedTuple):
    """Rows, its title's included. It follows the settings and not the step, so nothing jumps."""

    wanted: int
    weight: float = 1.0  # what those rows are worth
    least: int = 2  # with fewer it says all that it can in its title's row
    most: int = 0  # that it can put to use, if there are more than it wants
    width: int = 24  # the least


IDLE = Need(1)


class Gloss(NamedTuple):
    """A symbol, and what it means in this step. Without a symbol it is about the whole pane."""

    text: str
    symbol: str = ""
    ink: Ink | None = None


@dataclass(frozen=True)
class Pane:
    name: str
    draw: Callable[[Canvas, Subject], None]
    need: Callable[[Subject], Need]
    explain: Callable[[Subject], list[Gloss]]
    usual: Callable[[Subject], bool]  # whether it is shown without being asked for
    shared: bool = False  # compared learners have one between them


def titled(canvas: Canvas, subject: Subject, title: str, aside: Sequence[Line] = ()) -> Canvas:
    """Draw a pane's heading, and give the rest of it."""
    return heading(canvas, subject.palette, [(title, subject.palette.title)], aside)


def wordings(ink: Ink, *texts: str) -> list[Line]:
    return [[(text, ink)] for text in texts]


def learns_from_steps(subject: Subject) -> bool:
    """One at a time, and not in sweeps or passes."""
    return not (subject.learner.sweeps or subject.learner.settings.batch)
