"""Checks a state that came from a file. Compiled code indexes with it, and checks no bounds."""

from tdsim.kernel.agent import LARGEST_VALUE
from tdsim.kernel.batch import BatchRun
from tdsim.kernel.experience import Sweep
from tdsim.methods.memory import State, among, require
from tdsim.model.world import World
from tdsim.runtime.assembly import make_run, method_of
from tdsim.runtime.batch import check_batch
from tdsim.runtime.given import check_position
from tdsim.runtime.state import WINDOW_ARRAYS, capture, core_state
from tdsim.settings.values import Settings

LARGEST_COUNT = 10**17


def check_state(state: State, world: World, settings: Settings) -> None:
    run = make_run(world, settings)
    agent, fresh, core = run.agent, capture(run), core_state(run).keys()
    require(state.keys() == fresh.keys(), "the list of its parts")
    for name, array in state.items():
        any_length = name in WINDOW_ARRAYS or not fresh[name].size
        require(array.ndim == 1 if any_length else array.shape == fresh[name].shape, name)
        require(array.dtype.kind == fresh[name].dtype.kind, name)
        high = LARGEST_VALUE if array.dtype.kind == "f" else LARGEST_COUNT
        low = 0 if array.dtype.kind != "f" and (name in core or name.endswith("counts")) else -high
        require(((array >= low) & (array <= high)).all(), name)

    states, actions, t = state["states"], state["actions"], int(state["t"])
    waiting = len(state["rewards"])
    require(len(states) == waiting + 1 and waiting <= min(t, agent.window.n - 1), "the window")
    require(among(states, ~world.terminal), "the agent's states")
    if isinstance(run.experience, Sweep):
        order = run.experience.order
        require(t < len(order) and states[0] == order[t], "the time")
    else:
        require(t < settings.max_steps, "the time")
    if isinstance(run, BatchRun):
        check_batch(run, state, world, settings)
    if settings.experience is not None:
        check_position(state, world, settings)
    require(0 <= len(actions) - waiting <= agent.draws_ahead, "the number of actions")
    require(len(actions) == len(state["b"]) == len(state["explored"]), "the number of actions")
    require((actions < world.action_counts[states[: len(actions)]]).all(), "the actions")
    method_of(run).check(state, world, world.available if agent.learns_q else ~world.terminal)
