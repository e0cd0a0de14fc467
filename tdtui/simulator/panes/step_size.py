"""The "Step size" pane: α now, and whether its schedule can converge."""

from tdtui.simulator.panes.pane import Gloss, Need, Pane, learns_from_steps, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import Row, ledger
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import num

CONDITIONS = ("Σα infinite?", "Σα² finite?")


def _usual(subject: Subject) -> bool:
    """Where step sizes are the subject: a schedule was asked for, or two learners differ in α."""
    settings = subject.learner.settings
    alphas = [learner.settings.alpha for learner in subject.everyone if not learner.sweeps]
    changing = "alpha" in settings.given and settings.alpha.at(1) != settings.alpha.at(2)
    return learns_from_steps(subject) and (changing or len(set(map(str, alphas))) > 1)


def _answers(subject: Subject) -> list[Row]:
    palette, met = subject.palette, subject.settings.alpha.robbins_monro
    return [
        Row(question, "yes" if holds else "no", palette.text if holds else palette.warning)
        for question, holds in zip(CONDITIONS, met, strict=True)
    ]


def _draw(canvas: Canvas, subject: Subject) -> None:
    answers, update, palette = _answers(subject), subject.update, subject.palette
    if canvas.height < 3:
        both = [(f" {row.label} {row.value}", row.ink) for row in answers]
        verdict = "met" if all(subject.settings.alpha.robbins_monro) else "not met"
        titled(canvas, subject, "Robbins–Monro", [both, *wordings(palette.text, verdict)])
        return
    now = wordings(palette.text, f"α = {num(update.alpha, 3)}") if update else []
    ledger(titled(canvas, subject, "Robbins–Monro", now), palette, answers)


def _explain(subject: Subject) -> list[Gloss]:
    large, small = _answers(subject)
    return [
        Gloss(
            f"The step size is {subject.settings.alpha}. Two yeses guarantee that a mean is found."
        ),
        Gloss(f"Can the steps together undo any start? {large.value.title()}.", large.label),
        Gloss(
            f"Do they shrink fast enough to still the noise? {small.value.title()}.", small.label
        ),
    ]


STEP_SIZE = Pane("step-size", _draw, lambda _: Need(3, 1.5, 3), _explain, _usual)
