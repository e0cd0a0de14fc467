"""All that changes during a run, as named arrays.

Rewinding, changing settings mid-run and saved files all go through this form. Saved files hold
it, so a name here keeps its meaning whatever happens to the classes behind it.
"""

from typing import Any

import numpy as np

from tdsim.kernel.agent import Agent
from tdsim.kernel.run import Run
from tdsim.kernel.window import OneStepWindow
from tdsim.methods.memory import State, load_fields, saved_fields
from tdsim.runtime.assembly import method_of
from tdsim.runtime.batch import load_batch, saved_batch

SCORE_FIELDS = ("reward_sum", "discounted_sum", "discount")
WINDOW_ARRAYS = ("states", "actions", "b", "explored", "rewards")


def core_state(run: Run) -> State:
    """What every method has."""
    agent, table = run.agent, run.agent.table
    state = {
        "steps": agent.steps,
        "episodes": agent.episodes,
        "t": agent.t,
        "visits": run.visits,
        **{name: getattr(run.score, name) for name in SCORE_FIELDS},
        "values": np.asarray(table.values).reshape(table.rows, -1),
        "counts": np.asarray(table.counts).reshape(table.rows, -1),
        **_window_state(agent),
    }
    return {name: np.array(value) for name, value in state.items()} | saved_fields(run.experience)


def capture(run: Run) -> State:
    core, own = core_state(run) | saved_batch(run), method_of(run).saved()
    if taken := sorted(core.keys() & own.keys()):
        raise TypeError(f"A method's field cannot be named {taken[0]}, which the run itself uses.")
    return core | own


def _window_state(agent: Agent) -> dict[str, Any]:
    """The transitions that await their update, the present state, and its action if drawn."""
    window, drawn = agent.window, int(agent.action_drawn)
    if isinstance(window, OneStepWindow):
        return {
            "states": [window.state_now],
            "actions": np.full(drawn, window.action_now),
            "b": np.full(drawn, window.b_now),
            "explored": np.full(drawn, int(window.explored_now)),
            "rewards": np.zeros(0),
        }
    places = np.arange(window.oldest, window.t + 1) & window.mask
    acted = places[: len(places) - 1 + drawn]
    return {
        "states": np.asarray(window.states)[places],
        "actions": np.asarray(window.actions)[acted],
        "b": np.asarray(window.chances)[acted],
        "explored": np.asarray(window.explorations)[acted],
        "rewards": np.asarray(window.rewards)[places[1:]],
    }


def restore_core(run: Run, state: State) -> None:
    agent = run.agent
    agent.steps, agent.episodes = int(state["steps"]), int(state["episodes"])
    load_fields(run.experience, state)
    load_batch(run, state)
    run.begin_episode()
    for name in SCORE_FIELDS:
        setattr(run.score, name, float(state[name]))
    np.asarray(run.visits)[:] = state["visits"]
    np.asarray(agent.table.values)[:] = state["values"].ravel()
    np.asarray(agent.table.counts)[:] = state["counts"].ravel()
    _restore_window(agent, state)
    agent.dice.prepare(run.transitions() + agent.action_drawn)


def restore(run: Run, state: State) -> None:
    """Put back a state captured from a run with the same world and method."""
    restore_core(run, state)
    method_of(run).load(state)


def _restore_window(agent: Agent, state: State) -> None:
    window, t, waiting = agent.window, int(state["t"]), len(state["rewards"])
    agent.action_drawn = len(state["actions"]) > waiting
    window.begin(t, int(state["states"][-1]))
    if not isinstance(window, OneStepWindow):
        window.first_waiting = t - waiting
        places = np.arange(t - waiting, t + 1) & window.mask
        acted = places[: len(state["actions"])]
        np.asarray(window.states)[places] = state["states"]
        np.asarray(window.rewards)[places[1:]] = state["rewards"]
        np.asarray(window.actions)[acted] = state["actions"]
        np.asarray(window.chances)[acted] = state["b"]
        np.asarray(window.explorations)[acted] = state["explored"]
    elif agent.action_drawn:
        window.act(t, int(state["actions"][-1]), float(state["b"][-1]), bool(state["explored"][-1]))
