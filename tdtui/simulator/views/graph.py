"""A small process: a box for each state, left to right, with lines for the transitions."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tdsim.model.world import Outcome, World
from tdtui.simulator.frame import Learner
from tdtui.simulator.views.contents import Face, faces_of, number_text
from tdtui.simulator.views.marks import Marks
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Rect, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale
from tdtui.terminal.symbols import num

MOST_STATES = 12
UP, RIGHT, DOWN, LEFT = 1, 2, 4, 8
JOINTS = " │─╰││╭├─╯─┴╮┤┬┼"  # by the sum of the directions that meet


class Box(NamedTuple):
    rect: Rect
    layer: int
    rows: tuple[tuple[int, str], ...]  # each action, and any transitions that get no line


class Plan(NamedTuple):
    boxes: dict[int, Box]
    lines: dict[tuple[int, int], int]  # the directions that meet at each point
    labels: tuple[tuple[int, int, str], ...]
    width: int
    height: int


def _layers(world: World) -> list[list[int]]:
    layers = [[state for state in range(len(world.states)) if world.start[state] > 0]]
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


@lru_cache(maxsize=16)
def plan_graph(world: World, numbers: int, room: int, name_ends: bool = True) -> Plan | None:
    """`numbers` is the width of the values beside each action. None if a graph would not do."""
    if len(world.states) > MOST_STATES:
        return None
    layers = _layers(world)
    layer_of = {state: depth for depth, layer in enumerate(layers) for state in layer}
    edges: dict[tuple[int, int, int], list[Outcome]] = defaultdict(list)
    for state, name in enumerate(world.states):
        for action, action_name in enumerate(world.actions(name)):
            for outcome in world.outcomes(name, action_name):
                edges[state, action, world.state_index(outcome.next_state)].append(outcome)

    rows: dict[int, list[tuple[int, str]]] = {state: [] for state in layer_of}
    wires: list[tuple[int, int, int, str]] = []  # state, row, next state, label
    for (state, action, to), outcomes in edges.items():
        first = not rows[state] or max(index for index, _ in rows[state]) < action
        if layer_of[to] == layer_of[state] + 1:
            rows[state].append((action if first else -1, ""))
            wires.append((state, len(rows[state]) - 1, to, _reward_text(outcomes)))
        else:
            rows[state] += [(action, "")] * first
            rows[state].append((-1, f" ↻ {world.states[to]}: {_reward_text(outcomes)}"))

    def size(state: int) -> tuple[int, int]:
        name = world.states[state]
        if world.terminal[state]:
            return 1 + (1 + width_of(name)) * name_ends, 1
        texts = [width_of(action) + 2 + numbers for action in world.actions(name)]
        texts += [width_of(text) for _, text in rows[state]]
        return max([width_of(name) + 2, *texts]) + 2, len(rows[state]) + 3

    widths = [max(size(state)[0] for state in layer) for layer in layers]
    gaps = [
        max((len(label) for s, _, _, label in wires if s in layer), default=0) + len(after) + 2
        for layer, after in pairwise(layers)
    ]
    if name_ends and sum(widths) + sum(gaps) > room:
        return plan_graph(world, numbers, room, name_ends=False)
    spare = min(8, (room - sum(widths) - sum(gaps)) // max(1, len(gaps)))
    height = max(sum(size(state)[1] for state in layer) for layer in layers)
    boxes, x = {}, 0
    for depth, layer in enumerate(layers):
        used = sum(size(state)[1] for state in layer)
        y = min(height - used, (height - used) // 2 + (used == 1))
        for state in layer:
            boxes[state] = Box(Rect(x, y, widths[depth], size(state)[1]), depth, tuple(rows[state]))
            y += size(state)[1]
        x += widths[depth] + (gaps[depth] + max(0, spare) if depth < len(gaps) else 0)

    lines: dict[tuple[int, int], int] = defaultdict(int)
    labels = []
    for state, row, to, label in wires:
        source, target = boxes[state].rect, boxes[to].rect
        start, channel = source.x + source.width, target.x - 2 - layers[layer_of[to]].index(to)
        from_y, to_y = source.y + 2 + row, target.y + 2 * (target.height > 1)
        points = [(x, from_y) for x in range(start - 1, channel)]
        points += [(channel, y) for y in range(from_y, to_y, 1 if to_y > from_y else -1)]
        points += [(x, to_y) for x in range(channel, target.x)]
        for here, there in pairwise(points):
            step = there[0] - here[0], there[1] - here[1]
            out, back = {(1, 0): (RIGHT, LEFT), (0, 1): (DOWN, UP), (0, -1): (UP, DOWN)}[step]
            lines[here] |= out
            lines[there] |= back
        labels += [(start + 1 + max(0, spare) // 2, from_y, label), (target.x - 1, to_y, "▶")]
    return Plan(boxes, dict(lines), tuple(labels), x, height)


def numbers_width(learner: Learner, mode: str) -> int:
    if not learner.tables.learns_q and mode not in ("q", "policy"):
        return 4
    return 9 if learner.tables.double and mode == "values" else 5


def _action_numbers(learner: Learner, mode: str, state: int, action: int, face: Face) -> str:
    tables = learner.tables
    if numbers_width(learner, mode) == 4:
        return ""
    both = tables.double if mode == "values" else None
    values = [float(q[state, action]) for q in both] if both else [face.per_action[action]]
    room = 4 if both else 5
    return " ".join(pad(number_text(mode, value, room), room, ">") for value in values)


def draw_graph(
    canvas: Canvas,
    learner: Learner,
    plan: Plan,
    mode: str,
    marks: Marks,
    scale: Scale,
    palette: Palette,
) -> None:
    world, tables = learner.world, learner.tables
    left, top = (canvas.width - plan.width) // 2, (canvas.height - plan.height) // 2
    canvas = canvas.part(left, top, plan.width, plan.height)
    for (x, y), directions in plan.lines.items():
        canvas.put(x, y, JOINTS[directions], palette.dim)
    for x, y, text in plan.labels:
        canvas.put(x, y, text, palette.dim if text == "▶" else palette.reward)
    faces = faces_of(learner, mode, tables.all_states, scale, palette)
    for state, box in plan.boxes.items():
        name, face = world.states[state], faces[state]
        canvas.clickable(box.rect, "state", name)
        trace = 0.0 if tables.traces is None else float(tables.traces[state].max())
        paper = marks.paper(name, face.ink, palette)
        badge, band = marks.badge(name, trace, paper, palette)
        if not face.actions:
            label = ("●" if badge == "●" else "■") + f" {name}" * (box.rect.width > 1)
            canvas.part(*box.rect).put(0, 0, label, band if badge == "●" else palette.text)
            continue
        inside = pane(canvas.part(*box.rect), palette, [], margin=0)
        chosen = palette.cursor if name == marks.cursor else palette.title
        canvas.put(box.rect.x + 1, box.rect.y, f" {name} ", chosen)
        value = number_text(mode, face.value, min(7, inside.width - 3))
        inside.put(0, 0, pad(value, inside.width - 1, ">") + " ", paper.strong())
        inside.put(0, 0, badge + " " * (badge != " "), band)
        for y, (action, text) in enumerate(box.rows, 1):
            if action < 0:
                inside.put(0, y, text, palette.dim)
                continue
            label, best = face.actions[action], action < len(face.best) and face.best[action]
            changed = (name, label) == (marks.updated, marks.updated_action)
            ink = (palette.estimate if changed else palette.text).strong(best or changed)
            inside.put(0, y, ("▸" if best and len(face.actions) > 1 else " ") + label, ink)
            inside.right(y, [(_action_numbers(learner, mode, state, action, face), ink)])
