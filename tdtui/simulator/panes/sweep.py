"""The panes of dynamic programming: one state's Bellman backup, and how the sweep is going."""

from tdsim.records import Backup
from tdtui.simulator.panes.pane import Gloss, Need, Pane, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import Row, ledger, sentences
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, num, operand, plural


def takes_best(backup: Backup) -> bool:
    return backup.actions[0].pi is None or backup.improved_policy is not None


def is_best(backup: Backup, q: float) -> bool:
    best = max(action.q for action in backup.actions)
    return q >= best - 1e-12 * abs(best)


def backup_rows(backup: Backup, palette: Palette) -> list[Row]:
    rows = []
    for action in backup.actions:
        name = f"q({arrow(action.action)})"
        if takes_best(backup):
            best = is_best(backup, action.q)
            ink = palette.accent.strong() if best else palette.dim
            rows.append(Row(name + " max" * best, num(action.q), ink))
        elif action.pi:
            working = f"{num(action.pi)} · {operand(action.q)}"
            label = f"{num(action.pi, 3)}·{name}"
            rows.append(Row(label, num(action.pi * action.q), palette.text, working))
    return rows


def _draw_backup(canvas: Canvas, subject: Subject) -> None:
    step, palette = subject.step, subject.palette
    if step is None or step.backup is None:
        inside = titled(canvas, subject, "Bellman backup")
        sentences(inside, "Each step updates one state from the model.", palette.dim)
        return
    inside = titled(canvas, subject, "Bellman backup", wordings(palette.estimate, step.state))
    rows = backup_rows(step.backup, palette)
    total = [Row("= G", num(u.target), palette.accent.strong()) for u in step.updates]
    if len(rows) > inside.height:
        kept = max(0, inside.height - len(total) - 1)
        rows.sort(key=lambda row: not row.ink.bold)
        rows = [
            *rows[:kept],
            Row(plural(len(rows) - kept, "more " * (kept > 0) + "action"), "", palette.dim),
        ]
    ledger(inside, palette, rows + total)


def explain_backup(subject: Subject) -> list[Gloss]:
    step, palette = subject.step, subject.palette
    glosses = [
        Gloss("There is no agent. The model says where each action leads, and what it pays.")
    ]
    if step is None or step.backup is None:
        return glosses
    best = max(step.backup.actions, key=lambda action: action.q)
    text = f"What {arrow(best.action)} is worth in {step.state}: its reward plus γ times the next "
    text += f"state's V, averaged over where it may lead. That is {num(best.q)}."
    glosses.append(Gloss(text, f"q({arrow(best.action)})", palette.accent))
    for update in step.updates:
        how = "The largest q" if takes_best(step.backup) else "The mean of the q, by π's chances"
        glosses.append(
            Gloss(f"{how}: {num(update.target)}. It becomes the new V.", "G", palette.accent)
        )
    return (
        glosses
        if step.updates
        else [*glosses, Gloss("π now takes the actions with the largest q.")]
    )


def _draw_sweep(canvas: Canvas, subject: Subject) -> None:
    step, palette, world = subject.step, subject.palette, subject.learner.world
    if step is None or step.backup is None:
        titled(canvas, subject, "Sweep")
        return
    backup, total = step.backup, int((~world.terminal).sum())
    change = Row("largest change Δ", num(backup.largest_change, 3), palette.accent)
    if backup.improved_policy:
        change = Row("states that changed", f"{backup.policy_changes:,}", palette.estimate)
    aside = wordings(palette.dim, "improving π" if backup.improved_policy else "updating V")
    if backup.converged:
        aside = wordings(palette.chip(palette.reward), " converged ")
    elif canvas.height < 3 and not backup.improved_policy:
        aside = wordings(change.ink, f"Δ = {change.value}")
    inside = titled(canvas, subject, f"Sweep {step.episode:,}", aside)
    y = ledger(inside, palette, [change])
    done = f" {step.t + 1:,} of {total:,}"
    room = inside.width - len(done)
    inside.put(0, y, "━" * room, palette.border)
    inside.put(0, y, "━" * round(room * (step.t + 1) / total), palette.accent)
    inside.right(y, [(done, palette.dim)])


def _explain_sweep(subject: Subject) -> list[Gloss]:
    step = subject.step
    glosses = [Gloss("A sweep updates every state once. Sweeps go on until one changes nothing.")]
    if step and step.backup and not step.backup.improved_policy:
        text = (
            f"The most that a value has moved in this sweep: {num(step.backup.largest_change, 3)}."
        )
        glosses.append(Gloss(text, "Δ", subject.palette.accent))
    return glosses


def _plans(subject: Subject) -> bool:
    return subject.learner.sweeps


def _backup_need(subject: Subject) -> Need:
    actions = subject.learner.world.width
    return Need(min(actions, 9) + 2, 3.0, 3, actions + 2)


BACKUP = Pane("backup", _draw_backup, _backup_need, explain_backup, _plans)
SWEEP = Pane("sweep", _draw_sweep, lambda _: Need(3, 1.5, 3), _explain_sweep, _plans)
