"""The monitor's usual case, at the engine's own speed: the whole table is as it should be.

It runs the method with a plain agent, which reports nothing, and only compares the two tables.
Whatever else happens is left to a `Replay`.
"""

from collections.abc import Sequence
from math import inf

import numpy as np

from tdsim.checking.replay import Replay, Told
from tdsim.checking.student import Habits, Transition
from tdsim.kernel.agent import ValueTooLargeError

LARGEST = 1 << 16  # bytes of a table, since the latest are kept whole


class Quick:
    @staticmethod
    def serves(replay: Replay) -> bool:
        method = replay.settings.method
        is_usual = replay.student.habits == Habits() and not (replay.two_tables or replay.held)
        small = replay.values.nbytes <= LARGEST
        return is_usual and small and method.is_built_in() and not method.keeps_episode

    def __init__(self, replay: Replay, kind: np.dtype[np.generic], noise: float) -> None:
        self.run, self.kind, self.noise = replay.plain_run(), kind, noise
        assert isinstance(self.run.experience, Told)
        self.source, self.table = self.run.experience, self.run.agent.table
        self.values = np.asarray(self.table.values)

    def agrees(self, steps: Sequence[Transition], content: bytes) -> bool:
        """Whether these steps lead to a table with this content. It then holds that table."""
        try:
            for self.source.told in steps:
                self.run.step()
        except ValueTooLargeError:
            return False
        if self.values.tobytes() == content:
            return True
        # The program rounds in another order. Mostly that concerns only the newest entry.
        theirs, ours = np.frombuffer(content, self.kind), self.table.values
        if steps:
            entry = steps[-1][0] * self.table.width + steps[-1][1] * self.run.agent.learns_q
            if abs((got := theirs.item(entry)) - ours[entry]) <= self.noise * (1 + abs(got)) < inf:
                ours[entry] = got
                if self.values.astype(self.kind, copy=False).tobytes() == content:
                    return self.kind.kind == "f" or bool((theirs == self.values).all())
        for entry in (theirs != self.values).nonzero()[0].tolist():
            got, value = float(theirs.item(entry)), self.table.values[entry]
            if not (
                abs(got - value) <= self.noise * (1 + abs(value)) or (got != got and value != value)
            ):
                return False
            self.table.values[entry] = got
        return True

    def changes_nothing(self, episode: Sequence[Transition], content: bytes) -> bool:
        """If it does change something, it is as if the episode had not been played."""
        agent, counts = self.run.agent, self.table.counts.tobytes()
        steps, episodes = agent.steps, agent.episodes
        if self.agrees(episode, content):
            return True
        self.values[:] = np.frombuffer(content, self.kind)
        np.asarray(self.table.counts)[:] = np.frombuffer(counts, np.int64)
        agent.steps, agent.episodes = steps, episodes
        self.run.begin_episode()
        return False
