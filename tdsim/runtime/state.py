"""All that changes during a run, as named arrays.

Rewinding, changing settings mid-run and saved files all go through this form. Saved files hold
it, so a name here keeps its meaning whatever happens to the classes behind it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsim.kernel.run import RUNNING, Run
from tdsim.kernel.table import Table
from tdsim.kernel.window import Window
from tdsim.methods.double_q import DoubleQ
from tdsim.methods.dyna_q import DynaQ
from tdsim.methods.dynamic_programming import PolicyIteration, Sweeps
from tdsim.methods.monte_carlo import MonteCarlo
from tdsim.methods.traces import Traces

State = dict[str, NDArray[Any]]
SCORE_FIELDS = ("reward_sum", "discounted_sum", "discount")
ITERATION_FIELDS = ("improving", "sweeps_made", "policy_changes")


def capture(run: Run) -> State:
    state = {
        "steps": run.steps,
        "episodes": run.episodes,
        "t": run.window.t,
        "visits": run.visits,
        **{name: getattr(run.score, name) for name in SCORE_FIELDS},
        **_table_state(run.table, ""),
        **_window_state(run),
        **_method_state(run),
    }
    return {name: np.array(value) for name, value in state.items()}


def _table_state(table: Table, prefix: str) -> dict[str, Any]:
    shape = table.rows, table.width
    return {
        f"{prefix}values": np.asarray(table.values).reshape(shape),
        f"{prefix}counts": np.asarray(table.counts).reshape(shape),
    }


def _window_state(run: Run) -> dict[str, Any]:
    """The transitions that await their update, the present state, and its action if drawn."""
    window, drawn = run.window, int(run.action_drawn)
    if not isinstance(window, Window):
        return {
            "states": [window.state_now],
            "actions": np.full(drawn, window.action_now),
            "b": np.full(drawn, window.b_now),
            "explored": np.full(drawn, int(window.explored_now)),
            "rewards": np.zeros(0),
        }
    places = np.arange(window.oldest(), window.t + 1) & window.mask
    acted = places[: len(places) - 1 + drawn]
    return {
        "states": np.asarray(window.states)[places],
        "actions": np.asarray(window.actions)[acted],
        "b": np.asarray(window.chances)[acted],
        "explored": np.asarray(window.explorations)[acted],
        "rewards": np.asarray(window.rewards)[places[1:]],
    }


def _method_state(run: Run) -> dict[str, Any]:
    method, width = run.method, run.table.width
    if isinstance(method, Traces):
        live = np.asarray(method.live)[: method.live_count]
        return {"trace_entries": live, "traces": np.asarray(method.z)[live]}
    if isinstance(method, DoubleQ):
        return _table_state(method.both, "double_")
    if isinstance(method, DynaQ):
        known = np.asarray(method.known_states)[: method.known_count]
        tried = np.asarray(method.tried_actions).reshape(-1, width)[known]
        used = np.arange(width) < np.asarray(method.tried_counts)[known, None]
        pairs = (known[:, None] * width + tried)[used]
        return {
            "model_pairs": pairs,
            "model_rewards": np.asarray(method.model_reward)[pairs],
            "model_next": np.asarray(method.model_next)[pairs],
            "model_ends": np.asarray(method.model_ends)[pairs],
        }
    if isinstance(method, PolicyIteration):
        policy = np.asarray(method.policy).reshape(run.table.rows, -1)
        progress = {name: getattr(method, name) for name in ITERATION_FIELDS}
        return {"largest_change": method.largest_change, "policy": policy, **progress}
    return {"largest_change": method.largest_change} if isinstance(method, Sweeps) else {}


def _fill(view: Any, values: NDArray[Any], places: Any = slice(None)) -> None:
    np.asarray(view)[places] = values.ravel()


def restore(run: Run, state: State) -> None:
    """Put back a state captured from a run with the same world and kind of method."""
    run.steps, run.episodes = int(state["steps"]), int(state["episodes"])
    run.status = RUNNING
    run.begin_episode()
    for name in SCORE_FIELDS:
        setattr(run.score, name, float(state[name]))
    _fill(run.visits, state["visits"])
    _fill(run.table.values, state["values"])
    _fill(run.table.counts, state["counts"])
    _restore_window(run, state)
    run.dice.prepare(run.steps + run.action_drawn)
    _restore_method(run, state)


def _restore_window(run: Run, state: State) -> None:
    window, t, pending = run.window, int(state["t"]), len(state["rewards"])
    run.action_drawn = len(state["actions"]) > pending
    window.begin(t, int(state["states"][-1]))
    if isinstance(window, Window):
        window.first_pending = t - pending
        places = np.arange(t - pending, t + 1) & window.mask
        acted = places[: len(state["actions"])]
        _fill(window.states, state["states"], places)
        _fill(window.rewards, state["rewards"], places[1:])
        _fill(window.actions, state["actions"], acted)
        _fill(window.chances, state["b"], acted)
        _fill(window.explorations, state["explored"], acted)
    elif run.action_drawn:
        window.act(t, int(state["actions"][-1]), float(state["b"][-1]), bool(state["explored"][-1]))


def _restore_method(run: Run, state: State) -> None:
    method, width = run.method, run.table.width
    if isinstance(method, MonteCarlo):
        np.asarray(method.seen_in)[:] = 0
    if isinstance(method, Traces):
        method.clear()
        method.live_count = len(state["traces"])
        _fill(method.live, state["trace_entries"], slice(method.live_count))
        _fill(method.z, state["traces"], state["trace_entries"])
    if isinstance(method, DoubleQ):
        _fill(method.both.values, state["double_values"])
        _fill(method.both.counts, state["double_counts"])
    if isinstance(method, DynaQ):
        pairs = state["model_pairs"]  # grouped by state, in the order of first tries
        states, actions = np.divmod(pairs, width)
        firsts = np.flatnonzero(np.diff(states, prepend=-1))
        counts = np.bincount(states, minlength=run.table.rows)
        ranks = np.arange(len(pairs)) - np.repeat(firsts, counts[states[firsts]])
        method.known_count = len(firsts)
        _fill(method.known_states, states[firsts], slice(len(firsts)))
        _fill(method.tried_counts, counts)
        _fill(method.tried_actions, actions, states * width + ranks)
        _fill(method.model_reward, state["model_rewards"], pairs)
        _fill(method.model_next, state["model_next"], pairs)
        _fill(method.model_ends, state["model_ends"], pairs)
    if isinstance(method, Sweeps):
        method.largest_change = float(state["largest_change"])
    if isinstance(method, PolicyIteration):
        _fill(method.policy, state["policy"])
        for name in ITERATION_FIELDS:
            setattr(method, name, state[name].item())
