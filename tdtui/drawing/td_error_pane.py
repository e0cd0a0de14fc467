"""The "TD error" pane: the one-step error of the latest transition."""

from tdsim.history.timeline import RECENT
from tdsim.records import Step
from tdtui.drawing.canvas import Canvas, width_of
from tdtui.drawing.palette import Palette
from tdtui.drawing.pane import Row, ledger, pane
from tdtui.drawing.terms import term_name
from tdtui.frame import Learner
from tdtui.symbols import BARS, entry, num, operand, sparkline, sub


def _errors(learner: Learner, room: int) -> list[float]:
    errors = [step.td_error for step in learner.recent[-RECENT:] if step.td_error is not None]
    return errors[-room:] if room > 0 else []


def _draw_history(canvas: Canvas, learner: Learner, palette: Palette) -> None:
    """Recent errors as bars above and below a line, the newest on the right."""
    stretch = 2 if canvas.width >= 2 * RECENT - 8 else 1
    errors = _errors(learner, canvas.width // stretch)
    largest = max(map(abs, errors), default=0) or 1
    if canvas.height == 1:
        canvas.right(0, [(sparkline(errors, -largest, largest), palette.accent)])
        return
    half, ink = min(2, canvas.height // 2), palette.accent
    top = canvas.height - 2 * half
    eighths = [round(error / largest * half * 8) for error in errors for _ in range(stretch)]
    hanging = ink._replace(fg=ink.bg, bg=ink.fg, reverse=ink.fg is None)
    for row in range(half):
        above = "".join(BARS[max(row == 0 == e, min(8, e - 8 * row))] for e in eighths)
        below = "".join(BARS[8 - max(0, min(8, -e - 8 * row))] for e in eighths)
        canvas.right(top + half - 1 - row, [(above, ink)])
        canvas.right(
            top + half + row, [(c, ink) if (c := " " * (b == "█")) else (b, hanging) for b in below]
        )


def _rows(step: Step, palette: Palette) -> list[Row]:
    assert step.estimate is not None
    first = step.updates[0] if step.updates else None
    learns_q = step.action is not None and _about_actions(step)
    own = entry(step.state, step.action if learns_q else None, first.table if first else None)
    estimate = Row(f"− {own}", operand(step.estimate), palette.estimate)
    if step.backup:
        return [Row("  backed-up value", num(step.updates[0].target), palette.bootstrap), estimate]
    ahead = Row("+ 0 at the end", "0", palette.bootstrap)
    if term := step.bootstrap:
        working = "" if term.weight == 1 else f"{num(term.weight)} · {operand(term.value)}"
        ahead = Row(f"+ γ {term_name(term, first)}", num(term.amount), palette.bootstrap, working)
    return [Row(f"  R{sub(step.t + 1)}", num(step.reward or 0), palette.reward), ahead, estimate]


def _about_actions(step: Step) -> bool:
    if step.bootstrap:
        return step.bootstrap.kind != "V"
    return not step.updates or step.updates[0].action is not None


def draw_td_error(canvas: Canvas, learner: Learner, palette: Palette) -> None:
    step, settings = learner.last, learner.last_settings
    notes = []
    if step and step.backup:
        notes = [[(f"largest this sweep {num(step.backup.largest_change, 3)}", palette.dim)]]
        notes += [[(f"sweep's Δ {num(step.backup.largest_change, 3)}", palette.dim)]]
    elif settings.method.whole_episodes:
        notes = [[("Monte Carlo does not use it", palette.dim)], [("not used by MC", palette.dim)]]
    inside = pane(canvas, palette, "TD error", footer=notes)
    if step is None:
        inside.paragraph(
            0, "No step yet. δ is how far one step surprises the estimate.", palette.dim
        )
        return
    if step.td_error is None:
        inside.paragraph(
            0, "None: improving the policy leaves the values as they are.", palette.dim
        )
        return

    rows, name = _rows(step, palette), f"δ{'' if step.backup else sub(step.t)}"
    if inside.height > len(rows):
        y = ledger(
            inside, palette, [*rows, Row(f"= {name}", num(step.td_error), palette.accent.strong())]
        )
        if inside.height > y:
            _draw_history(inside.part(0, y, inside.width, inside.height), learner, palette)
        return
    letter = "Q" if learner.tables.learns_q else "V"
    ahead = {"max Q": "max Q′", "mean Q": "V̄′"}.get(step.bootstrap.kind if step.bootstrap else "")
    symbols = ["R", f"γ{ahead or letter + '′'}" if step.bootstrap else "0", letter]
    numbers = [row.value for row in rows]
    for y, texts in enumerate((symbols[-len(rows) :], numbers)[3 - min(3, inside.height) :]):
        line = [("δ = " if y == 0 else "  = ", palette.text)]
        for text, row, sign in zip(texts, rows, ("", " + ", " − ")[: len(rows)], strict=True):
            line += [(sign if len(rows) == 3 or not sign else " − ", palette.text), (text, row.ink)]
        if width_of(line) > inside.width:
            line = [(text.strip() + " " * (text.strip() == "="), ink) for text, ink in line]
        inside.line(0, y, line)
    y = inside.height - 1
    end = inside.line(0, y, [("  = ", palette.text), (num(step.td_error), palette.accent.strong())])
    _draw_history(inside.part(max(end + 1, 14), y, inside.width, 1), learner, palette)
