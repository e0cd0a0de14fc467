"""A world as the arrays that solving needs, with the discount folded in."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tdsim.exact.graph import any_action, distances
from tdsim.exact.matrix import Matrix
from tdsim.model.world import BoolArray, FloatArray, IntArray, World


@dataclass(frozen=True, eq=False)
class Process:
    """q = reward + moves @ v. The arrays are indexed [state, action].

    Discounting counts as a chance of ending. A process with one action is called a chain.
    """

    moves: Matrix  # γ p(s′|s, a), a row for each pair; 0 for an outcome that ends
    reward: FloatArray  # expected
    gross: FloatArray  # the expected |reward|, to which rounding errors are proportional
    leak: FloatArray  # 1 less the sum of the row, without the rounding of that subtraction
    ends: BoolArray  # whether there is any chance of ending

    @property
    def states(self) -> int:
        return self.moves.states

    @property
    def width(self) -> int:
        return int(self.reward.shape[1])

    @property
    def deterministic(self) -> bool:
        return len(self.moves.values) == self.moves.height

    @cached_property
    def links(self) -> Matrix:
        """`moves`, with a row for each state."""
        return self.moves.merged(self.width)

    @property
    def origins(self) -> IntArray:
        """The state that each entry of `moves` leaves."""
        return self.links.rows

    def ahead(self, v: FloatArray) -> FloatArray:
        return (self.moves @ v).reshape(self.reward.shape)

    def q(self, v: FloatArray) -> FloatArray:
        q = self.ahead(v)
        q += self.reward
        return q

    def per_pair(self, entries: FloatArray) -> FloatArray:
        return self.moves.row_sums(entries).reshape(self.reward.shape)

    def drift(self, v: FloatArray) -> FloatArray:
        """moves @ v − v(s), added up from differences so that a slow process keeps its digits."""
        rises = self.moves.values * (v[self.moves.columns] - v[self.origins])
        return self.per_pair(rises) - self.leak * v[:, None]

    def paying(self, reward: FloatArray) -> "Process":
        """The same moves with other rewards."""
        return replace(self, reward=reward, gross=abs(reward))

    def counting_steps(self) -> "Process":
        return self.paying(np.ones_like(self.reward))

    def stopped_at(self, states: BoolArray) -> "Process":
        """The same, except that these states are terminal."""
        if not states.any():
            return self
        stop = states[:, None]
        return Process(
            self.moves.with_values(np.where(states[self.origins], 0.0, self.moves.values)),
            np.where(stop, 0.0, self.reward),
            np.where(stop, 0.0, self.gross),
            np.where(stop, 1.0, self.leak),
            self.ends | stop,
        )

    def _rows(self, pairs: IntArray, width: int) -> "Process":
        reward, gross, leak = (
            column.take(pairs).reshape(-1, width) for column in (self.reward, self.gross, self.leak)
        )
        ends = self.ends.take(pairs).reshape(-1, width)
        return Process(self.moves.take(pairs), reward, gross, leak, ends)

    def part(self, states: BoolArray) -> "Process":
        """These states alone, numbered afresh. A move to any other is no longer meaningful."""
        if states.all():
            return self
        kept = self._rows(np.flatnonzero(np.repeat(states, self.width)), self.width)
        columns = np.maximum(states.cumsum() - 1, 0)[kept.moves.columns]
        return replace(kept, moves=replace(kept.moves, columns=columns, states=len(kept.reward)))

    def chain_of(self, pairs: IntArray) -> "Process":
        """The chain with a row for each of these pairs."""
        return self._rows(pairs, 1)

    def chain(self, pi: FloatArray, states: IntArray | None = None) -> "Process":
        """The chain that a policy makes. `pi` has a row for each of `states`, or for all."""
        pi = pi.copy()
        pi[~any_action(pi > 0), 0] = 1  # a terminal state's only row ends for nothing
        rows, actions = np.nonzero(pi)
        parts = self.chain_of((rows if states is None else states[rows]) * self.width + actions)
        weights, firsts = pi[rows, actions], np.searchsorted(rows, np.arange(len(pi) + 1))
        values = parts.moves.values * np.repeat(weights, parts.moves.lengths)
        reward, gross, leak, ends = (
            np.add.reduceat(weights[:, None] * column, firsts[:-1])
            for column in (parts.reward, parts.gross, parts.leak, parts.ends.astype(float))
        )
        moves = Matrix(parts.moves.starts[firsts], parts.moves.columns, values, self.states)
        return Process(moves, reward, gross, leak, ends > 0)

    def used(self, pairs: BoolArray | None = None) -> BoolArray:
        """The entries of `moves` by which these pairs, or any, can go on."""
        possible = self.moves.values > 0
        return possible if pairs is None else possible & np.repeat(pairs, self.moves.lengths)

    def steps_to(self, goals: BoolArray, pairs: BoolArray | None = None) -> IntArray:
        """The fewest steps in which each state could reach a goal by these pairs, or -1."""
        return distances(self.links, self.used(pairs), goals, backward=True)

    def reached_from(self, states: BoolArray, pairs: BoolArray) -> BoolArray:
        return distances(self.links, self.used(pairs), states) >= 0

    def unpaid(self) -> BoolArray:
        """The states from which no reward can come."""
        return self.steps_to(any_action(self.gross > 0)) < 0

    def can_lead_into(self, states: BoolArray) -> BoolArray:
        return self.ahead(states.astype(float)) > 0

    def heading(self, goals: BoolArray, pairs: BoolArray) -> tuple[IntArray, IntArray]:
        """The action likeliest to bring each state nearer to a goal pair, and `steps_to` one."""
        steps = self.steps_to(any_action(goals), pairs)
        scores = np.where(pairs, self.progress(steps), -1)
        scores[goals] = 2 + self.leak[goals]
        return scores.argmax(axis=1), steps

    def progress(self, steps: IntArray) -> FloatArray:
        """Each pair's chance of leading to a state with fewer `steps`. -1 counts as the most."""
        far = steps.astype(np.uint32)
        nearer = far[self.moves.columns] < np.repeat(far, self.links.lengths)
        return self.per_pair(self.moves.values * nearer)

    def able_to_stay(self, pairs: BoolArray) -> BoolArray:
        """Those of these pairs that lead only to states where another of them can be taken."""
        kept = pairs & ~self.can_lead_into(~any_action(pairs))
        lost = np.flatnonzero(any_action(pairs) & ~any_action(kept)).tolist()
        if not lost or not kept.any():
            return kept
        # One state at a time, since a long walk would need as many passes as it has states.
        used = self.used(kept)
        targets = self.moves.columns[used]
        entering = self.moves.rows[used][np.argsort(targets, kind="stable")].data
        firsts = [0, *np.bincount(targets, minlength=self.states).cumsum().tolist()]
        left, flags, width = kept.sum(axis=1).tolist(), bytearray(kept.tobytes()), self.width
        for state in lost:
            for pair in entering[firsts[state] : firsts[state + 1]]:
                if flags[pair]:
                    flags[pair] = False
                    left[pair // width] -= 1
                    if not left[pair // width]:
                        lost.append(pair // width)
        return np.frombuffer(flags, dtype=bool).reshape(pairs.shape)


def process_of(world: World, gamma: float) -> Process:
    table, shape = world.table, world.action_ids.shape
    values = gamma * table.probability
    values[table.ends] = 0
    # Sweeps wait for memory, and these take half as much.
    starts: Any = world.first_outcome.astype(np.int32)
    columns: Any = table.next_state.astype(np.int32)
    moves = Matrix(starts, columns, values, shape[0])
    paid = table.probability * table.reward
    reward = moves.row_sums(paid).reshape(shape)
    one_sign = paid.min() >= 0 or paid.max() <= 0
    gross = abs(reward) if one_sign else moves.row_sums(np.abs(paid, out=paid)).reshape(shape)
    last = np.flatnonzero(table.ends)
    ending = np.bincount(table.pair[last], table.probability[last], moves.height).reshape(shape)
    leak = (1 - gamma) + gamma * ending
    return Process(moves, reward, gross, leak, leak > 0)
