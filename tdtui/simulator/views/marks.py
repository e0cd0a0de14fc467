"""The part that each state plays in the update on show, with the number that the panes use."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from tdsim.model.world import World
from tdsim.records import Backup, Step, Term, TermKind, Update
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.panes.terms import reads_estimate, term_name
from tdtui.terminal.canvas import Ink
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import entry

FAINTEST_TRACE = 0.01
TRAIL = 5  # steps


class Role(Enum):
    """Its name in the legend, and the sign that says so without colour. Earlier ones win a cell."""

    UPDATED = "updated", "◆"
    READ = "read", "◇"
    LOOP = "loop", "!"
    PATH = "greedy path", ""
    PLANNED = "planned", "+"
    ALSO_UPDATED = "also updated", "+"
    TRACED = "trace", "+"
    PASSED = "on the way", "•"

    def __init__(self, label: str, sign: str) -> None:
        self.label, self.sign = label, sign

    def ink(self, palette: Palette, strength: float = 0.4) -> Ink:
        shades = palette.traced
        inks = {
            Role.UPDATED: palette.updated,
            Role.READ: palette.read,
            Role.LOOP: palette.chip(palette.warning).strong(False),
            Role.PATH: palette.path,
            Role.PASSED: palette.passed,
        }
        return inks.get(self) or shades[min(int(strength * len(shades)), len(shades) - 1)]


class Mark(NamedTuple):
    role: Role
    state: str
    actions: tuple[str, ...] = ()  # those whose entries are meant, or the one that is taken
    value: float | None = None  # None to leave the cell its usual number
    name: str = ""  # of the value, as the panes have it
    old: float | None = None
    row: tuple[float, ...] = ()  # the entries of `actions`, where `value` sums them up
    strength: float = 0.4  # of its colour: a trace, if it has one
    table: int | None = None


def agent_of(learner: Learner) -> str | None:
    """At the end of an episode it stays where it ended, until the next step."""
    step = learner.last
    if learner.sweeps or (step and step.batch):
        return None
    ended = step is not None and (step.terminated or step.truncated) and step.backup is None
    return step.next_state if step and ended else learner.state


def state_in_focus(learner: Learner, view: View) -> str:
    """What a world too large to show should keep in sight."""
    update, step = learner.update(view.update), learner.last
    elsewhere = update.state if update and view.update else None
    wanted = view.cursor, elsewhere, agent_of(learner), step.state if step else None
    return next(
        (state for state in wanted if state in learner.world.numbers and state), learner.state
    )


def written(role: Role, update: Update) -> Mark:
    actions = (update.action,) if update.action else ()
    name = entry(update.state, update.action, update.table)
    strength = 0.4 if update.trace is None else abs(update.trace)
    return Mark(
        role, update.state, actions, update.new, name, update.old, (), strength, update.table
    )


def read(term: Term, update: Update, world: World) -> Mark:
    name, table = term_name(term, update), 3 - update.table if update.table else None
    mark = Mark(Role.READ, term.state, (), term.value, name, table=table)
    if term.action:
        return mark._replace(actions=(term.action,))
    actions = world.actions(term.state) if term.state in world.numbers else ()
    used = [(a, q) for a, q, share in zip(actions, term.row, term.shares, strict=False) if share]
    return mark._replace(actions=tuple(a for a, _ in used), row=tuple(q for _, q in used))


def _of_backup(step: Step, backup: Backup) -> Iterator[Mark]:
    if step.updates:
        yield written(Role.UPDATED, step.updates[0])
    else:
        yield Mark(Role.UPDATED, step.state, name=f"π({step.state})")
    values = {
        outcome.next_state: value
        for action in backup.actions
        for outcome, value in action.outcomes
        if not outcome.terminated and (action.pi != 0 or backup.improved_policy)
    }
    for state, value in values.items():
        yield Mark(Role.READ, state, (), value, entry(state, None))


def _of_update(step: Step, update: Update, world: World) -> Iterator[Mark]:
    yield written(Role.UPDATED, update)
    terms = [term for term in update.terms if reads_estimate(term) and term.weight]
    # The last term is the one bootstrapped from. Of a state's leaves the heaviest is shown.
    terms.sort(key=lambda term: (term.kind == TermKind.CONTROL, -abs(term.weight)))
    yield from (read(term, update, world) for term in terms)
    # A batch pass updates every estimate, and marking them all would only hide their colours.
    marked = set()  # a long episode updates the same entries many times
    for other in reversed(() if step.batch else step.updates):
        key = other.state, other.action, other.table, other.planned
        if other is update or key in marked:
            continue
        marked.add(key)
        if other.trace is None:
            yield written(Role.PLANNED if other.planned else Role.ALSO_UPDATED, other)
        elif abs(other.trace) >= FAINTEST_TRACE:
            yield written(Role.TRACED, other)


def _of_step(learner: Learner, view: View, step: Step) -> Iterator[Mark]:
    if step.backup:
        yield from _of_backup(step, step.backup)
        return
    update = learner.update(view.update)
    if update:
        yield from _of_update(step, update, learner.world)
    if not (update and update.planned):
        since = update.time + 1 if update and update.time is not None else 0
        if update is None:  # a whole episode's trail would cover the world
            since = step.t + 1 - max(TRAIL, learner.last_settings.n)
        passed = (moment for moment in reversed(step.window) if moment.time >= since)
        yield from (Mark(Role.PASSED, moment.state, (moment.action,)) for moment in passed)


def marks_of(learner: Learner, view: View, *, of_update: bool = True) -> dict[str, list[Mark]]:
    """By state, the most important first."""
    world, marks = learner.world, list[Mark]()
    if learner.last and of_update:
        marks += _of_step(learner, view, learner.last)
    if view.path:
        loop = set(learner.route.loop)
        marks += (
            Mark(Role.LOOP if s in loop else Role.PATH, world.states[s], (world.action_name(s, a),))
            for s, a in learner.route.moves
        )
    rank = {role: place for place, role in enumerate(Role)}
    by_state: dict[str, list[Mark]] = {}
    for mark in sorted(marks, key=lambda mark: (rank[mark.role], -mark.strength)):
        by_state.setdefault(mark.state, []).append(mark)
    return by_state
