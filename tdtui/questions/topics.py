"""Making questions about a run: its next update, the next cell to change, the greedy action."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tdsim.errors import InputError, TdsimError
from tdsim.history.timeline import Timeline
from tdsim.model.layouts import GridLayout
from tdsim.records import ActionBackup, Step
from tdsim.runtime.tables import Tables
from tdtui.questions.answers import ChoiceKey, Mistake, NumberKey
from tdtui.questions.layout import INDENT, folded, prose, table
from tdtui.questions.lookahead import DIGITS, NextUpdate, next_steps, next_update
from tdtui.questions.question import MOST_CHOICES, Question, Topic, Written
from tdtui.questions.working import action_sums, working_lines
from tdtui.questions.worksheet import given_lines, model_lines, name_of
from tdtui.terminal.canvas import Line
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, entry, num

STEPS_SHOWN = 3
NONE = "none of them"


def _text(text: str, width: int, palette: Palette) -> list[Line]:
    return prose(text, palette.text, width)


def update_question(ahead: NextUpdate) -> Question:
    mistakes = tuple(Mistake(each.value, each.label) for each in ahead.mistakes)
    return Question(
        "Predict the next update",
        f"What is the new {name_of(ahead)}?",
        NumberKey(ahead.update.new, ahead.tolerance, mistakes, ahead.digits + 1),
        partial(given_lines, ahead),
        partial(working_lines, ahead),
        ahead.steps_ahead,
    )


def _path(steps: Sequence[Step]) -> str:
    if steps[0].backup:
        return f"The sweep goes on to {', '.join(step.state for step in steps)}."
    moves = (
        f"{arrow(step.action or '')} to {step.next_state} (R={num(step.reward or 0.0)})"
        for step in steps
    )
    ending = " The episode ends there." * steps[-1].terminated
    return f"From {steps[0].state} the agent will go {', then '.join(moves)}.{ending}"


def _changed(step: Step) -> list[str]:
    return list(dict.fromkeys(u.state for u in step.updates if u.new != u.old))


def _changes(steps: Sequence[Step], step: Step | None, width: int, palette: Palette) -> list[Line]:
    if step is None:
        waiting = not any(each.updates for each in steps)
        reason = "No update falls due." if waiting else "Each target equals the old value."
        return _text(f"Nothing changes in these steps. {reason}", width, palette)
    changes = [
        (f"{entry(u.state, u.action, u.table)} {num(u.old)} → {num(u.new)}   ", palette.estimate)
        for u in step.updates
        if u.new != u.old
    ]
    more = [(f"and {len(changes) - 4:,} more", palette.dim)] * (len(changes) > 4)
    when = f"At the {('first', 'second', 'third')[steps.index(step)]} step:  "
    return folded([(when, palette.text), *changes[:4], *more], width)


def cell_question(timeline: Timeline) -> Question:
    simulation, steps = timeline.simulation, next_steps(timeline, STEPS_SHOWN)
    step = next(filter(_changed, steps), None)
    changed = _changed(step) if step else []
    behind = [moment.state for moment in steps[0].window[-5:]]
    ahead = [state for each in steps for state in (each.state, each.next_state) if state]
    far_behind = [] if {*changed} & {*behind, *ahead} else changed[:1]
    choices = (*dict.fromkeys([*far_behind, *behind, *ahead]), NONE)
    numbers = {choice: number for number, choice in enumerate(choices, 1)}
    right = [numbers[state] for state in changed if state in numbers] or [len(choices)]
    mistakes = []
    if step and step.next_state:
        mistakes.append(Mistake(numbers[step.next_state], "chose where the step arrives"))
        mistakes.append(Mistake(numbers[step.state], "updated as if n were 1"))
    noun = "cell" if isinstance(simulation.world.layout, GridLayout) else "state"
    return Question(
        f"Predict the next {noun}",
        f"Which {noun} changes next?",
        ChoiceKey(choices, frozenset(right), tuple(mistakes)),
        partial(_text, f"{simulation.settings.title}. {_path(steps)}"),
        partial(_changes, steps, step),
        steps.index(step) + 1 if step else len(steps),
        shows_world=True,
    )


def _q_of(tables: Tables, state: str) -> list[float]:
    row = tables.q_at(np.array([tables.world.state_index(state)]))[0]
    values: list[float] = row[: len(tables.world.actions(state))].tolist()
    # Sums that differ only by rounding are a tie. Learned values are compared as they are.
    return values if tables.learns_q else [float(f"{value:.11g}") for value in values]


def _digits(values: Sequence[float]) -> int:
    """Enough to tell the largest value from the others."""
    best = max(values)
    runner_up = max((value for value in values if value != best), default=math.nan)
    return next((d for d in range(DIGITS, 17) if num(runner_up, d) != num(best, d)), 17)


def _lookahead(tables: Tables, state: str) -> list[ActionBackup]:
    world = tables.world

    def value(next_state: str, ends: bool) -> float:
        return 0.0 if ends else tables.entries.item(world.state_index(next_state), 0)

    return [
        ActionBackup(
            action, None, q,
            tuple((o, value(o.next_state, o.terminated)) for o in world.outcomes(state, action)),
        )
        for action, q in zip(world.actions(state), _q_of(tables, state), strict=True)
    ]  # fmt: skip


def _greedy_given(tables: Tables, state: str, width: int, palette: Palette) -> list[Line]:
    if not tables.learns_q:
        rule = f"q(a) = Σ p [r + γ V(s′)], with γ = {num(tables.gamma)}"
        model = model_lines(
            _lookahead(tables, state), _digits(_q_of(tables, state)), width, palette
        )
        return [*prose(rule, palette.accent, width, INDENT), (), *model]
    values = _q_of(tables, state)
    heading = [(text, palette.dim) for text in ("", *tables.world.actions(state))]
    texts = (f"Q({state},·)", *(num(value, _digits(values)) for value in values))
    return table([heading, [(text, palette.estimate) for text in texts]], width)


def _greedy_working(tables: Tables, state: str, width: int, palette: Palette) -> list[Line]:
    values = _q_of(tables, state)
    actions = [] if tables.learns_q else _lookahead(tables, state)
    sums = action_sums(actions, tables.gamma, _digits(values), palette)
    ties = values.count(max(values))
    text = f"The largest value is {num(max(values), _digits(values))}."
    text += f" {ties} actions share it, and each of them is greedy." * (ties > 1)
    return [*(part for line in sums for part in folded(line, width)), *_text(text, width, palette)]


def greedy_question(timeline: Timeline) -> Question:
    """About the agent's state or, if all its actions tie, the latest where they do not."""
    tables, here = timeline.simulation.tables, timeline.simulation.state
    states = dict.fromkeys([here, *(step.state for step in reversed(timeline.recent))])
    askable = [state for state in states if 1 < len(tables.world.actions(state)) <= MOST_CHOICES]
    if not askable:
        raise InputError(f"{here} does not have 2 to {MOST_CHOICES} actions to choose from.")
    state = next((each for each in askable if len(set(_q_of(tables, each))) > 1), askable[0])
    values = _q_of(tables, state)
    numbered = list(enumerate(values, 1))
    return Question(
        "Find the greedy action",
        f"Which action is greedy in {state}?",
        ChoiceKey(
            tables.world.actions(state),
            frozenset(number for number, value in numbered if value == max(values)),
            tuple(Mistake(n, "took the lowest value") for n, v in numbered if v == min(values)),
        ),
        partial(_greedy_given, tables, state),
        partial(_greedy_working, tables, state),
    )


def written_question(written: Written) -> Question:
    nothing, explanation = partial(_text, ""), partial(_text, written.explanation)
    return Question("Question", written.text, written.key, nothing, explanation, shows_world=True)


def questions_about(timeline: Timeline, own: Sequence[Topic | Written] = ()) -> list[Question]:
    """A lesson's own questions, and then the others that can be asked at this step."""
    questions, refusals = [], []
    for wanted in (*own, *(topic for topic in Topic if topic not in own)):
        try:
            match wanted:
                case Written():
                    questions.append(written_question(wanted))
                case Topic.UPDATE:
                    questions.append(update_question(next_update(timeline)))
                case Topic.CELL:
                    questions.append(cell_question(timeline))
                case Topic.GREEDY:
                    questions.append(greedy_question(timeline))
        except TdsimError as refusal:
            refusals.append(refusal)
    if not questions:
        raise refusals[0]
    return questions
