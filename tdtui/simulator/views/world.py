"""The world in its box, drawn in the way that suits it, with a key to the colours."""

from collections.abc import Callable, Sequence
from functools import partial

from tdsim.methods.explanation import Task
from tdsim.model.layouts import GridLayout, LineLayout
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.views.bars import bars_in_sight, draw_bars
from tdtui.simulator.views.contents import mode_title, scale_for
from tdtui.simulator.views.graph import draw_graph, numbers_width, plan_graph
from tdtui.simulator.views.grid import Viewport, draw_grid, fit_grid, smallest_cell
from tdtui.simulator.views.marks import Marks, marks_of
from tdtui.simulator.views.table import draw_table, rows_in_sight
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Span, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import Scale
from tdtui.terminal.symbols import count, num, plural

LARGEST_ALWAYS_ROUTED = 2500  # states; in a larger world the route is found only on request

Painter = Callable[[str, Marks, Scale, Palette], None]


def route_notes(learner: Learner, view: View, palette: Palette) -> list[Line]:
    """How the greedy policy fares from the start, in wordings of falling length."""
    world = learner.world
    quiet = learner.settings.method.task is Task.PREDICTION or not learner.episodes
    quiet |= len(world.states) > LARGEST_ALWAYS_ROUTED or not isinstance(world.layout, GridLayout)
    quiet |= learner.truth.solution is not None and learner.truth.best_length is None
    if quiet and not view.path:
        return []
    route, best = learner.route, learner.truth.best_length
    where, ink = world.states[route.last_state], palette.dim
    if route.end == "loops":
        loop = [world.states[state] for state in route.loop]
        texts = [f"greedy path loops: {' → '.join([*loop, loop[0]])}"]
        texts += [f"greedy path loops at {where}", f"loops at {where}", "loops"]
        ink = palette.warning if best else ink
    elif route.end == "unexplored":
        texts = [f"greedy path stops at unvisited {where}", f"path stops at {where}"]
    else:
        steps, versus = len(route.moves), f", best {best}" * bool(best)
        texts = [f"greedy path {plural(steps, 'step')}{versus}", f"path {steps}{versus}"]
    if not world.deterministic:  # it follows each action's likeliest outcome
        texts = [text.replace("greedy path", "likeliest greedy path") for text in texts[:1]] + texts
    return [[(text, ink)] for text in texts]


def _legends(learner: Learner, scale: Scale, extra: list[Span], palette: Palette) -> list[Line]:
    show = count if scale.logarithmic else num
    inks = [scale.inks[round(i / 7 * (len(scale.inks) - 1))] for i in range(8)]
    ramp = [(f"{show(scale.low)} ", palette.dim), *((" ", ink) for ink in inks)]
    ramp = [*ramp, (f" {show(scale.high)}", palette.dim)] if len(scale.inks) > 1 else []
    roles = [("updated", palette.updated), (" ", palette.dim), ("read", palette.read)]
    roles = roles if learner.last else []
    agent = [("●", palette.agent), (" agent ", palette.dim)] * (not learner.planning)
    gap = [("  ", palette.dim)]
    return [
        [*agent, *roles, *gap, *extra, *gap * bool(extra), *ramp],
        [*roles, *gap, *(extra or ramp)],
        extra or ramp,
    ]


def _choose_drawing(
    inside: Canvas,
    learner: Learner,
    others: Sequence[Learner],
    mode: str,
    marks: Marks,
    palette: Palette,
) -> tuple[Painter, list[Span]]:
    """A painter, and a note of what is out of sight or needs explaining."""
    world, layout = learner.world, learner.world.layout
    focus = world.numbers.get(marks.focus or "", world.state_index(learner.state))
    total = len(world.states)
    if isinstance(layout, GridLayout):
        fit = fit_grid(layout, inside.width, inside.height, smallest_cell(world.action_names, mode))
        viewport = Viewport.around(layout, fit, *layout.cells[focus].tolist())
        note = [] if fit.whole else [(viewport.describe(layout), palette.text)]
        return partial(draw_grid, inside, learner, viewport), note
    if isinstance(layout, LineLayout) and inside.height >= 5:
        shown = bars_in_sight(total, inside.width, focus)
        painter = partial(draw_bars, inside, learner, others, shown)
        if len(shown) == total:
            return painter, [("━ exact", palette.text)] * (mode in ("values", "q"))
    else:
        plan = plan_graph(world, numbers_width(learner, mode), inside.width)
        if plan and plan.width <= inside.width and plan.height <= inside.height:
            return partial(draw_graph, inside, learner, plan), [("rewards", palette.reward)]
        shown = rows_in_sight(total, inside.height, focus)
        painter = partial(draw_table, inside, learner, shown)
    text = f"states {shown.start + 1}–{shown.stop} of {total}"
    return painter, [(text, palette.text)] * (len(shown) < total)


def draw_world(
    canvas: Canvas,
    learner: Learner,
    view: View,
    palette: Palette,
    *,
    name: Line | None = None,
    inspected: bool = True,
    scale: Scale | None = None,
    others: Sequence[Learner] = (),
) -> None:
    mode = view.mode if view.mode in learner.modes else "values"
    marks = marks_of(learner, view, inspected=inspected)
    scale = scale or scale_for(learner, mode, palette)
    boxed = canvas.width >= 4 and canvas.height >= 3
    inside = canvas.part(1, 1, canvas.width - 2, canvas.height - 2) if boxed else canvas
    painter, note = _choose_drawing(inside, learner, others, mode, marks, palette)

    heading = name or [(learner.world.title, palette.title)]
    what = (mode_title(learner, mode), palette.text)
    title = [*heading, (" · ", palette.dim), what]
    if width_of(title) > canvas.width - 6:
        title = list(heading) if mode == "values" else [what]
    routes, legends = route_notes(learner, view, palette), _legends(learner, scale, note, palette)
    if mode in ("exact", "error") and learner.truth.solution is None:
        routes = [[(learner.truth.missing_because, palette.warning)], *routes]
    room = canvas.width - width_of(title) - 9
    if routes and view.path and width_of(routes[min(1, len(routes) - 1)]) > room and not note:
        legends, routes = routes, []
    pane(canvas, palette, title, aside=routes, footer=legends)
    painter(mode, marks, scale, palette)
