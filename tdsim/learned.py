"""What a run has learned, in the forms that users take away."""

from typing import Any

import numpy as np

from tdsim.exact.bellman import evenly
from tdsim.exact.horizon import policy_length, policy_return
from tdsim.methods.explanation import Task
from tdsim.pictures.value_table import ValueTable
from tdsim.readout import Readout
from tdsim.runtime.tables import Tables


def greedy_value(run: Readout) -> float:
    tables = run._tables()
    return policy_return(tables.world, evenly(tables.greedy), tables.gamma, run.settings.max_steps)


def greedy_length(run: Readout) -> float:
    tables = run._tables()
    return policy_length(tables.world, evenly(tables.greedy), run.settings.max_steps)


def progress(run: Readout) -> str:
    """How far it has got, in words."""
    plans = run.settings.method.task is Task.DYNAMIC_PROGRAMMING
    counts = {"sweep": run.episodes} if plans else {"episode": run.episodes, "step": run.steps}
    if plans and run.t:
        counts["backup"] = run.t
    words = [f"{count:,} {unit}{'s' * (count != 1)}" for unit, count in counts.items()]
    return ", ".join(words + ["converged"] * run.converged)


def value_table(run: Readout) -> ValueTable:
    tables = run._tables()
    title = f"{run.settings.title} on {tables.world.title}"
    q = tables.q if tables.learns_q else None
    return ValueTable(tables.world, title, progress(run), tables.v, tables.greedy, q)


def columns(tables: Tables) -> dict[str, list[Any]]:
    """A row for each entry of the table. `--init` reads these back."""
    world = tables.world
    if not tables.learns_q:
        policy = world.named_actions(tables.greedy)
        return {
            "state": list(world.states),
            "action": [None] * len(world.states),
            "value": tables.v.tolist(),
            "greedy": [" ".join(policy.get(state, ())) for state in world.states],
            "state_visits": tables.visits.tolist(),
        }
    visits = np.broadcast_to(tables.visits[:, None], tables.q.shape)
    halves = dict(zip(("q1", "q2"), tables.double or (), strict=False))
    return world.by_pair(value=tables.q, greedy=tables.greedy, state_visits=visits, **halves)
