"""The "TD error" pane: the one-step error of the latest transition."""

from tdsim.history.timeline import RECENT
from tdsim.methods.explanation import Family
from tdsim.records import Step
from tdtui.simulator.panes.pane import IDLE, Gloss, Need, Pane, learns_from_steps, titled, wordings
from tdtui.simulator.panes.terms import term_name
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import Row, ledger, sentences
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import BARS, entry, num, operand

TITLE, ROWS = "TD error", 5


def error_text(step: Step) -> str:
    """An estimate that has converged leaves only rounding error."""
    error = step.td_error or 0.0
    return "≈0" if 0 < abs(error) < 1e-13 * abs(step.estimate or 0) else num(error)


def _need(subject: Subject) -> Need:
    family = subject.learner.settings.explanation.family
    if family is Family.WHOLE_RETURN:
        return IDLE
    return Need(ROWS, 2.0 if family in (Family.ONE_STEP, Family.TRACES) else 1.2, ROWS, ROWS + 5)


def _draw_history(canvas: Canvas, subject: Subject) -> None:
    """Recent errors as bars above and below a line, the newest on the right."""
    palette, stretch = subject.palette, 2 if canvas.width >= 2 * RECENT - 12 else 1
    known = [
        step.td_error for step in subject.learner.recent[-RECENT:] if step.td_error is not None
    ]
    errors, ink = known[-(canvas.width // stretch) :], palette.accent
    half, captioned = canvas.height // 2, canvas.height % 2
    largest = max(map(abs, errors), default=0) or 1
    eighths = [round(error / largest * half * 8) for error in errors for _ in range(stretch)]
    # Blocks only grow upward, so a hanging one is drawn in negative.
    hanging = ink._replace(fg=ink.bg, bg=ink.fg, reverse=ink.fg is None)
    canvas.put(0, 0, f"recent δ, up to ±{num(largest, 2)}" * captioned, palette.dim)
    canvas = canvas.below(captioned)
    for row in range(half):
        above = "".join(BARS[max(0, min(8, e - 8 * row))] for e in eighths).rjust(canvas.width)
        canvas.put(0, half - 1 - row, above, ink._replace(underline=row == 0))
        depths = (min(8, -e - 8 * row) for e in eighths)
        canvas.right(half + row, [(BARS[8 - d], hanging) if d > 0 else (" ", ink) for d in depths])


def error_rows(subject: Subject, step: Step) -> list[Row]:
    """The reward, the estimate ahead and the estimate here."""
    palette, first = subject.palette, step.updates[0] if step.updates else None
    own = entry(step.state, step.action if subject.letter == "Q" else None, first and first.table)
    ahead = Row("+ 0 at the end", "0", palette.bootstrap)
    if term := step.bootstrap:
        working = "" if term.weight == 1 else f"{num(term.weight)} · {operand(term.value)}"
        ahead = Row(f"+ γ {term_name(term, first)}", num(term.amount), palette.bootstrap, working)
    return [
        Row("  R", num(step.reward or 0), palette.reward),
        ahead,
        Row(f"− {own}", num(step.estimate or 0), palette.estimate),
    ]


def _whose(subject: Subject, step: Step) -> list[str]:
    """Wordings to say that δ is not the error of the update on show, if it is not."""
    update = subject.update
    if update is None or update.trace is not None:
        return []
    if update.planned:
        return ["of the real step, not this replay", "of the real step", "real step"]
    if update.time in (None, step.t) and not update.returns:
        return []
    return ["of the last step; not used here", "last step, not used", "not used here"]


def _draw(canvas: Canvas, subject: Subject) -> None:
    step, palette = subject.step, subject.palette
    if step is None or step.td_error is None or step.backup:
        inside = titled(canvas, subject, TITLE)
        sentences(inside, "δ is how far a step surprises the estimate.", palette.dim)
    elif subject.explanation.family is Family.WHOLE_RETURN:
        unused = f"δ = {error_text(step)}, not used", "not used"
        titled(canvas, subject, TITLE, wordings(palette.dim, *unused))
    elif canvas.height < ROWS:
        ink = palette.dim if _whose(subject, step) else palette.accent.strong()
        titled(canvas, subject, TITLE, wordings(ink, f"δ = {error_text(step)}"))
    else:
        rows = [*error_rows(subject, step), Row("= δ", error_text(step), palette.accent.strong())]
        if whose := _whose(subject, step):
            rows = [row._replace(ink=palette.dim) for row in rows]
        inside = titled(canvas, subject, TITLE, wordings(palette.dim, *whose))
        y = ledger(inside, palette, rows)
        if inside.height - y >= 3:
            _draw_history(inside.below(y), subject)


def _explain(subject: Subject) -> list[Gloss]:
    step, palette = subject.step, subject.palette
    glosses = [Gloss("The TD error compares two guesses: one from before a step, one from after.")]
    if step is None or step.td_error is None or step.backup:
        return glosses
    reward, ahead, own = error_rows(subject, step)
    after = f"What {step.next_state} is thought to be worth, discounted: {ahead.value}."
    mood = "better than" if step.td_error > 0 else "worse than" if step.td_error < 0 else "just as"
    glosses += [
        Gloss(f"What was expected before the step: {own.value}.", own.label[2:], own.ink),
        Gloss(f"The reward that the step paid: {reward.value}.", "R", reward.ink),
        Gloss(after if step.bootstrap else "Nothing follows the end.", ahead.label[2:], ahead.ink),
        Gloss(f"{error_text(step)}. The step went {mood} expected.", "δ", palette.accent),
    ]
    if subject.explanation.family not in (Family.ONE_STEP, Family.TRACES):
        glosses.append(Gloss("This method's update looks further ahead than δ does."))
    return glosses


TD_ERROR = Pane("td-error", _draw, _need, _explain, learns_from_steps)
