"""The panes of batch updating: every estimate's part in a pass, and one estimate's mean target."""

from tdsim.records import Term, TermKind, Update
from tdtui.simulator.panes.pane import Gloss, Need, Pane, titled, wordings
from tdtui.simulator.panes.terms import term_ink, term_name
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.drawing import in_sight
from tdtui.terminal.boxes import Row, ledger, sentences
from tdtui.terminal.canvas import Canvas, Line, pad
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import brief, entry, num, operand, plural
from tdtui.terminal.tables import column_widths

MEAN_TARGET = "Ḡ"
NUMBER, WIDEST = 7, 52  # columns
MEANS = {TermKind.REWARD: "mean R", TermKind.RETURN: "mean γ G′"}


def count_of(subject: Subject) -> int:
    """N, for the update on show."""
    step = subject.step
    return step.batch.counts[subject.view.update % len(step.updates)] if step and step.batch else 0


def draw_pass_table(canvas: Canvas, subject: Subject) -> None:
    """A row for each estimate, around the one on show."""
    step, palette = subject.step, subject.palette
    if not (step and step.batch and step.updates):
        text = "A pass sums the updates of all the steps so far. Passes begin when an episode ends."
        sentences(canvas, "No step has a target yet." if step and step.batch else text, palette.dim)
        return
    headed = canvas.height > 2 or len(step.updates) < canvas.height
    place = subject.view.update % len(step.updates)
    shown = in_sight(place, canvas.height - headed, len(step.updates))
    rows = [
        [
            entry(update.state, update.action),
            f"{step.batch.counts[index]:,}",
            *(brief(value, NUMBER) for value in (update.target, update.old, update.new)),
        ]
        for index, update in ((index, step.updates[index]) for index in shown)
    ]
    rows = [["", "N", MEAN_TARGET, "old", "new"]] * headed + rows
    widths = column_widths(rows)
    columns = [0, 1, 2, 3, 4]
    for dropped in (3, 1, 2):
        if sum(widths[column] + 1 for column in columns) - 1 > canvas.width:
            columns.remove(dropped)
    gap = (min(canvas.width, WIDEST) - sum(widths[c] for c in columns)) // (len(columns) - 1)
    inks = palette.text, palette.text, palette.accent, palette.text, palette.estimate
    for y, (row, index) in enumerate(zip(rows, [None] * headed + [*shown], strict=True)):
        line: Line = [
            (
                pad(row[c], widths[c] + max(1, gap), ">") if c else pad(row[c], widths[c]),
                palette.dim if index is None else inks[c].strong(index == place),
            )
            for c in columns
        ]
        canvas.line(0, y, line)


def pass_status(subject: Subject) -> tuple[str, list[Line]]:
    """A title, and wordings for how far the passes have got."""
    summary, palette = subject.step and subject.step.batch, subject.palette
    if not summary:
        return "Pass", []
    aside = wordings(palette.chip(palette.reward), " converged ")
    if not summary.converged:
        change = num(summary.largest_change, 3)
        aside = wordings(palette.accent, f"largest change {change}", f"Δ {change}")
    return f"Pass {summary.number:,}", aside


def _draw_pass(canvas: Canvas, subject: Subject) -> None:
    draw_pass_table(titled(canvas, subject, *pass_status(subject)), subject)


def explain_pass(subject: Subject) -> list[Gloss]:
    palette = subject.palette
    return [
        Gloss(
            "A pass works out the update of every step so far, and applies them all together. "
            "Passes go on until one changes nothing."
        ),
        Gloss("How many updates this estimate gets in a pass.", "N"),
        Gloss("The mean of their targets.", MEAN_TARGET, palette.accent),
        Gloss("Their sum moves it αN of the way to that mean, and never beyond.", "αN"),
    ]


def mean_rows(update: Update, room: int, palette: Palette) -> list[Row]:
    """At most `room` rows that add up to the mean target."""

    def row(term: Term) -> Row:
        ink, name = term_ink(term, palette), MEANS.get(term.kind) or term_name(term)
        if term.weight == 1:
            return Row(name, num(term.value), ink)
        working = f"{num(term.weight)} · {operand(term.value)}"
        return Row(f"{num(term.weight, 3)}·{name}", num(term.amount), ink, working)

    if len(update.terms) <= room:
        return list(map(row, update.terms))
    shown, rest = update.terms[: max(0, room - 1)], update.terms[max(0, room - 1) :]
    others = Row(f"{len(rest)} other terms", num(sum(t.amount for t in rest)), palette.text)
    return [*map(row, shown), others][:room]


def _draw_mean(canvas: Canvas, subject: Subject) -> None:
    update, palette = subject.update, subject.palette
    if update is None:
        titled(canvas, subject, "Mean target")
        return
    name, targets = entry(update.state, update.action), plural(count_of(subject), "target")
    aside = wordings(palette.estimate, f"{targets} of {name}", name)
    inside = titled(canvas, subject, "Mean target", aside)
    total = Row(f"= {MEAN_TARGET}", num(update.target), palette.accent.strong())
    ledger(inside, palette, [*mean_rows(update, inside.height - 1, palette), total])


def _explain_mean(subject: Subject) -> list[Gloss]:
    text = (
        "The mean of one estimate's targets. Each estimate in it is weighted by γ and by how "
        "often the steps led there, just as a model's probabilities would weight it."
    )
    return [Gloss(text)]


def _in_batches(subject: Subject) -> bool:
    return bool(subject.learner.settings.batch)


def _pass_need(subject: Subject) -> Need:
    world = subject.learner.world
    entries = int((world.available if subject.learner.tables.learns_q else ~world.terminal).sum())
    return Need(min(max(entries, 3), 6) + 2, 3.0, 4, min(max(entries, 3), 16) + 2, width=28)


PASS = Pane("pass", _draw_pass, _pass_need, explain_pass, _in_batches)
MEAN = Pane("mean-target", _draw_mean, lambda _: Need(5, 2.0, 4, 7), _explain_mean, _in_batches)
