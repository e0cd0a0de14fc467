"""The pane that lists a step's updates where there are many: traces, replays or an episode's."""

from tdsim.methods.explanation import Family
from tdsim.records import Update
from tdtui.simulator.panes.pane import Gloss, Need, Pane, learns_from_steps, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.drawing import in_sight
from tdtui.terminal.boxes import Row, ledger
from tdtui.terminal.canvas import Canvas, Line, pad, width_of
from tdtui.terminal.symbols import brief, entry, level_bar, num, plural

NUMBER, WIDE = 7, 48  # columns


def _usual(subject: Subject) -> bool:
    explanation = subject.learner.settings.explanation
    many = Family.TRACES, Family.WHOLE_RETURN, Family.LAMBDA_RETURN
    return learns_from_steps(subject) and (
        explanation.family in many or explanation.extra_updates > 0
    )


def _change(update: Update, width: int) -> str:
    old, new = brief(update.old, width), brief(update.new, width)
    if old == new:  # so the room is better spent on the size of the change
        change = update.new - update.old
        text = f"by {'+' * (change > 0)}{num(change, 2)}" if change else "no change"
        return pad(text, 2 * width + 3, "^")
    return f"{pad(old, width, '>')} ▸ {pad(new, width)}"


def draw_changes(canvas: Canvas, subject: Subject) -> None:
    """A row for each, around the one on show."""
    updates, palette = subject.learner.updates, subject.palette
    if not (updates and canvas.height):
        return
    place, wide = subject.view.update % len(updates), canvas.width >= WIDE
    headed = wide and updates[0].trace is not None and canvas.height > 3
    rows = canvas.height - headed
    rows -= len(updates) > rows > 2  # the last row counts the others
    shown = [updates[i] for i in in_sight(place, rows, len(updates))]
    if len(shown) < len(updates):
        canvas.put(0, rows + headed, f"and {len(updates) - len(shown):,} more", palette.dim)
    names = [entry(update.state, update.action, update.table) for update in shown]
    left = min(max(map(width_of, names)), canvas.width // 2) + 1
    strongest = max(1.0, *(abs(update.trace or 0) for update in shown))
    if headed:
        canvas.put(left, 0, "trace z: how much of δ it gets", palette.dim)
        canvas.right(0, [(f"old ▸ {'new':{NUMBER}}", palette.dim)])
    for y, (update, name) in enumerate(zip(shown, names, strict=True), headed):
        ink = palette.estimate.strong() if update is subject.update else palette.text
        room = canvas.width - left
        line: Line = [(_change(update, min(NUMBER, (room - 3) // 2)), ink)]
        if update.trace is not None:
            bar = room - 9 - (2 * NUMBER + 4) * wide
            z = f"z {pad(brief(update.trace, 6), 7)}"
            strength = level_bar(abs(update.trace) / strongest, bar)
            line = [(z, ink), (strength, palette.estimate), *[(" ", ink), *line] * wide]
        canvas.line(0, y, [(pad(name, left - 1) + " ", ink), *line])


def _title(subject: Subject) -> str:
    if subject.explanation.family is Family.TRACES:
        return "Traces"
    return "Step's updates" if subject.explanation.extra_updates else "Episode's updates"


def _draw(canvas: Canvas, subject: Subject) -> None:
    step, palette = subject.step, subject.palette
    total = len(step.updates) if step else 0
    aside = wordings(palette.dim, plural(total, "update"), f"{total:,}") * bool(total)
    if step and step.traces_cut:
        cut = f"{step.traces_cut:,} cut"
        aside = wordings(palette.warning, f"explored, so {cut}", cut)
    inside = titled(canvas, subject, _title(subject), aside)
    draw_changes(inside, subject)
    if step and not total and inside.height and not subject.explanation.extra_updates:
        waiting = [
            Row(entry(m.state, m.action if subject.letter == "Q" else None), "waits", palette.dim)
            for m in step.window[-inside.height :]
        ]
        ledger(inside, palette, waiting)


def _explain(subject: Subject) -> list[Gloss]:
    update, step, ink = subject.update, subject.step, subject.palette.estimate
    if subject.explanation.family is Family.TRACES:
        glosses = [Gloss("One TD error changes every estimate that was used lately.")]
        if update and update.trace is not None:
            text = f"How much of δ an estimate gets: {num(update.trace)} for this one. "
            glosses.append(Gloss(text + "It grows at a visit and fades by γλ each step.", "z", ink))
        if step and step.traces_cut:
            glosses.append(Gloss("The agent explored, so the earlier traces were cut to 0."))
        return glosses
    if subject.explanation.extra_updates:
        return [Gloss("The learner also replays steps that it remembers, and learns from those.")]
    return [
        Gloss("When an episode ends, the estimates that it used are updated one after another.")
    ]


CHANGES = Pane("changes", _draw, lambda _: Need(5, 2.0, 3, 16), _explain, _usual)
