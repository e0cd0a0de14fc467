"""The "Weights" pane of the λ-return: how much of the target each n-step return makes."""

from tdsim.methods.explanation import Family
from tdtui.simulator.close_up.mixture import ROWS, draw_mixture
from tdtui.simulator.panes.pane import Gloss, Need, Pane, learns_from_steps, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import num


def _draw(canvas: Canvas, subject: Subject) -> None:
    texts = ("of the n-step returns", "of the returns") if subject.update else ("waiting",)
    draw_mixture(titled(canvas, subject, "Weights", wordings(subject.palette.dim, *texts)), subject)


def _explain(subject: Subject) -> list[Gloss]:
    text = "The target is a mean of the n-step returns. Each has λ times the weight of the one "
    glosses = [Gloss(text + "before, and the last bar has all the weight that is left.")]
    for first in subject.update.returns[:1] if subject.update else ():
        text = f"The 1-step return is {num(first.value)}, and its weight is {num(first.weight)}."
        glosses.append(Gloss(text, "n = 1", subject.palette.ratio))
    return glosses


def _usual(subject: Subject) -> bool:
    family = subject.learner.settings.explanation.family
    return family is Family.LAMBDA_RETURN and learns_from_steps(subject)


WEIGHTS = Pane("weights", _draw, lambda _: Need(5, 2.5, 3, ROWS + 4), _explain, _usual)
