"""Two panes that a lesson can ask for: what each kind of target does on average, and its bound."""

import math
from functools import lru_cache

from tdsim.experiments.estimators import Comparison, compare_returns
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.panes.pages import ESTIMATOR_LABELS, subject_of
from tdtui.simulator.panes.pane import Gloss, Need, Pane, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas, Ink
from tdtui.terminal.symbols import entry, num

MOST_WORK = 5000  # outcomes × n; more would hold up the frame
TOO_MUCH = "This would take too long to work out at every step."
ROW = "{:16}{:>7}{:>8}{:>9} "  # a label, the mean, the bias and the variance


@lru_cache(maxsize=4)
def _compared(learner: Learner) -> Comparison | str:
    """Or else the reason why not."""
    if learner.sweeps:
        return "Dynamic programming samples no returns."
    if len(learner.world.table.reward) * learner.settings.n > MOST_WORK:
        return TOO_MUCH
    about = subject_of(learner, View())
    return compare_returns(learner.tables, *about[:3]) if about else "No return follows from here."


def _bar(canvas: Canvas, x: int, y: int, share: float, ink: Ink) -> None:
    if math.isfinite(share):
        canvas.put(x, y, "▆" * round((canvas.width - x) * min(1.0, share)), ink)


def _draw_targets(canvas: Canvas, subject: Subject) -> None:
    found, palette = _compared(subject.learner), subject.palette
    if isinstance(found, str):
        titled(canvas, subject, "Targets").paragraph(0, found, palette.dim)
        return
    title = f"Targets for {entry(found.state, found.action)}"
    inside = titled(canvas, subject, title, wordings(palette.text, f"exact {num(found.truth, 3)}"))
    rows = [["", "mean", "bias", "variance"]]
    for each in found.estimates[1:]:  # the first is the one-step target
        numbers = num(each.mean, 3), num(round(each.bias, 3), 3), num(each.variance, 3)
        rows.append([ESTIMATOR_LABELS.get(each.name, each.name), *numbers])
    for y, row in enumerate(rows):
        end = inside.put(0, y, ROW.format(*row), palette.text if y else palette.dim)
    largest = max((e.variance for e in found.estimates[1:] if math.isfinite(e.variance)), default=0)
    for y, each in enumerate(found.estimates[1:] if largest else (), 1):
        _bar(inside, end, y, each.variance / largest, palette.ratio)


def _draw_bound(canvas: Canvas, subject: Subject) -> None:
    found, palette = _compared(subject.learner), subject.palette
    inside = titled(canvas, subject, "Error in the worst state", wordings(palette.dim, "(7.3)"))
    if isinstance(found, str) or math.isnan(found.worst_error_now):
        why = found if isinstance(found, str) else "This policy has no exact values."
        inside.paragraph(0, why, palette.dim)
        return
    rows = (
        ("of the estimates", found.worst_error_now, palette.estimate),
        ("the bound: γⁿ times that", found.bound, palette.text),
        (f"of the mean {found.n}-step target", found.worst_error_after, palette.accent),
    )
    labels = max(len(label) for label, _, _ in rows)
    for y, (label, value, ink) in enumerate(rows):
        end = inside.put(0, y, f"{label:{labels}}{num(value, 2):>7} ", ink)
        _bar(inside, end, y, value / (found.worst_error_now or 1), ink)


def _explain_targets(_: Subject) -> list[Gloss]:
    return [
        Gloss("Each row is one way to build the target. The numbers are exact, not sampled."),
        Gloss("The target's average, over all that the agent might do.", "mean"),
        Gloss("How far that average is from the exact value.", "bias"),
        Gloss("How widely single targets scatter. The bars show it too.", "variance"),
    ]


def _explain_bound(_: Subject) -> list[Gloss]:
    return [Gloss("On average a target is wrong by at most γⁿ times the estimates' worst error.")]


TARGETS = Pane(
    "targets", _draw_targets, lambda subject: Need(6 + (subject.letter == "Q"), 4.0, 5, width=41),
    _explain_targets, lambda _: False,
)  # fmt: skip
BOUND = Pane(
    "bound", _draw_bound, lambda _: Need(4, 4.0, 4, width=40), _explain_bound, lambda _: False
)
