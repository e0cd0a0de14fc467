"""The "n-step return" pane: the terms of the target, which add up to it."""

from tdsim.methods.explanation import Family
from tdsim.records import Backup, Step
from tdsim.runtime.settings import Settings
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.panes.terms import target_name, term_rows
from tdtui.terminal.boxes import Row, explain, ledger, pane
from tdtui.terminal.canvas import Canvas, Line
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, num, operand, plural, sub


def why_no_update(step: Step | None, settings: Settings) -> str:
    if step is None:
        return "No step yet. Press space to take one."
    if settings.explanation.family is Family.WHOLE_RETURN and step.truncated:
        return "Cut off, so the return is unknown. Monte Carlo learns nothing from this episode."
    if settings.explanation.family is Family.WHOLE_RETURN:
        return f"Monte Carlo updates when the episode ends ({plural(step.t + 1, 'step')} so far)."
    return f"Waiting: {step.waiting} of {settings.n} rewards."


def backup_rows(backup: Backup, palette: Palette) -> list[Row]:
    best = max(action.q for action in backup.actions)
    rows = []
    for action in backup.actions:
        name = f"q({arrow(action.action)})"
        if action.pi is None or backup.improved_policy:
            ink = palette.bootstrap.strong() if action.q == best else palette.dim
            rows.append(Row(name + " max" * (action.q == best), num(action.q), ink))
        elif action.pi:
            working = f"{num(action.pi)} · {operand(action.q)}"
            label = f"{num(action.pi, 3)}·{name}"
            rows.append(Row(label, num(action.pi * action.q), palette.bootstrap, working))
    return rows


def _draw_backup(inside: Canvas, step: Step, backup: Backup, palette: Palette) -> None:
    rows = backup_rows(backup, palette)
    total = [Row("= G", num(u.target), palette.accent.strong()) for u in step.updates]
    if len(rows) + len(total) > inside.height and len(rows) <= inside.height:
        total = []  # the update pane has it
    if len(rows) > inside.height:
        kept = inside.height - len(total) - 1
        rows.sort(key=lambda row: not row.ink.bold)
        rows = [*rows[:kept], Row(f"{len(rows) - kept} more (w)", "", palette.dim)]
    ledger(inside, palette, rows + total)


def draw_return(canvas: Canvas, learner: Learner, view: View, palette: Palette) -> None:
    step, update, settings = learner.last, learner.update(view.update), learner.last_settings
    if step and step.backup:
        hint = [[("one step, from the model", palette.dim)], [("from the model", palette.dim)]]
        inside = pane(canvas, palette, "n-step return", footer=hint)
        _draw_backup(inside, step, step.backup, palette)
        return
    if step is None or update is None:
        inside = pane(canvas, palette, "n-step return")
        y = explain(inside, why_no_update(step, settings), palette.dim)
        if step and settings.explanation.family is not Family.WHOLE_RETURN:
            latest = step.window[-(inside.height - y) :] if inside.height > y else ()
            rows = [Row(f"R{sub(m.time + 1)}", num(m.reward), palette.reward) for m in latest]
            ledger(inside, palette, rows, y)
        return
    rows, merged = term_rows(update, settings.gamma, canvas.height - 3, palette)
    footer: list[Line] = [[("w shows every term", palette.dim)]] if merged else []
    if update.planned:
        footer = [[("planned, from the model", palette.dim)], [("planned", palette.dim)]]
    total = Row(f"= {target_name(step, update)}", num(update.target), palette.accent.strong())
    ledger(pane(canvas, palette, "n-step return", footer=footer), palette, [*rows, total])
