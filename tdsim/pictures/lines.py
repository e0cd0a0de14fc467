"""Values against the states in order: walks, the gambler, and any world too large to draw."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tdsim.model.layouts import LineLayout
from tdsim.model.world import World
from tdsim.pictures.style import AS_TYPED, DIM, SERIES, Limits, as_typed, clipped, tidy
from tdsim.pictures.value_table import ValueTable

MOST_NAMES, MOST_MARKERS, MOST_VECTOR_POINTS = 25, 60, 20_000


def has_room_for_q(world: World) -> bool:
    return len(world.action_names) <= len(SERIES)


def size(_: ValueTable) -> tuple[float, float]:
    return 9.0, 5.4


def draw(axes: Axes, table: ValueTable, limits: Limits) -> None:
    world = table.world
    states = np.flatnonzero(~world.terminal)
    curves = {"value" if table.exact is None else "estimate": table.v}
    if table.q is not None:
        curves = {f"Q of {clipped(name)}": q for name, q in table.q_by_action.items()}
    joined, few = isinstance(world.layout, LineLayout), len(states) <= MOST_MARKERS
    for colour, (label, values) in zip(SERIES, curves.items(), strict=False):
        axes.plot(
            states, values[states], color=colour, label=label, linestyle="-" if joined else "",
            linewidth=2.2, marker="o" if few or not joined else "", markersize=7 if few else 2.5,
            rasterized=len(states) > MOST_VECTOR_POINTS and not joined,
        )  # fmt: skip
    if table.exact is not None:
        style = {"linestyle": "--"} if joined else {"linestyle": "", "marker": "_"}
        axes.plot(states, table.exact[states], color=DIM, label="exact", zorder=1.9, **style)  # type: ignore[arg-type]
    axes.update_datalim([(states[0], limit) for limit in limits if np.isfinite(limit)])
    tidy(axes, "state", "value")
    if len(states) <= MOST_NAMES or joined:
        named = states[:: -(-len(states) // MOST_NAMES)]
        names = [clipped(world.states[state]) for state in named]
        tilted = sum(map(len, names)) > 70
        axes.set_xticks(
            named, names, rotation=45 * tilted, ha="right" if tilted else "center", **AS_TYPED
        )
    else:
        axes.set_xlabel("number of the state")
    if len(axes.lines) > 1:
        as_typed(axes.legend(edgecolor="none", fontsize=11, loc="upper left"))


def gambler_size(_: ValueTable) -> tuple[float, float]:
    return 9.0, 6.6


def draw_gambler(axes: Axes, table: ValueTable, limits: Limits) -> None:
    """As in the book's Figure 4.3, but with every best stake."""
    axes.set_axis_off()
    above, below = axes.inset_axes((0, 0.5, 1, 0.48)), axes.inset_axes((0, 0, 1, 0.45))
    capital = np.flatnonzero(~table.world.terminal)
    above.plot(capital, table.v[capital], color=SERIES[0], linewidth=2.2, label="estimate")
    above.update_datalim([(1, limit) for limit in limits if np.isfinite(limit)])
    if table.exact is not None:
        above.plot(capital, table.exact[capital], "--", color=DIM, label="exact")
        above.legend(frameon=False, fontsize=11, loc="upper left")
    held, stakes = np.nonzero(table.actions & ~table.undecided[:, None])
    below.plot(
        held, stakes + 1, "o", color=SERIES[1], markersize=min(7, 400 / len(capital) + 0.5),
        rasterized=len(held) > MOST_VECTOR_POINTS,
    )  # fmt: skip
    below.set_ylim(0, table.world.width * 1.06 + 0.5)
    below.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    tidy(above, "", "value")
    tidy(below, "capital", f"{table.actions_are} stakes")
    above.tick_params(labelbottom=False)
    for each in (above, below):
        each.set_xlim(0, len(capital) + 1)
        each.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 2.5, 5, 10]))
