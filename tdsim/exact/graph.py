"""Which states can lead to which."""

import numpy as np

from tdsim.model.world import BoolArray, IntArray, World


def distances(size: int, sources: BoolArray, tails: IntArray, heads: IntArray) -> IntArray:
    """The fewest edges tail → head from any source to each node, or -1."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    if not sources.any():
        return np.full(size, -1)
    edges = (tails.astype(np.int32), heads.astype(np.int32))
    graph = csr_array((np.ones(len(tails)), edges), shape=(size, size))
    found = dijkstra(graph, indices=np.flatnonzero(sources), unweighted=True, min_only=True)
    return np.where(np.isfinite(found), found, -1).astype(np.int64)


def any_action(pairs: BoolArray) -> BoolArray:
    """The states that have one of these pairs."""
    return np.asarray(pairs.any(axis=1))


def steps_to(world: World, goals: BoolArray, pairs: BoolArray) -> IntArray:
    """The fewest steps in which each state could reach a goal, using only these pairs, or -1."""
    table = world.table
    used = pairs.ravel()[table.pair] & ~table.ends
    origins = table.pair[used] // world.width
    return distances(len(world.states), goals, table.next_state[used], origins)


def reachable(world: World, pairs: BoolArray | None = None) -> BoolArray:
    """The non-terminal states that an episode can visit, using only these pairs."""
    table = world.table
    used = (world.available if pairs is None else pairs).ravel()[table.pair] & ~table.ends
    origins = table.pair[used] // world.width
    found = distances(len(world.states), world.start > 0, origins, table.next_state[used])
    return (found >= 0) & ~world.terminal


def any_outcome(world: World, outcomes: BoolArray) -> BoolArray:
    """For each pair that exists, whether any of its outcomes is one of these."""
    hits = np.logical_or.reduceat(outcomes, world.first_outcome[:-1])
    return np.asarray(hits.reshape(world.action_ids.shape) & world.available)


def can_lead_into(world: World, states: BoolArray) -> BoolArray:
    """The pairs after which the episode may go on in one of these states."""
    return any_outcome(world, states[world.table.next_state] & ~world.table.ends)
