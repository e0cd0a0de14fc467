"""Holds the changes in a program's table against the updates that fell due meanwhile."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tdsim.checking.diagnosis import Mismatch, with_strays_paired
from tdsim.checking.replay import Replay
from tdsim.checking.student import Student, Transition, Write
from tdsim.kernel.experience import GOES_ON, TERMINATED

Changes = dict[int, float]
Tables = tuple[bytes, bytes]  # before and after
Look = tuple[list[Transition], Changes | Tables]  # with the steps since the look before


@dataclass
class Looks:
    """The latest looks at a table, read as those of a prompt program or of one a step late."""

    kind: np.dtype[Any]
    noise: float
    first: int = 0  # how many earlier ones have been forgotten
    looks: list[Look] = field(default_factory=list)
    late: bool = False
    next_actions: dict[int, int] = field(default_factory=dict)  # each unseen A′ that fits, by step

    def changes(self, seen: Changes | Tables) -> Changes:
        """The entries that changed, with their new values."""
        if isinstance(seen, dict):
            return seen
        before, after = (np.frombuffer(each, f"u{self.kind.itemsize}") for each in seen)
        entries = (before != after).nonzero()[0]  # as bits, so that NaN equals itself
        values = after.view(self.kind)[entries].astype(float)
        return dict(zip(entries.tolist(), values.tolist(), strict=True))

    def __len__(self) -> int:
        return self.first + len(self.looks)

    def judge(self, replay: Replay) -> list[Mismatch]:
        plain, seen = self.looks[replay.item - self.first]
        steps, changes = list(map(Transition._make, plain)), self.changes(seen)
        if self.late or replay.held:
            steps = replay.held + steps
            waits = self.late and steps and steps[-1].ending == GOES_ON
            replay.held = [steps.pop()] if waits else []
        writes: list[Write] = []
        ends, first_step, reward = [], replay.student.steps, 0.0
        replay.student.written_to = tuple(changes)
        for told in steps:
            if (readings := replay.readings(told)) is None:
                replay.step(told, writes.append)
            else:
                writes += self._best_writes(replay, readings, changes, writes, told is steps[-1])
            ends.append(len(writes))
            reward = told.reward
        values, olds = replay.values, {}
        for entry, _, old, _ in reversed(writes):
            olds[entry] = old
        wrong = []
        for entry, got in (olds | changes).items():
            value = values[entry]
            if got != value:
                if not self._agree(got, value, abs(olds.get(entry, 0.0)) + abs(reward)):
                    wrong.append((entry, value, got))
                values[entry] = got
        if wrong and steps and steps[-1].ending == TERMINATED:  # it may set that state's row to 0
            row = steps[-1].next_state
            wrong = [w for w in wrong if w[2] or w[0] in olds or replay.state_of(w[0]) != row]
        return self._mismatches(wrong, writes, ends, first_step, changes) if wrong else []

    def _agree(self, got: float, value: float, size: float) -> bool:
        return abs(got - value) <= self.noise * (1 + abs(value) + size)

    def _best_writes(
        self,
        replay: Replay,
        readings: list[Transition],
        changes: Changes,
        earlier: list[Write],
        is_last: bool,
    ) -> list[Write]:
        made: dict[Transition, list[Write]] = {}

        def attempt(twin: Replay, told: Transition) -> list[int]:
            writes = made[told] = []
            twin.step(told, writes.append)
            # A later step may still change an entry that this one leaves as it is.
            olds = {w.entry: w.old for w in reversed(writes) if w.new != w.old}
            olds |= {w.entry: w.old for w in reversed(earlier) if is_last or w.entry in olds}
            ends = (
                olds | changes if is_last else {e: changes.get(e, old) for e, old in olds.items()}
            )
            size = abs(told.reward)
            return [e for e, got in ends.items() if not self._agree(got, twin.values[e], size)]

        step = replay.student.steps
        chosen, _ = replay.step_as_best(readings, attempt)
        if type(replay.student) is Student and chosen.ending != GOES_ON:
            self.next_actions[step] = chosen.next_action
        return made[chosen]

    def _mismatches(
        self,
        wrong: list[tuple[int, float, float]],
        writes: list[Write],
        ends: list[int],
        first_step: int,
        changes: Changes,
    ) -> list[Mismatch]:
        """In the order in which they fell due."""
        places = {write.entry: place for place, write in enumerate(writes)}
        found = []
        for entry, value, got in sorted(wrong, key=lambda each: places.get(each[0], len(writes))):
            if entry in places:
                step = bisect_right(ends, places[entry])
                update = places[entry] - (ends[step - 1] if step else 0)
                found.append(Mismatch(entry, value, got, first_step + step, update))
            else:
                found.append(Mismatch(entry, value, got, first_step + max(len(ends), 1) - 1))
        return with_strays_paired(found, [each for each in found if each.entry not in changes])
