"""The "n-step return" pane: the terms of the target, which add up to it."""

from tdsim.methods.explanation import Family
from tdsim.records import Term, TermKind, Update
from tdtui.simulator.panes.pane import Gloss, Need, Pane, learns_from_steps, titled
from tdtui.simulator.panes.terms import (
    is_one_step,
    target_name,
    term_ink,
    term_row,
    term_rows,
    why_no_update,
)
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import Row, ledger, sentences
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import arrow, num, plural, sub

TITLE = "n-step return"


def _need(subject: Subject) -> Need:
    settings, explanation = subject.learner.settings, subject.learner.settings.explanation
    each_step = 1
    if explanation.family is Family.TREE:
        each_step = min(subject.learner.world.width, 9)
    elif explanation.family is Family.N_STEP and explanation.after_rewards is None:
        each_step = 2 + subject.learner.tables.learns_q
    rows = 4 + each_step * (settings.n - 1) + len(explanation.constants) * (settings.n == 1)
    if explanation.family is Family.LAMBDA_RETURN:
        rows = 5
    return Need(min(rows, 13), 2.0 + (settings.n > 1), 4, min(rows, 28))


def _draw(canvas: Canvas, subject: Subject) -> None:
    step, update, palette = subject.step, subject.update, subject.palette
    if update is None:
        aside = [[("waiting", palette.dim)]] if step and step.waiting and canvas.height < 4 else []
        inside = titled(canvas, subject, TITLE, aside)
        y = sentences(inside, why_no_update(step, subject.settings), palette.dim)
        if step and inside.height > y and subject.settings.n > 1:
            latest = step.window[y - inside.height :]
            rows = [Row(f"R{sub(m.time + 1)}", num(m.reward), palette.reward) for m in latest]
            ledger(inside, palette, rows, y)
        return
    total = Row(f"= {target_name(update)}", num(update.target), palette.accent.strong())
    if canvas.height < 4:
        titled(
            canvas,
            subject,
            TITLE,
            [[(f"G = {total.value}", total.ink)], [(total.value, total.ink)]],
        )
        return
    inside = titled(canvas, subject, TITLE, [[("planned", palette.estimate)]] * update.planned)
    rows = term_rows(update, subject.settings.gamma, inside.height - 1, palette)
    ledger(inside, palette, [*rows, total])


def _meaning(term: Term) -> str:
    value, state, action = num(term.value), term.state, arrow(term.action or "")
    return {
        TermKind.REWARD: f"A reward that was really paid: {value}.",
        TermKind.RETURN: f"All the later rewards, to the end of the episode: {value}.",
        TermKind.STATE_VALUE: f"The estimate for {state}, {value}. It stands for all that follows.",
        TermKind.ACTION_VALUE: (
            f"The estimate for {action} in {state}, {value}. It stands for all that follows."
        ),
        TermKind.MAX_VALUE: f"The best estimate in {state}, {value}, whatever is done there next.",
        TermKind.MEAN_VALUE: f"The estimates in {state}, averaged by π's chances: {value}.",
        TermKind.OTHER_VALUE: f"One table picks {action} in {state}; the other says {value}.",
        TermKind.LEAF: f"{action} was not taken in {state}, so its estimate, {value}, stands in.",
        TermKind.CONTROL: f"A control variate. It takes noise out with the estimate {value}.",
        TermKind.BONUS: f"A bonus of {value} for an action that has long gone untried.",
    }.get(term.kind, f"A number that the method adds: {value}.")


def about_target(update: Update) -> str:
    """What G means, with this update's times."""
    if update.returns:
        kind = f"A weighted mean of the n-step returns from time {update.time}"
    elif is_one_step(update):
        kind = "The target"
    elif update.terms[-1].kind == TermKind.RETURN:
        kind = f"The return from time {update.time} to the end"
    else:
        steps = plural((update.horizon or 0) - (update.time or 0), "real step")
        kind = f"The return from time {update.time} to time {update.horizon}, over {steps}"
    return f"{kind}. The estimate moves towards it: {num(update.target)}."


def _explain(subject: Subject) -> list[Gloss]:
    update, palette, gamma = subject.update, subject.palette, subject.settings.gamma
    glosses = [
        Gloss("The return is the sum of the rewards to come. These rows add up to a guess at it.")
    ]
    if update is None:
        return [*glosses, Gloss(why_no_update(subject.step, subject.settings))]
    later = (
        "Later rewards count in full." if gamma == 1 else "Each step of waiting multiplies by it."
    )
    terms = {term.kind: term for term in reversed(update.terms) if term.weight}
    for term in sorted(terms.values(), key=update.terms.index):
        label = term_row(term, update, gamma, palette).label
        glosses.append(Gloss(_meaning(term), label, term_ink(term, palette)))
    glosses.append(Gloss(f"The discount, {num(gamma)}. {later}", "γ"))
    return [*glosses, Gloss(about_target(update), target_name(update), palette.accent)]


RETURN = Pane("return", _draw, _need, _explain, learns_from_steps)
