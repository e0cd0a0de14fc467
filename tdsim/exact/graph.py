"""Which states can lead to which."""

from typing import Any

import numpy as np

from tdsim.exact.matrix import Matrix
from tdsim.model.world import BoolArray, IntArray, World


def distances(
    links: Matrix, used: BoolArray, sources: BoolArray, *, backward: bool = False
) -> IntArray:
    """The fewest steps from any source to each state, or -1. A step is a used entry of `links`."""
    found = np.where(sources, 0, -1)
    if sources.all() or not sources.any():
        return found
    if links.small:
        tails, heads = (links.rows[used], links.columns[used])[:: -1 if backward else 1]
        steps = 0
        while len(reached := heads[(found[tails] == steps) & (found[heads] < 0)]):
            found[reached] = steps = steps + 1
        return found

    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    # The search starts at one more node, which leads to every source.
    graph, root = _graph(links, used), links.states
    graph = graph.T.tocsr() if backward else graph
    heads = np.concatenate([graph.indices, np.flatnonzero(sources)], dtype=np.int32)
    starts = np.concatenate([graph.indptr, [len(heads)]], dtype=np.int32)
    graph = csr_array((np.ones(len(heads)), heads, starts), shape=(root + 1, root + 1))
    order, parents = breadth_first_order(graph, root)
    # Each layer of the search ends where the children of the layer before it end.
    children_end = 1 + np.bincount(parents[order[1:]], minlength=root + 1)[order].cumsum()
    ends = [1]
    while ends[-1] < len(order):
        ends.append(children_end.item(ends[-1] - 1))
    found[order[1:]] = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
    return found


def components(links: Matrix, used: BoolArray) -> IntArray:
    """A label for each state. Two states share one if each can reach the other."""
    if links.small:
        reaches = np.eye(links.states, dtype=np.float32)
        reaches[links.rows[used], links.columns[used]] = 1
        for _ in range(links.states.bit_length()):
            reaches = np.sign(reaches @ reaches)
        return np.asarray((reaches * reaches.T).argmax(axis=1))

    from scipy.sparse.csgraph import connected_components

    graph = _graph(links, used)
    graph.sum_duplicates()
    return np.asarray(connected_components(graph, connection="strong")[1])


def _graph(links: Matrix, used: BoolArray) -> Any:
    from scipy.sparse import csr_array

    arrays = used.copy(), links.columns.astype(np.int32), links.starts.astype(np.int32)
    graph = csr_array(arrays, shape=(links.states, links.states))
    graph.eliminate_zeros()
    return graph


def any_action(pairs: BoolArray) -> BoolArray:
    """The states that have one of these pairs."""
    return pairs.astype(np.float32) @ np.ones(pairs.shape[1], np.float32) > 0  # any() is slower


def _links(world: World, pairs: BoolArray) -> tuple[Matrix, BoolArray]:
    table = world.table
    moves = Matrix(world.first_outcome, table.next_state, table.probability, len(world.states))
    return moves.merged(world.width), pairs.ravel()[table.pair] & ~table.ends


def steps_to(world: World, goals: BoolArray, pairs: BoolArray) -> IntArray:
    """The fewest steps in which each state could reach a goal, using only these pairs, or -1."""
    return distances(*_links(world, pairs), goals, backward=True)


def steps_from_start(world: World, pairs: BoolArray) -> IntArray:
    """The fewest steps in which an episode can reach each state, using only these pairs, or -1."""
    return distances(*_links(world, pairs), world.start > 0)


def reachable(world: World, pairs: BoolArray | None = None) -> BoolArray:
    """The non-terminal states that an episode can visit, using only these pairs."""
    found = steps_from_start(world, world.available if pairs is None else pairs)
    return (found >= 0) & ~world.terminal


def any_outcome(world: World, outcomes: BoolArray) -> BoolArray:
    """For each pair that exists, whether any of its outcomes is one of these."""
    hits = np.zeros(world.action_ids.size, dtype=bool)
    hits[world.table.pair[outcomes]] = True
    return hits.reshape(world.action_ids.shape) & world.available
