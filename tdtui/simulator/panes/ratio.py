"""The "Importance ratio" pane: π over b for each action that the update corrects for."""

from collections.abc import Sequence

from tdsim.methods.explanation import Family, Rule, Task
from tdsim.records import Ratio, Step, Update
from tdsim.runtime.settings import Settings
from tdtui.simulator.frame import Learner, View
from tdtui.terminal.boxes import explain, pane
from tdtui.terminal.canvas import Canvas, Line, pad
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, fit, num, span, sub

COLUMN = 6


def _why_trivial(settings: Settings) -> str | None:
    if settings.method.task is Task.DYNAMIC_PROGRAMMING:
        return "Planning needs no ratio. It averages over the model."
    if settings.on_policy:
        return "On-policy: ρ = 1"
    if not settings.explanation.uses_ratios:
        title = settings.method.title
        longer_would = "n" in settings.method.settings
        when = " here" * (longer_would and settings.explanation.family is not Family.TREE)
        return f"{title[0].upper()}{title[1:]} needs no ratio{when}."
    return None


def _draw_factors(canvas: Canvas, ratios: Sequence[Ratio], palette: Palette) -> int:
    """A column for each factor; the middle ones give way if there are too many."""
    room = max(1, (canvas.width - 3) // COLUMN)
    shown: list[Ratio | None] = list(ratios)
    if len(ratios) > room:
        room = max(2, (canvas.width - 6) // COLUMN)
        shown = [*ratios[: room - room // 2], None, *ratios[-(room // 2) :]]
    lines = [
        ("π", palette.text, lambda r: fit(r.pi, 5, 3)),
        ("b", palette.text, lambda r: fit(r.b, 5, 3)),
        ("π/b", palette.ratio, lambda r: fit(r.rho, 5, 3)),
    ]
    if canvas.height > 4:
        lines.insert(0, ("", palette.dim, lambda r: f"{sub(r.time % 1000)} {arrow(r.action)}"))
    lines = lines[-max(1, canvas.height - 1) :]
    for y, (label, ink, text) in enumerate(lines):
        cells = ("  …" if r is None else " " + pad(text(r), COLUMN - 1, ">") for r in shown)  # type: ignore[no-untyped-call]
        canvas.put(0, y, pad(label, 3) + "".join(cells), ink)
    return len(lines)


def _summary(update: Update, settings: Settings, palette: Palette) -> Line:
    ratios, strong = update.ratios, palette.ratio.strong()
    if (
        settings.explanation.family is Family.WHOLE_RETURN
        and update.time is not None
        and update.horizon
    ):
        return [(f"ρ{span(update.time, update.horizon - 1)} = {num(update.rho)}", strong)]
    if settings.explanation.rule is not Rule.WEIGHTED_ERROR:
        return [("each weights one step", palette.dim)]
    times = span(ratios[0].time, ratios[-1].time) if len(ratios) > 1 else sub(ratios[0].time)
    return [(f"ρ{times} = {num(update.rho)}", strong)]


def _this_action(step: Step, palette: Palette) -> list[Line]:
    assert step.action is not None and step.b is not None and step.pi is not None
    kind = [("  exploratory", palette.warning)] if step.explored else []
    chances = f"π = b = {num(step.b, 3)}"
    if step.pi != step.b:
        chances = f"π = {num(step.pi, 3)}, b = {num(step.b, 3)}"
    return [
        [(f"A{sub(step.t)} = {arrow(step.action)}", palette.text), *kind],
        [(chances, palette.text)],
    ]


def draw_ratio(canvas: Canvas, learner: Learner, view: View, palette: Palette) -> None:
    step, update, settings = learner.last, learner.update(view.update), learner.last_settings
    footer: list[Line] = []
    if not settings.on_policy:
        footer = [[(f"π {settings.target} · b {settings.behavior}", palette.dim)]]
        footer += [[(f"π {settings.target} b {settings.behavior}", palette.dim)]]
    inside = pane(canvas, palette, "Importance ratio", footer=footer)
    if reason := _why_trivial(settings):
        y = explain(inside, reason, palette.dim if learner.planning else palette.ratio)
        if update and update.branches:
            weights = ", ".join(num(weight, 3) for _, weight in update.branches[:50])
            inside.paragraph(y, f"π on the way: {weights}", palette.text)
        elif step and step.action:
            for offset, line in enumerate(_this_action(step, palette)):
                inside.line(0, y + offset, line)
    elif step is None or step.action is None:
        explain(inside, "No step yet. ρ = π/b corrects for acting off-policy.", palette.dim)
    elif update and update.ratios:
        inside.line(
            0, _draw_factors(inside, update.ratios, palette), _summary(update, settings, palette)
        )
    else:
        now = Ratio(step.t, step.state, step.action, step.pi or 0, step.b or 0, step.rho or 0)
        text = "ρ = 1: nothing to correct" if update else "this step; no update yet"
        inside.put(0, _draw_factors(inside, [now], palette), text, palette.dim)
