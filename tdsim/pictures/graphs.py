"""A small process as a graph."""

from collections import defaultdict
from functools import lru_cache
from itertools import combinations, count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.bezier import BezierSegment
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from tdsim.model.world import Outcome, World
from tdsim.pictures.board import Board, inches
from tdsim.pictures.notation import short, signed
from tdsim.pictures.style import DIM, FAINT, INK, PAPER, RULE, Limits, clipped
from tdsim.pictures.value_table import ValueTable

MOST_NODES, MOST_EDGES, MOST_PAIRS = 12, 24, 24
RADIUS, ACROSS, DOWN, TEXT = 0.48, 2.9, 2.0, 0.15

Edges = dict[tuple[int, int], dict[int, list[Outcome]]]  # by both ends, then by action


def _edges(world: World) -> Edges:
    edges: Edges = defaultdict(lambda: defaultdict(list))
    for state, action in np.argwhere(world.available).tolist():
        pair = state * world.width + action
        for row in range(*world.first_outcome[pair : pair + 2]):
            edges[state, world.table.next_state.item(row)][action].append(world.outcome(row))
    return edges


def fits(world: World) -> bool:
    small = len(world.states) <= MOST_NODES and len(_edges(world)) <= MOST_EDGES
    return small and bool(_places(world))


@lru_cache(maxsize=4)
def _places(world: World) -> dict[int, complex]:
    """The first arrangement in which everything can be read. Empty if there is none."""
    columns, states = _in_columns(world), len(world.states)
    rings = (
        {state: -radius * np.exp(2j * np.pi * at / states) for at, state in enumerate(columns)}
        for radius in (2.0, 2.6, 3.4)
    )
    return next((each for each in (columns, *rings) if _is_legible(world, each)), {})


def _is_legible(world: World, places: dict[int, complex]) -> bool:
    boxes = [(at, complex(RADIUS, RADIUS)) for at in places.values()]  # centres and half sizes
    edges = _edges(world)
    for ends, actions in edges.items():
        lines = _edge_text(world, ends[0], actions).splitlines()
        half = TEXT * complex(0.3 * max(map(len, lines)), 0.65 * len(lines))
        boxes.append((_middle(_curve(ends, places, edges)), half))
    return not any(
        abs((a - b).real) < (u + v).real and abs((a - b).imag) < (u + v).imag
        for (a, u), (b, v) in combinations(boxes, 2)
    )


def _in_columns(world: World) -> dict[int, complex]:
    """Columns from left to right, by the number of steps from a start."""
    edges, layer = _edges(world), np.flatnonzero(world.start).tolist()
    places: dict[int, complex] = {}
    for depth in count():
        for index, state in enumerate(layer):
            places[state] = complex(depth * ACROSS, (index - (len(layer) - 1) / 2) * DOWN)
        rest = [state for state in range(len(world.states)) if state not in places]
        if not rest:
            break
        layer = list({to: 0 for s in layer for to in rest if (s, to) in edges}) or rest[:1]
    return places


def _curve(ends: tuple[int, int], places: dict[int, complex], edges: Edges) -> list[complex]:
    """The four points of a Bézier curve. It bends to pass other states, and the way back."""
    start, end = places[ends[0]], places[ends[1]]
    if start == end:
        up = 1j if start.imag > 0.01 else -1j
        return [start, start + 1.5 * up - 1, start + 1.5 * up + 1, start]
    along = [(place - start) / (end - start) for place in places.values()]
    blocked = any(0.01 < at.real < 0.99 and abs(at.imag * (end - start)) < 0.8 for at in along)
    bend = -1j * (end - start) * (0.3 if blocked else 0.22 * (ends[::-1] in edges))
    return [start, start + (end - start) / 4 + bend, end - (end - start) / 4 + bend, end]


def _middle(curve: list[complex]) -> complex:
    return (curve[0] + 3 * curve[1] + 3 * curve[2] + curve[3]) / 8


def _extent(table: ValueTable) -> tuple[float, float, float, float]:
    world = table.world
    places, edges = _places(world), _edges(world)
    points = np.array([*places.values(), *(_middle(_curve(e, places, edges)) for e in edges)])
    right = points.real.max() + 0.9 + 3.3 * (table.q is not None)
    top, bottom = points.imag.min() - 0.8, points.imag.max() + 0.8
    if table.q is not None:
        bottom = max(bottom, top + 0.7 + 0.3 * np.count_nonzero(world.available))
    return points.real.min() - 1.3, top, right, bottom


def has_room_for_q(world: World) -> bool:
    return bool(world.width > 1 and world.available.sum() <= MOST_PAIRS)


def size(table: ValueTable) -> tuple[float, float]:
    left, top, right, bottom = _extent(table)
    return inches(right - left, bottom - top, 1.1)


def _edge_text(world: World, state: int, actions: dict[int, list[Outcome]]) -> str:
    """What happens, after the names of the actions that lead to it."""
    alike = defaultdict(list)
    for action, outcomes in actions.items():
        parts = [
            signed(o.reward) + f" ± {short(o.reward_sd)}" * (o.reward_sd > 0)
            + f" (p {o.probability:.2g})" * (o.probability < 1 - 1e-9)
            for o in outcomes
        ]  # fmt: skip
        text = "\n".join(parts) if len(parts) <= 2 else f"{len(parts)} rewards"
        alike[text].append(clipped(world.action_name(state, action), 12))
    lines = []
    for text, names in alike.items():
        who = ", ".join(names) if len(names) <= 2 else f"{len(names)} actions"
        gap = "\n" if len(who + text) > 16 else " "
        lines.append(f"{who}:{gap}{text}" if len(world.action_names) > 1 else text)
    return "\n".join(lines) if len(lines) <= 3 else f"{len(actions)} actions"


def draw(axes: Axes, table: ValueTable, limits: Limits) -> None:
    world, board = table.world, Board(axes, table, limits)
    places, edges = _places(world), _edges(world)
    for state, at in places.items():
        x, y, name = at.real, at.imag, clipped(world.states[state], 14)
        colour = FAINT if world.terminal[state] else board.v_colours[state]
        axes.add_patch(Circle((x, y), RADIUS, facecolor=colour, edgecolor=RULE, zorder=2))
        if world.terminal[state]:
            axes.add_patch(Circle((x, y), RADIUS - 0.06, fill=False, edgecolor=RULE, zorder=2))
            board.label(x, y, name, 0.2, room=0.76, color=DIM)
            continue
        board.label(x, y - 0.13, name, 0.2, room=0.74, fontweight="bold")
        board.value(x, y + 0.15, table.v[state], 0.2, 0.8)
        if chance := world.start[state]:
            board.arrows(x - RADIUS - 0.27, y, [(0, 1)], 0.26, DIM)
            text = "start" + f" {chance:.2g}" * bool(chance < 1)
            board.label(x - RADIUS - 0.4, y - 0.26, text, 0.15, color=DIM)
    for ends, actions in edges.items():
        curve, state = _curve(ends, places, edges), ends[0]
        chosen = table.actions[state, list(actions)].any() and not table.undecided[state]
        axes.add_patch(_arrow(curve, bool(chosen)))
        at, box = _middle(curve), {"facecolor": PAPER, "edgecolor": "none", "pad": 2}
        text = _edge_text(world, state, actions)
        board.label(
            at.real, at.imag, text, TEXT, va="center", bbox=box, color=INK if chosen else DIM
        )
    _, top, right, _ = extent = _extent(table)
    if table.q is not None:
        _list_q(board, table, right - 0.6, top + 0.5)
    board.finish(*extent)


def _arrow(curve: list[complex], chosen: bool) -> FancyArrowPatch:
    """From rim to rim."""
    points = BezierSegment([(p.real, p.imag) for p in curve])(np.linspace(0, 1, 400))
    outside = [np.hypot(*(points - points[end]).T) > RADIUS + 0.02 for end in (0, -1)]
    kept = points[outside[0] & outside[1]]
    # The last piece is as long as the head, which takes its direction from it.
    shaft = kept[np.hypot(*(kept - kept[-1]).T) > 0.2][::4]
    return FancyArrowPatch(
        path=Path([*shaft, kept[-1]]), arrowstyle="-|>", mutation_scale=16,
        color=INK if chosen else RULE, linewidth=2 if chosen else 1.4,
    )  # fmt: skip


def _list_q(board: Board, table: ValueTable, x: float, top: float) -> None:
    assert table.q is not None
    world = table.world
    for row, (state, action) in enumerate(np.argwhere(world.available).tolist()):
        y, weight = top + 0.3 * row, "bold" if table.actions[state, action] else "normal"
        name = f"Q({clipped(world.states[state], 12)}, {clipped(world.action_name(state, action))})"
        board.label(x - 0.6, y, name, 0.16, room=2.2, ha="right", fontweight=weight)
        board.cell(x, y, board.q_colours[state][action], (1, 0.3))
        board.value(x, y, table.q[state, action], 0.16, 0.85, fontweight=weight)
