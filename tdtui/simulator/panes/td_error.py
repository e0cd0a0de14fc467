"""The "TD error" pane: the one-step error of the latest transition."""

from tdsim.history.timeline import RECENT
from tdsim.methods.explanation import Family, Task
from tdsim.records import Step
from tdtui.simulator.frame import Learner
from tdtui.simulator.panes.terms import term_name
from tdtui.terminal.boxes import Row, explain, ledger, pane
from tdtui.terminal.canvas import Canvas, Line, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import BARS, entry, num, operand, sparkline, sub


def error_text(step: Step) -> str:
    """An estimate that has converged leaves only rounding error."""
    error = step.td_error or 0.0
    return "≈0" if 0 < abs(error) < 1e-13 * abs(step.estimate or 0) else num(error)


def _errors(learner: Learner, room: int) -> list[float]:
    errors = [step.td_error for step in learner.recent[-RECENT:] if step.td_error is not None]
    return errors[-room:] if room > 0 else []


def _draw_history(canvas: Canvas, learner: Learner, palette: Palette) -> None:
    """Recent errors as bars above and below a line, the newest on the right."""
    stretch = 2 if canvas.width >= 2 * RECENT - 12 else 1
    errors, ink = _errors(learner, canvas.width // stretch), palette.accent
    largest = max(map(abs, errors), default=0) or 1
    if canvas.height == 1:
        canvas.right(0, [(sparkline(errors, -largest, largest), ink)])
        return
    half = min(3, canvas.height // 2)
    axis = canvas.height - half
    eighths = [round(error / largest * half * 8) for error in errors for _ in range(stretch)]
    # Blocks only grow upward, so a hanging one is drawn in negative.
    hanging = ink._replace(fg=ink.bg, bg=ink.fg, reverse=ink.fg is None)
    for row in range(half):
        above = "".join(BARS[max(row == 0 == e, min(8, e - 8 * row))] for e in eighths)
        canvas.right(axis - 1 - row, [(above, ink)])
        depths = (min(8, -e - 8 * row) for e in eighths)
        canvas.right(axis + row, [(BARS[8 - d], hanging) if d > 0 else (" ", ink) for d in depths])


def _rows(step: Step, learns_q: bool, palette: Palette, digits: int = 4) -> list[Row]:
    assert step.estimate is not None
    first = step.updates[0] if step.updates else None
    own = entry(step.state, step.action if learns_q else None, first.table if first else None)
    estimate = Row(f"− {own}", num(step.estimate, digits), palette.estimate)
    if step.backup:
        return [Row("  backup", num(step.updates[0].target), palette.bootstrap), estimate]
    ahead = Row("+ 0 at the end", "0", palette.bootstrap)
    if term := step.bootstrap:
        working = "" if term.weight == 1 else f"{num(term.weight)} · {operand(term.value)}"
        ahead = Row(
            f"+ γ {term_name(term, first)}", num(term.amount, digits), palette.bootstrap, working
        )
    return [
        Row(f"  R{sub(step.t + 1)}", num(step.reward or 0, digits), palette.reward),
        ahead,
        estimate,
    ]


def _in_one_line(step: Step, learns_q: bool, width: int, palette: Palette) -> tuple[Line, Line]:
    """The symbols and the numbers, as exact as the width allows."""
    letter = "Q" if learns_q else "V"
    kind = step.bootstrap.kind if step.bootstrap else ""
    ahead = "γ" + {"max Q": " max Q", "mean Q": "V̄"}.get(kind, letter) + "′" if kind else "0"
    names, signs = (
        (["backup", letter], [" − "]) if step.backup else (["R", ahead, letter], [" + ", " − "])
    )

    def joined(head: str, texts: list[str], rows: list[Row]) -> Line:
        parts = zip([head, *signs], texts, rows, strict=True)
        return [
            span for sign, text, row in parts for span in ((sign, palette.text), (text, row.ink))
        ]

    for digits, head, brackets in (
        (4, "  = ", True),
        (4, "= ", True),
        (4, "= ", False),
        (3, "= ", False),
    ):
        rows = _rows(step, learns_q, palette, digits)
        texts = [
            f"({r.value})" if i and brackets and r.value[0] == "-" else r.value
            for i, r in enumerate(rows)
        ]
        if width_of(numbers := joined(head, texts, rows)) <= width:
            break
    return joined("δ = ", names, rows), numbers


def draw_td_error(canvas: Canvas, learner: Learner, palette: Palette) -> None:
    step, settings = learner.last, learner.last_settings
    notes = []
    if step and step.backup:
        notes = [[(f"largest this sweep {num(step.backup.largest_change, 3)}", palette.dim)]]
        notes += [[(f"sweep's Δ {num(step.backup.largest_change, 3)}", palette.dim)]]
    elif settings.explanation.family is Family.WHOLE_RETURN:
        notes = [[("Monte Carlo does not use it", palette.dim)], [("not used by MC", palette.dim)]]
    inside = pane(canvas, palette, "TD error", footer=notes)
    if step is None:
        explain(inside, "No step yet. δ is how far one step surprises the estimate.", palette.dim)
        return
    if step.td_error is None:
        explain(inside, "There is no δ. Improving the policy changes no value.", palette.dim)
        return

    learns_q = settings.method.task is Task.CONTROL
    rows, name = _rows(step, learns_q, palette), f"δ{'' if step.backup else sub(step.t)}"
    if inside.height > len(rows):
        y = ledger(
            inside, palette, [*rows, Row(f"= {name}", error_text(step), palette.accent.strong())]
        )
        if inside.height > y:
            _draw_history(inside.part(0, y, inside.width, inside.height), learner, palette)
        return
    symbols, numbers = _in_one_line(step, learns_q, inside.width, palette)
    lines = [symbols, numbers, [numbers[0], (error_text(step), palette.accent.strong())]]
    lines = lines[-max(1, inside.height) :]
    if width_of(named := [symbols[0], *lines[0][1:]]) <= inside.width:
        lines[0] = named
    for y, line in enumerate(lines):
        end = inside.line(0, y, line)
    _draw_history(inside.part(max(end + 1, 14), y, inside.width, 1), learner, palette)
