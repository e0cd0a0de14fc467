"""The "Update" pane: the rule with this step's numbers and, given room, the change itself."""

from tdsim.methods.explanation import Rule
from tdtui.simulator.close_up.change import LINE_ROWS, draw_large_change, draw_number_line
from tdtui.simulator.panes.batch import explain_pass
from tdtui.simulator.panes.equation import definition_of, direction, equation_lines
from tdtui.simulator.panes.pane import Gloss, Need, Pane
from tdtui.simulator.panes.returns import about_target
from tdtui.simulator.panes.terms import target_name, why_no_update
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import first_that_fits, heading
from tdtui.terminal.canvas import Canvas, Line, width_of
from tdtui.terminal.digits import ROWS
from tdtui.terminal.symbols import arrow, digits_apart, entry, num, telling_apart


def which_update(subject: Subject) -> Line:
    total = len(subject.learner.updates)
    place = f" {subject.view.update % max(1, total) + 1:,} of {total:,} "
    return [(place, subject.palette.chip(subject.palette.estimate))] * (total > 1)


def equation_number(subject: Subject) -> str:
    improving = subject.step and subject.step.backup and subject.step.backup.improved_policy
    return "4.9" if improving else subject.explanation.equation


def _in_words(subject: Subject) -> list[Line]:
    """What happened to the estimate, in wordings of falling length."""
    update, palette = subject.update, subject.palette
    if update is None:
        return []
    (old, new), ink = telling_apart(update.old, update.new), palette.estimate
    verb = "stays at " if update.old == update.new else f"{direction(update)} from {old} to "
    change = [(verb, ink), (new, ink.strong())]
    aim = num(update.target, digits_apart(update.old, update.new))
    why = [(", towards ", palette.text), (aim, palette.accent.strong())]
    why *= update.trace is None and update.new not in (update.old, update.target)
    return [[*change, *why], change]


def _draw(canvas: Canvas, subject: Subject) -> None:
    has_title, palette = canvas.height >= 3, subject.palette
    lines = equation_lines(subject, canvas.width, canvas.height - has_title)
    which, definition = which_update(subject), definition_of(subject, lines[0])
    number = f"({equation_number(subject)})"
    room = canvas.width - width_of("".join(text for text, _ in lines[0]).rstrip()) - 2
    if has_title:
        title = [(f"Update {number}" + " " * bool(which), palette.title), *which]
        asides = _in_words(subject) * (len(lines) < 3)
        # Without room beside the symbols, the definition takes the title's row, unless the words
        # are the only plain account of the change and a pane has the terms.
        elsewhere = subject.view.panes is None and canvas.height < 4 + LINE_ROWS
        if width_of(definition) > room and not (asides and elsewhere):
            canvas = heading(canvas, palette, title, [definition])
        else:
            words = first_that_fits(asides, canvas.width - width_of(title) - 2)
            canvas = heading(canvas, palette, [*title, ("  " * bool(words), palette.text), *words])
        canvas.right(0, first_that_fits([definition], room))
    else:
        both = [*definition, ("  " * bool(which), palette.text), *which]
        notes = [both, which] if definition or which else [[(number, palette.dim)]]
        canvas.right(0, first_that_fits(notes, room))
    y = canvas.lines(0, [[*line[:-1], (line[-1][0].rstrip(), line[-1][1])] for line in lines])
    spare = canvas.height - y
    if subject.update and spare > LINE_ROWS:
        large = spare >= LINE_ROWS + ROWS + 1
        gaps = spare - LINE_ROWS - ROWS * large
        y += max(1, gaps // 3) if gaps > 1 or not large else 0
        draw_number_line(canvas.part(0, y, canvas.width, LINE_ROWS), subject, subject.update)
        if large:
            y += LINE_ROWS + max(1, gaps // 3)
            draw_large_change(canvas.part(0, y, canvas.width, ROWS), subject, subject.update)


def explain_update(subject: Subject) -> list[Gloss]:
    update, palette, explanation = subject.update, subject.palette, subject.explanation
    glosses = [
        Gloss(" ".join([explanation.idea, *(f"Here {text}." for text in explanation.where)]))
    ]
    if update is None:
        return glosses + [Gloss(why_no_update(subject.step, subject.settings))] * (
            not subject.learner.sweeps
        )
    name = entry(update.state, update.action, update.table)
    what = f"taking {arrow(update.action)} in {update.state}" if update.action else update.state
    change = f"It was {num(update.old)} and is now {num(update.new)}."
    glosses.append(Gloss(f"What {what} is thought to be worth. {change}", name, palette.estimate))
    if explanation.rule is Rule.ASSIGNMENT:
        return [*glosses, Gloss("The model's chance of each reward r and next state s′.", "p")]
    if subject.settings.batch:
        return glosses + explain_pass(subject)[1:]
    glosses.append(
        Gloss(f"The step size. The estimate moves by {num(update.alpha)} of the error.", "α")
    )
    if explanation.rule is Rule.TRACE and subject.step:
        error = f"The TD error of the latest step: {num(subject.step.td_error or 0)}."
        glosses.append(Gloss(error, "δ", palette.accent))
        glosses.append(
            Gloss(f"This estimate's trace: {num(update.trace or 0)}.", "z", palette.estimate)
        )
        if update.correction is not None:
            text = f"What dutch traces add for estimates that moved: {num(update.correction)}."
            glosses.append(Gloss(text, "c", palette.ratio))
        return glosses
    if explanation.rule is Rule.WEIGHTED_ERROR:
        text = f"How much likelier π was to act like this than b: {num(update.rho)}."
        glosses.append(Gloss(text, "ρ", palette.ratio))
    primes = "A prime means one step later: S′ is the next state, and A′ the next action."
    glosses.append(Gloss(about_target(update), target_name(update), palette.accent))
    return [*glosses, Gloss(primes, "S′")]


UPDATE = Pane("update", _draw, lambda _: Need(3, 4.0, 1, 13), explain_update, lambda _: True)
