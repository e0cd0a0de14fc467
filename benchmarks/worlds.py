"""Loading, solving and drawing maps, and the solver beside QuantEcon's, if that is installed."""

import importlib.util
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np

import tdsim
from tdsim.model.world import OutcomeTable, World
from tdsim.settings.tables.arrows import write_arrows
from tdtui.simulator.frame import Frame, View
from tdtui.simulator.picture import draw_simulator
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _map(size: int) -> str:
    """One cell in ten is a wall."""
    cells = np.where(np.random.default_rng(size).random((size, size)) < 0.1, "#", ".")
    cells[0], cells[:, -1] = ".", "."
    cells[0, 0], cells[-1, -1] = "S", "G"
    return "\n".join(map("".join, cells))


def _frames(session: Session, count: int) -> None:
    for _ in range(count):
        list(session.step())
        draw_simulator(Frame(session.learners()), View(), DARK, 120, 40)


def random_process(states: int, ending: float = 0.0) -> World:
    """Five actions of five outcomes, each of which leads anywhere. Some may end the episode."""
    dice, pairs = np.random.default_rng(states), 5 * states
    rewards = dice.normal(-3 if ending else 0, size=pairs)
    table = OutcomeTable(
        np.repeat(np.arange(pairs), 5),
        dice.integers(0, states, 5 * pairs),
        np.repeat(rewards, 5),
        np.zeros(5 * pairs),
        dice.random(5 * pairs) < ending,
        dice.dirichlet(np.ones(5), pairs).ravel(),
    )
    names, actions = tuple(map(str, range(states))), np.tile(np.arange(5), (states, 1))
    return World("random", "Random", names, tuple("abcde"), actions, np.eye(1, states)[0], table)


def _solve(world: World, gamma: float) -> tdsim.Solution:
    return tdsim.solve(copy(world), gamma=gamma)  # a copy is not in the cache


def _peer(world: World, gamma: float) -> Callable[[], np.ndarray]:
    """Modified policy iteration to within 1e-9. Building its matrices is not timed."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    table = world.table
    moves = csr_matrix((table.probability, (table.pair, table.next_state)))
    states, actions = np.divmod(np.arange(moves.shape[0]), world.width)
    rewards = np.bincount(table.pair, table.probability * table.reward)
    problem = DiscreteDP(rewards, moves, gamma, states, actions)
    return lambda: problem.solve("mpi", epsilon=1e-9, max_iter=100_000).v


def _beside_peer(world: World, gamma: float, repeats: int) -> str:
    ours = partial(_solve, world, gamma)
    solution = ours()
    bound = f"error bound {solution.error_bound:.0e}"
    if not importlib.util.find_spec("quantecon"):
        return f"{timed(ours)[1]:.2g} s, {bound}; install quantecon to compare"
    peer = _peer(world, gamma)
    assert abs(peer() - solution.v).max() < 1e-8
    times = [(timed(ours)[1], timed(peer)[1]) for _ in range(repeats)]
    ratio = statistics.median(mine / theirs for mine, theirs in times)
    return f"{min(times)[0]:.2g} s, {ratio:.2f} of QuantEcon's time, {bound}"


def _solver() -> Iterator[tuple[str, str]]:
    for states, repeats in ((4000, 41), (20_000, 9), (100_000, 3)):
        result = _beside_peer(random_process(states), 0.9, repeats)
        yield f"a random process of {states:,} states, γ 0.9", result
    for name, world in (
        ("open", tdsim.load_world("grid", 250, slip=0.2)),
        ("with walls", tdsim.world_from_map(_map(250), slip=0.2)),
    ):
        yield f"250×250 {name}, slip 0.2, γ 0.99", _beside_peer(world, 0.99, 3)
    for name, size, gamma in (("random-walk", 9999, 1), ("grid", 300, 0.5)):
        _, seconds = timed(partial(_solve, tdsim.load_world(name, size), gamma))
        yield f"{name} --size {size}, γ {gamma}", f"{seconds:.2g} s"
    for target in ("eps:0.1", "softmax:0.5"):
        _, seconds = timed(partial(tdsim.solve, "grid", target, size=300))
        yield f"grid --size 300 --target {target}", f"{seconds:.2g} s"
    wind = [0, *[1, 2, 1] * 99, 0, 0]
    gusty = tdsim.world_from_map(_map(300), moves="king-stay", slip=0.2, gusts=True, wind=wind)
    tracemalloc.start()
    _, seconds = timed(partial(_solve, gusty, 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield "300×300, nine moves, slip and gusts", f"{seconds:.2g} s, {peak / 1e6:.0f} MB of arrays"


def _tables() -> Iterator[tuple[str, str]]:
    world = tdsim.load_world("grid", 300)
    q = np.random.default_rng(0).random((len(world.states), world.width))
    rows = (f"{state},{action},{value}\n" for (state, action), value in np.ndenumerate(q))
    sources = (
        ("Q as an array", "init", q),
        ("Q as CSV", "init", "state,action,value\n" + "".join(rows)),
        ("a map of arrows", "behavior", write_arrows(q == q.max(axis=1, keepdims=True), world)),
    )
    for name, setting, source in sources:
        keywords: dict[str, Any] = {setting: source}
        _, seconds = timed(partial(tdsim.Simulation, world, algo="sarsa", **keywords))
        yield f"300×300, reading {name}", f"{seconds:.2g} s"


def measure() -> Iterator[tuple[str, str]]:
    tdsim.solve("grid", size=30)  # so that importing SciPy is not counted
    for size in (30, 300):
        for slip in (0, 0.2):
            world, load = timed(partial(tdsim.world_from_map, _map(size), slip=slip))
            _, solve = timed(partial(tdsim.solve, world))
            session = Session.start(world, {"algo": "q-learning"})
            _frames(session, 1)
            _, frames = timed(partial(_frames, session, 20))
            result = f"load {load:.2g} s, solve {solve:.2g} s, a frame {frames / 20 * 1000:.0f} ms"
            yield f"{size}×{size}, slip {slip}", result
    yield from _tables()
    yield from _solver()
