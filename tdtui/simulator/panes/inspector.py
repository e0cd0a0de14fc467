"""Everything about the state under the cursor."""

import numpy as np

from tdtui.simulator.frame import Learner
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Rect, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, fit, num, plural

COLUMN = 25


def _summary(learner: Learner, state: int, width: int, palette: Palette) -> list[Line]:
    tables, solution, here = learner.tables, learner.truth.solution, np.array([state])
    name = "V̄" if tables.learns_q else "V"
    for digits in (4, 3, 2):
        exact = num(solution.v[state], digits) if solution else "–"
        value = (f"{name} {num(tables.estimate_at(here)[0], digits)}", palette.estimate)
        if width_of(line := [value, (f"  exact {exact}", palette.text)]) <= width:
            break
    return [line]


def _actions(learner: Learner, state: int, width: int, palette: Palette) -> list[Line]:
    tables, solution, here = learner.tables, learner.truth.solution, np.array([state])
    actions = [arrow(action) for action in learner.world.actions(learner.world.states[state])]
    columns = {
        "Q" if tables.learns_q else "q": tables.q_at(here)[0],
        "π": tables.policy_at(here)[0],
    }
    if tables.double:
        columns = {"Q₁": tables.double[0][state], "Q₂": tables.double[1][state], "π": columns["π"]}
    if not learner.settings.on_policy and not learner.sweeps:
        columns["b"] = tables.policy_at(here, behavior=True)[0]
    columns["exact"] = solution.q[state] if solution else np.full(len(actions), np.nan)
    names = min(max(map(width_of, actions)), max(1, width - 5 * len(columns) - 2))
    slot = min(9, (width - names) // len(columns))
    heads = (pad(name if len(name) < slot else "true", slot, ">") for name in columns)
    lines: list[Line] = [[(" " * names + "".join(heads), palette.dim)]]
    for index, (action, greedy) in enumerate(zip(actions, tables.greedy_at(here)[0], strict=False)):
        cells = "".join(pad(fit(float(c[index]), slot - 1, 3), slot, ">") for c in columns.values())
        lines.append([(pad(action, names) + cells, palette.title if greedy else palette.text)])
    return lines


def _outcomes(learner: Learner, name: str, palette: Palette) -> list[Line]:
    lines: list[Line] = []
    for action in learner.world.actions(name):
        for index, outcome in enumerate(learner.world.outcomes(name, action)):
            label = arrow(action) if index == 0 else " " * width_of(arrow(action))
            chance = "" if outcome.probability == 1 else f" p {num(outcome.probability, 2)}"
            noise = f"±{num(outcome.reward_sd, 2)}" if outcome.reward_sd else ""
            lines.append(
                [
                    (f"{label} {outcome.next_state}{' end' * outcome.terminated}  ", palette.text),
                    (f"R {num(outcome.reward)}{noise}", palette.reward),
                    (chance, palette.dim),
                ]
            )
    return lines


def _history(learner: Learner, name: str, width: int, palette: Palette) -> list[Line]:
    lines: list[Line] = []
    for footprint in reversed(learner.recent):
        for state, action, old, new in reversed(footprint.changes):
            if state == name and old != new and len(lines) < 12:
                ago = learner.steps - footprint.number
                when = pad(f"{ago} ago" if ago else "now", 8 if width >= COLUMN else 7)
                what = f"{arrow(action)} " if action else ""
                changes = f"{what}{fit(old, 5)} ▸ {fit(new, 5)}", f"{what}to {fit(new, 6)}"
                change = changes[width_of(when + changes[0]) > width]
                lines.append([(when, palette.dim), (change, palette.estimate)])
    return lines or [[(f"none in {plural(len(learner.recent), 'step')}", palette.dim)]]


def _share_out(sections: list[list[Line]], height: int, palette: Palette) -> list[Line]:
    """Shorten the longest sections until all fit, saying what is hidden."""
    sizes = [len(section) for section in sections]
    while sum(sizes) > height and max(sizes) > 1:
        later_longest = max(range(len(sizes)), key=lambda i: (sizes[i] > 3 and i > 0, sizes[i]))
        sizes[later_longest] -= 1
    lines: list[Line] = []
    for section, size in zip(sections, sizes, strict=True):
        hidden: list[Line] = [[(f"… {len(section) - size + 1} more", palette.dim)]]
        lines += section if size == len(section) else section[: size - 1] + hidden
    return lines


def inspector_sections(
    learner: Learner, name: str, width: int, palette: Palette
) -> list[list[Line]]:
    state = learner.world.state_index(name)
    if learner.world.terminal[state]:
        return [[[("Terminal: its value is 0.", palette.text)]]]
    return [
        _summary(learner, state, width, palette) + _actions(learner, state, width, palette),
        [[("Outcomes", palette.title)], *_outcomes(learner, name, palette)],
        [[("Changes by learning", palette.title)], *_history(learner, name, width, palette)],
    ]


def inspector_place(width: int, height: int, world: Rect) -> Rect:
    """The largest part of the screen that leaves the world in sight."""
    right, below = world.x + world.width + 1, world.y + world.height
    sides = (
        Rect(right, 0, width - right, max(below, min(height, 16))),
        Rect(0, 0, world.x - 1, height),
        Rect(0, below, width, height - below),
        Rect(0, 0, width, world.y),
    )
    usable = [side for side in sides if side.width >= COLUMN and side.height >= 7]
    low = Rect(0, max(0, height - 7), width, 7)
    return max(usable, key=lambda side: min(side.width, 80) * side.height, default=low)


def draw_inspector(canvas: Canvas, learner: Learner, name: str, palette: Palette) -> None:
    canvas.clear(palette.text)
    visits = learner.tables.visits.item(learner.world.state_index(name))
    aside = [[(plural(visits, "backup" if learner.sweeps else "visit"), palette.text)]]
    exact = learner.truth.solution
    footer = [[(f"exact: {exact.label}", palette.dim)]] if exact else []
    inside = pane(canvas, palette, [(f" {name} ", palette.cursor)], aside=aside, footer=footer)
    abreast = inside.width >= 3 * COLUMN and bool(learner.world.actions(name))
    width = inside.width // 3 if abreast else inside.width
    sections = inspector_sections(learner, name, width - abreast, palette)
    for column, group in enumerate([[section] for section in sections] if abreast else [sections]):
        place = inside.part(column * (width + abreast), 0, width - abreast, inside.height)
        place.lines(0, _share_out(group, inside.height, palette))
