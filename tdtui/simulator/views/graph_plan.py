"""Laying out a small process: a box for each state, left to right, and lines between them."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdsim.model.world import Outcome, World
from tdtui.terminal.canvas import Rect, width_of
from tdtui.terminal.symbols import num

MOST_STATES, NARROWEST = 12, 9
UP, RIGHT, DOWN, LEFT = 1, 2, 4, 8
JOINTS = " │─╰││╭├─╯─┴╮┤┬┼"  # by the sum of the directions that meet

Rows = list[tuple[int, str]]  # each action by its number, or -1 and a transition with no line


class Box(NamedTuple):
    """The state's name, then its cell, then its rows."""

    rect: Rect
    rows: Rows


class Wire(NamedTuple):
    state: int
    row: int
    to: int
    label: str


class Plan(NamedTuple):
    boxes: dict[int, Box]
    cell_rows: int
    lines: dict[tuple[int, int], int]  # the directions that meet at each point
    labels: list[tuple[int, int, str]]
    heads: list[tuple[int, int]]  # of the arrows
    width: int
    height: int


def _layers(world: World) -> list[list[int]]:
    starts = [state for state in range(len(world.states)) if world.start[state] > 0]
    table, first = world.table, list[int]()
    for state in starts:  # one that an earlier start leads to stands after it
        if not np.isin(table.pair[table.next_state == state] // world.width, first).any():
            first.append(state)
    layers = [first]
    seen = set(layers[0])
    while len(seen) < len(world.states):
        names = [world.states[state] for state in layers[-1]]
        outcomes = (o for s in names for a in world.actions(s) for o in world.outcomes(s, a))
        following = dict.fromkeys(world.state_index(outcome.next_state) for outcome in outcomes)
        layer = [state for state in following if state not in seen]
        layers.append(layer or [state for state in range(len(world.states)) if state not in seen])
        seen.update(layers[-1])
    return layers


def _reward_text(outcomes: list[Outcome]) -> str:
    rewards = (num(o.reward, 3) + f"±{num(o.reward_sd, 2)}" * (o.reward_sd > 0) for o in outcomes)
    chance = sum(outcome.probability for outcome in outcomes)
    return "|".join(rewards) + f" ({num(chance, 2)})" * (chance < 0.999)


@lru_cache(maxsize=8)
def _structure(world: World) -> tuple[list[list[int]], dict[int, Rows], list[Wire]]:
    """A transition into the next layer gets a wire, and any other a row of text."""
    layers = _layers(world)
    layer_of = {state: depth for depth, layer in enumerate(layers) for state in layer}
    edges: dict[tuple[int, int, int], list[Outcome]] = defaultdict(list)
    for state, name in enumerate(world.states):
        for action, action_name in enumerate(world.actions(name)):
            for outcome in world.outcomes(name, action_name):
                edges[state, action, world.state_index(outcome.next_state)].append(outcome)

    rows: dict[int, Rows] = {state: [] for state in layer_of}
    wires = []
    for (state, action, to), outcomes in edges.items():
        first = not rows[state] or max(index for index, _ in rows[state]) < action
        if layer_of[to] == layer_of[state] + 1:
            rows[state].append((action if first else -1, ""))
            wires.append(Wire(state, len(rows[state]) - 1, to, _reward_text(outcomes)))
        else:
            rows[state] += [(action, "")] * first
            rows[state].append((-1, f"  to {world.states[to]}: {_reward_text(outcomes)}"))
    return layers, rows, wires


def _join(lines: dict[tuple[int, int], int], points: list[tuple[int, int]]) -> None:
    for here, there in pairwise(points):
        step = there[0] - here[0], there[1] - here[1]
        out, back = {(1, 0): (RIGHT, LEFT), (0, 1): (DOWN, UP), (0, -1): (UP, DOWN)}[step]
        lines[here] |= out
        lines[there] |= back


@lru_cache(maxsize=64)
def plan_graph(world: World, numbers: int, room: int, cell_rows: int, name_ends: bool) -> Plan:
    """`numbers` is the width of the values beside each action. Spare room lengthens the wires."""
    layers, rows, wires = _structure(world)

    def size(state: int) -> tuple[int, int]:
        name = world.states[state]
        if world.terminal[state]:
            return 3 + (1 + width_of(name)) * name_ends, 1
        texts = [width_of(action) + 3 + numbers for action in world.actions(name)]
        texts += [width_of(text) + 1 for _, text in rows[state]]
        return max(NARROWEST, width_of(name), *texts), 1 + cell_rows + len(rows[state])

    widths = [max(size(state)[0] for state in layer) for layer in layers]
    gaps = [
        max((len(wire.label) for wire in wires if wire.state in layer), default=0) + len(after) + 2
        for layer, after in pairwise(layers)
    ]
    spare = max(0, min(8, (room - sum(widths) - sum(gaps)) // max(1, len(gaps))))
    heights = [sum(size(state)[1] for state in layer) for layer in layers]
    boxes: dict[int, Box] = {}
    x, height = 0, max(heights)
    for depth, layer in enumerate(layers):
        y = (height - heights[depth]) // 2
        if heights[depth] == 1:  # a lone end stands level with the wires that lead to it
            arriving = [
                boxes[w.state].rect.y + 1 + cell_rows + w.row for w in wires if w.to in layer
            ]
            y = sum(arriving) // len(arriving) if arriving else y
        for state in layer:
            boxes[state] = Box(Rect(x, y, widths[depth], size(state)[1]), rows[state])
            y += size(state)[1]
        x += widths[depth] + (gaps[depth] + spare if depth < len(gaps) else 0)

    lines: dict[tuple[int, int], int] = defaultdict(int)
    labels, heads = [], []
    for wire in wires:
        source, target = boxes[wire.state].rect, boxes[wire.to].rect
        rank = next(layer for layer in layers if wire.to in layer).index(wire.to)
        start, channel = source.x + source.width, target.x - 2 - rank
        from_y = source.y + 1 + cell_rows + wire.row
        to_y = target.y + (1 + cell_rows // 2) * (target.height > 1)
        points = [(x, from_y) for x in range(start - 1, channel)]
        points += [(channel, y) for y in range(from_y, to_y, 1 if to_y > from_y else -1)]
        _join(lines, points + [(x, to_y) for x in range(channel, target.x)])
        labels.append((start + 1 + spare // 2, from_y, wire.label))
        heads.append((target.x - 1, to_y))
    return Plan(boxes, cell_rows, dict(lines), labels, heads, x, height)
