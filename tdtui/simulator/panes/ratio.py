"""The "Importance ratio" pane: π over b for each action that the update corrects for."""

from collections.abc import Sequence

from tdsim.methods.explanation import Family, Rule
from tdsim.records import Ratio, Step, Update
from tdtui.simulator.panes.pane import IDLE, Gloss, Need, Pane, learns_from_steps, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import Row, first_that_fits, ledger
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import arrow, brief, num, span, sub

TITLE = "Importance ratio"


def _need(subject: Subject) -> Need:
    settings = subject.learner.settings
    if not settings.explanation.uses_ratios:
        return IDLE
    return Need(min(settings.n, 6) + 2, 2.5, 3, min(settings.n, 24) + 3)


def product_name(update: Update, family: Family) -> str:
    if family is Family.WHOLE_RETURN and update.time is not None and update.horizon:
        return f"ρ{span(update.time, update.horizon - 1)}"
    ratios = update.ratios
    return f"ρ{span(ratios[0].time, ratios[-1].time)}" if len(ratios) > 1 else "ρ"


def _factors(ratios: Sequence[Ratio], room: int, width: int, subject: Subject) -> list[Row]:
    """A row for each; the later ones are counted if there are too many."""
    palette, digits, over = subject.palette, *((6, " / ") if width >= 32 else (4, "/"))
    rows = [
        Row(
            f"ρ{sub(ratio.time)} {arrow(ratio.action)}",
            brief(ratio.rho, 6),
            palette.ratio,
            f"{brief(ratio.pi, digits)}{over}{brief(ratio.b, digits)}",
        )
        for ratio in ratios[:room]
    ]
    if len(ratios) > room > 0:
        rows[-1] = Row(f"{len(ratios) - room + 1} more", "", palette.dim)
    return rows


def _latest(step: Step) -> Ratio:
    return Ratio(step.t, step.state, step.action or "", step.pi or 0, step.b or 0, step.rho or 0)


def _draw(canvas: Canvas, subject: Subject) -> None:
    step, update, settings, palette = (
        subject.step,
        subject.update,
        subject.settings,
        subject.palette,
    )
    if not subject.explanation.uses_ratios:
        texts = ("on-policy, ρ = 1", "ρ = 1") if settings.on_policy else ("none needed", "none")
        titled(canvas, subject, TITLE, wordings(palette.dim, *texts))
        return
    whole = subject.explanation.rule is Rule.WEIGHTED_ERROR
    if canvas.height < 3 or step is None or step.action is None:
        texts = (f"ρ = {num(update.rho)}", brief(update.rho, 6)) if update and whole else ("", "")
        titled(canvas, subject, TITLE, wordings(palette.ratio.strong(), *texts) * any(texts))
        return
    inside = titled(canvas, subject, TITLE, wordings(palette.dim, "ρ = π / b", "π/b"))
    ratios = update.ratios if update else [_latest(step)]
    rows = _factors(ratios, inside.height - 1, inside.width, subject)
    if update is None:
        last = Row("no update yet", "", palette.dim)
    elif whole:
        name = product_name(update, subject.explanation.family)
        last = Row(f"= {name}", num(update.rho), palette.ratio.strong())
    else:
        last = Row("each weights one step" if ratios else "nothing to correct", "", palette.dim)
    y = ledger(inside, palette, [*rows, last])
    policies = f"π {settings.target}, b {settings.behavior}"
    inside.line(0, y, first_that_fits(wordings(palette.dim, policies), inside.width))


def _explain(subject: Subject) -> list[Gloss]:
    step, update, settings, ink = (
        subject.step,
        subject.update,
        subject.settings,
        subject.palette.ratio,
    )
    if settings.on_policy:
        return [
            Gloss(
                "The agent learns about the policy that it follows, "
                "so there is nothing to correct: ρ = 1."
            )
        ]
    glosses = [
        Gloss(f"The agent acts by b ({settings.behavior}) but learns about π ({settings.target}).")
    ]
    if not subject.explanation.uses_ratios:
        return [
            *glosses,
            Gloss("This target asks π itself what would come next, so it needs no ratio."),
        ]
    if step is None or step.action is None:
        return [
            *glosses,
            Gloss("π's chance of an action over b's. It corrects for the difference.", "ρ", ink),
        ]
    ratio = update.ratios[0] if update and update.ratios else _latest(step)
    what = f"{arrow(ratio.action)} in {ratio.state}"
    often = "more often" if ratio.rho > 1 else "less often" if ratio.rho < 1 else "as often"
    glosses += [
        Gloss(f"The chance that π would take {what}: {num(ratio.pi, 3)}.", "π"),
        Gloss(f"The chance that the agent had of taking it: {num(ratio.b, 3)}.", "b"),
        Gloss(
            f"π / b = {num(ratio.rho)}. π would do this {often}, and it counts accordingly.",
            f"ρ{sub(ratio.time)}",
            ink,
        ),
    ]
    name = product_name(update, subject.explanation.family) if update else "ρ"
    if update and name != "ρ" and subject.explanation.rule is Rule.WEIGHTED_ERROR:
        text = f"The ratios of those times, multiplied: {num(update.rho)}. It scales the update."
        glosses.append(Gloss(text, name, ink))
    return glosses


RATIO = Pane("ratio", _draw, _need, _explain, learns_from_steps)
