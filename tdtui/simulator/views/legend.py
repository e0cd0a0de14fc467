"""The words around a world: the move just made, what the colours mean, and the greedy path."""

from tdsim.exact.routes import RouteEnd
from tdsim.model.layouts import MOVES, GridLayout
from tdsim.model.world import World
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.marks import Mark, Role
from tdtui.simulator.views.modes import has_fixed_policy
from tdtui.terminal.canvas import Line, Span
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale
from tdtui.terminal.symbols import arrow, count, num, plural

LARGEST_ALWAYS_ROUTED = 2500  # states; in a larger world the route is found only on request


def route_notes(subject: Subject) -> list[Line]:
    """How the greedy policy fares from the start, in wordings of falling length."""
    learner, palette, world = subject.learner, subject.palette, subject.learner.world
    quiet = has_fixed_policy(learner) or not learner.episodes
    quiet |= len(world.states) > LARGEST_ALWAYS_ROUTED or not isinstance(world.layout, GridLayout)
    quiet |= learner.truth.solution is not None and learner.truth.best_length is None
    quiet |= world.start.max() < 1  # one route of many says little
    if quiet and not subject.view.path:
        return []
    route, best = learner.route, learner.truth.best_length
    where, ink = world.states[route.last_state], palette.dim
    if route.end is RouteEnd.LOOPS:
        loop = [world.states[state] for state in route.loop]
        texts = [f"greedy path loops: {' → '.join([*loop, loop[0]])}"]
        texts += [f"greedy path loops at {where}", f"loops at {where}", "loops"]
        ink = palette.warning if best and subject.view.path else ink
    elif route.end is RouteEnd.UNEXPLORED:
        texts = [f"greedy path stops at unvisited {where}", f"path stops at {where}"]
    elif route.end is RouteEnd.UNDECIDED:
        texts = [f"greedy path undecided at {where}", f"undecided at {where}", "undecided"]
    else:
        steps, versus = len(route.moves), f", best {best}" * bool(best)
        texts = [f"greedy path {plural(steps, 'step')}{versus}", f"path {steps}{versus}"]
    if not world.deterministic:  # it follows each action's likeliest outcome
        texts = [texts[0].replace("greedy path", "likeliest greedy path"), *texts]
    return [[(text, ink)] for text in texts]


def mishap(world: World, state: str, action: str | None, reward: float | None, to: str) -> str:
    """Why a move on a grid did not simply lead to the next cell that way, if it did not."""
    layout, named = world.layout, state in world.numbers and to in world.numbers
    if not (isinstance(layout, GridLayout) and action in MOVES and named):
        return ""
    cells = layout.cells[[world.numbers[state], world.numbers[to]]].tolist()
    (row, column), (new_row, new_column) = cells
    if layout.kind(row, column).jump:
        return "jumped"
    (down, right), (rows, columns) = MOVES[action], layout.shape
    wind = layout.wind[column] if layout.wind else 0
    aim = min(max(row + down, 0), rows - 1), min(max(column + right, 0), columns - 1)
    off_edge = aim != (row + down, column + right)
    if layout.kind(*aim).wall or (off_edge and not any(layout.wind)):
        aim = row, column
    arrival = layout.rows[new_row][new_column]
    senders = (kind for kind in layout.kinds.values() if kind.goto == arrival)
    if layout.kind(*aim).goto == arrival or any(kind.reward == reward for kind in senders):
        return "sent back"
    if new_column != aim[1] or (new_row != aim[0] and not wind):
        return "" if world.deterministic else "slipped"
    if blown := aim[0] - new_row:
        return f"wind {'▲' if blown > 0 else '▼'}{abs(blown)}"
    return "blocked" if aim == (row, column) and action != "stay" else ""


def agent_chip(palette: Palette) -> list[Span]:
    return [(" ● ", palette.agent), (" agent ", palette.text)]


def move_lines(subject: Subject) -> list[Line]:
    """Wordings of falling length."""
    learner, step, palette = subject.learner, subject.step, subject.palette
    chip = agent_chip(palette)
    if step and step.batch:
        over = f" over {plural(step.batch.steps, 'step')}"
        return [[(f"pass {step.batch.number:,}{text}", palette.text)] for text in (over, "")]
    if step is None or step.action is None or step.reward is None:
        return [[*chip, (f"is at {learner.state}", palette.text)], chip]
    verb = (
        ("explored", palette.warning)
        if step.explored
        else ("went" if step.action in MOVES else "chose", palette.text)
    )
    action, place = (f" {arrow(step.action)}", palette.title), f" to {step.next_state}"
    if step.action not in MOVES:
        place = f", reached {step.next_state}" * (not step.terminated)
    move = step.state, step.action, step.reward, step.next_state or ""
    cause = "" if learner.world_changed else mishap(learner.world, *move)
    why = [(f", {cause}", palette.accent)] * bool(cause)
    paid = [(", ", palette.text), (f"R = {num(step.reward)}", palette.reward.strong())]
    ending = ", the end" if step.terminated else ", cut off" if step.truncated else ""
    return [
        [
            *chip,
            verb,
            action,
            (place * (step.next_state != step.state), palette.text),
            *why,
            *paid,
            (ending, palette.text),
        ],
        [*chip, verb, action, *why, *paid, (ending, palette.text)],
        [*chip, verb, action, *why, *paid],
        [
            *chip,
            *([(action[0][1:], action[1])] if step.action in MOVES else [verb, action]),
            *why,
            *paid,
        ],
        chip,
    ]


def _chip(marks: list[Mark], detail: int, palette: Palette) -> list[Span]:
    """`detail` is 2 to give the entry and its number, 1 for the entry, 0 for neither."""
    role, mark = marks[0].role, marks[0]
    sign = role.sign * (role is not Role.PASSED or not palette.passed.bg)
    text = f"{sign}{role.label}" if detail < 0 else f"{sign} {role.label} "
    spans = [(text, role.ink(palette))]
    ink = {Role.UPDATED: palette.estimate, Role.READ: palette.bootstrap}.get(role)
    if ink and detail > 0:
        states = {each.state for each in marks}
        text = mark.name if len(marks) == 1 else f"in {plural(len(states), 'state')}"
        text = f"{len(marks)} in {mark.state}" if len(marks) > 1 == len(states) else text
        if detail > 1 and len(marks) == 1 and mark.value is not None:
            text += f" {num(mark.value)}"
        spans.append((f" {text}", ink))
    return [*spans, (" ", palette.text)]


def role_lines(contents: Contents) -> list[Line]:
    """A chip for every kind of mark on show, in wordings of falling length."""
    groups: dict[Role, list[Mark]] = {role: [] for role in Role}
    for state in contents.marks:
        for place, mark in enumerate(contents.marks_in(contents.mode, state)):
            if place == 0 or mark.role is Role.READ:
                groups[mark.role].append(mark)
    return [
        [
            span
            for marks in groups.values()
            if marks
            for span in _chip(marks, detail, contents.palette)
        ]
        for detail in (2, 1, 0, -1)
    ]


def ramp(scale: Scale, palette: Palette) -> list[Span]:
    """The colours from low to high. A scale that is not linear also names its middle."""
    if len(scale.inks) < 2:
        return []

    def label(value: float) -> str:
        return "-" * (value < 0) + count(abs(value))

    steps = min(6, len(scale.inks))
    swatches = [
        (" ", scale.inks[round(i / (steps - 1) * (len(scale.inks) - 1))]) for i in range(steps)
    ]
    if scale.knee:
        swatches.insert(steps // 2, (label(float(f"{scale.middle:.1g}")), scale.ink(scale.middle)))
    return [
        (f"{label(scale.low)} ", palette.dim),
        *swatches,
        (f" {label(scale.high)}", palette.dim),
    ]
