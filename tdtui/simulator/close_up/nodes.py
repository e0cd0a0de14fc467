"""The states of a sampled update, in order, each with what the update took from it."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdsim.methods.explanation import Family
from tdsim.records import Ratio, Step, Term, TermKind, Update
from tdtui.simulator.panes.terms import reads_estimate
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.legend import mishap
from tdtui.simulator.views.marks import Mark, Role, agent_of, read, written
from tdtui.terminal.symbols import sub

MEAN = "V̄"
TOTAL = ""  # the label of the leaf that sums up those before it


class Leaf(NamedTuple):
    """An estimate that hangs from a state."""

    label: str  # an action, or a symbol
    value: float
    weight: float | None = None
    used: bool = True
    note: str = ""
    control: bool = False  # a control variate, and not an action


@dataclass
class Node:
    state: str
    time: int | None = None
    action: str | None = None  # the one taken there
    explored: bool = False
    reward: float | None = None  # the one that followed
    mishap: str = ""  # why the action did not simply lead that way
    symbol: str = ""  # S, S′ or S₃
    mark: Mark | None = None
    terminal: bool = False
    agent: bool = False
    ratio: Ratio | None = None
    onward: float | None = None  # a tree's weight for all that follows the action
    live: bool = True  # False beyond a cut
    leaves: list[Leaf] = field(default_factory=list)
    skipped: int = 0  # if not 0, this stands for so many steps that are not drawn


def _spine(step: Step, update: Update | None) -> list[Node]:
    ahead = [term for term in update.terms if reads_estimate(term)] if update else []
    if update and update.planned:
        first = Node(update.state, None, update.action, reward=update.terms[0].value)
        return [first, Node((ahead or update.terms)[0].state, terminal=not ahead)]
    since = update.time if update and update.time is not None else 0
    nodes = [
        Node(m.state, m.time, m.action, m.explored, m.reward)
        for m in step.window
        if m.time >= since
    ]
    if (
        update and nodes and since < (nodes[0].time or 0)
    ):  # a long episode's record has only its end
        first = Node(update.state, since, update.action, reward=update.terms[0].value)
        start = [first, *(Node(term.state, term.time) for term in ahead[:1])]
        nodes = [*start, Node("", skipped=step.t + 1 - since - len(start))]
    last = Node(step.next_state or "", step.t + 1, terminal=step.terminated, agent=True)
    reads_action = update is None or any(
        term.time == last.time and term.kind == TermKind.ACTION_VALUE for term in update.terms
    )
    if reads_action:
        last.action, last.explored = step.next_action, step.next_explored
    return [*nodes, last]


def _leaves(subject: Subject, term: Term, node: Node, reach: float) -> list[Leaf]:
    """`reach` is the weight of the node itself, so that a leaf shows π and not the product."""
    if term.kind == TermKind.LEAF:
        chance = term.weight / reach if reach else 0.0
        return [Leaf(term.action or "", term.value, chance, bool(term.weight))]
    if term.kind == TermKind.CONTROL:
        return [Leaf(subject.letter, term.value, term.weight, bool(term.weight), control=True)]
    world = subject.learner.world
    if term.kind == TermKind.MEAN_VALUE and node.reward is not None:
        return [Leaf(MEAN, term.value, term.weight, bool(term.weight))]
    actions = world.actions(term.state) if term.state in world.numbers else ()
    parts = zip(actions, term.row, term.shares, strict=False)
    if term.kind == TermKind.MEAN_VALUE:
        return [Leaf(action, q, share, share > 0) for action, q, share in parts]
    note = "max" if term.kind == TermKind.MAX_VALUE else "picked"
    return [Leaf(action, q, None, share > 0, note * (share > 0)) for action, q, share in parts]


def ratios_of(subject: Subject, update: Update) -> tuple[Ratio, ...]:
    """A whole return's record has only its first factor. Later updates may have all the others."""
    if subject.explanation.family is not Family.WHOLE_RETURN or not update.ratios:
        return update.ratios
    since = update.ratios[0].time
    later = {r.time: r for u in subject.learner.updates for r in u.ratios if r.time >= since}
    ratios = tuple(later[time] for time in sorted(later))
    whole = subject.step is not None and len(ratios) == subject.step.t + 1 - since
    agree = math.isclose(math.prod(ratio.rho for ratio in ratios), update.rho)
    return ratios if whole and agree else update.ratios


def _annotate(subject: Subject, nodes: list[Node], step: Step, update: Update) -> None:
    at, world = {node.time: node for node in nodes if not node.skipped}, subject.learner.world
    nodes[0].mark = written(Role.UPDATED, update)
    if update.trace is not None and update is not subject.learner.update(0):
        nodes[0].mark = written(Role.TRACED, subject.learner.updates[0])
    for ratio in ratios_of(subject, update):
        if ratio.time in at:
            at[ratio.time].ratio = ratio
    for time, weight in update.branches:
        at[time].onward = weight
    reach, reaches = 1.0, {}
    for node in nodes:
        reaches[node.time], node.live = reach, reach > 0 or not update.branches
        reach *= subject.settings.gamma * (1.0 if node.onward is None else node.onward)
    for term in filter(reads_estimate, update.terms):
        node = at.get(term.time, nodes[-1])
        node.leaves += _leaves(subject, term, node, reaches[node.time])
        if term.weight and node.mark is None:
            mark = read(term, update, world)
            whole = term.kind == TermKind.STATE_VALUE or node is nodes[-1]
            whole &= term.kind != TermKind.CONTROL
            node.mark = mark if whole else Mark(Role.READ, node.state)
    for node in nodes if is_plain_tree(update) else ():
        if node.leaves:
            total = sum((leaf.weight or 0) * leaf.value for leaf in node.leaves)
            node.leaves.append(Leaf(TOTAL, total))


def is_plain_tree(update: Update) -> bool:
    """Whether its target is (7.16): only rewards, actions not taken, and a last mean."""
    kinds = {TermKind.REWARD, TermKind.LEAF, TermKind.MEAN_VALUE}
    return bool(update.branches) and all(term.kind in kinds for term in update.terms)


def nodes_of(subject: Subject) -> list[Node]:
    step, update = subject.step, subject.update
    if step is None:
        return [Node(agent_of(subject.learner) or "", symbol="S", agent=True)]
    nodes = _spine(step, update)
    for place, node in enumerate(nodes):
        node.symbol = "S" + ("′" * place if len(nodes) == 2 else sub(node.time or 0))
    for node, after in () if subject.learner.world_changed else pairwise(nodes):
        move = node.state, node.action, node.reward, after.state
        node.mishap = mishap(subject.learner.world, *move)
    if update:
        _annotate(subject, nodes, step, update)
    return nodes


def row_at_the_time(subject: Subject, state: str, table: int | None) -> dict[str, float]:
    """A state's action values as they were before the update on show."""
    learner, step = subject.learner, subject.step
    if state not in learner.world.numbers or not (step and learner.tables.learns_q):
        return {}
    index, tables = learner.world.state_index(state), learner.tables
    values = (
        tables.double[table - 1][index]
        if table and tables.double
        else tables.q_at(np.array([index]))[0]
    )
    row = dict(zip(learner.world.actions(state), values.tolist(), strict=False))
    traced = subject.update and subject.update.trace is not None
    for update in reversed(step.updates):
        if (update.state, update.table) == (state, table) and update.action:
            row[update.action] = update.old
        if update is subject.update and not traced:
            break
    return row
