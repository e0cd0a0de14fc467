"""Follows a program as it runs: its steps, and what becomes of its table between them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, product
from operator import itemgetter
from typing import Any

import numpy as np

from tdsim.checking.diagnosis import NOISE, Diagnosis, diagnose, first_fault
from tdsim.checking.finding import ALPHA_BY_EPISODE, Finding, paragraph, settings_line
from tdsim.checking.history import History
from tdsim.checking.looks import Looks
from tdsim.checking.quick import LARGEST, Quick
from tdsim.checking.replay import Replay, habits_for
from tdsim.checking.student import Transition
from tdsim.checking.tables import Flat
from tdsim.checking.ties import tie_remark
from tdsim.errors import WrongUpdate
from tdsim.kernel.experience import GOES_ON, TERMINATED
from tdsim.model.world import World
from tdsim.runtime.settings import resolve
from tdsim.runtime.state import capture

IDLE_EPISODES = 5  # that should have changed a table which has never changed
FIRST_ROOM = 128  # steps of an episode, for a method that keeps them; it grows as needed
MOST_LOOKS, KEPT_BYTES = 1000, 1 << 22  # the latest looks are kept, to go over them again
NEVER_CHANGED = (
    "The table has never changed. The monitor watches the object that it was given, so change "
    "that in place: Q += …, not Q = Q + …. If these episodes were not for learning, play them in "
    "env.env, which is not watched."
)


class Watcher:
    """The steps wait until the table changes, since a program may update late or not at all.

    `model` gives the environment as a world, if it has a transition table. That takes a moment.
    """

    def __init__(
        self,
        world: World,
        model: Callable[[], World | None],
        given: Mapping[str, Any],
        read: Callable[[], Flat],
    ) -> None:
        self.world, self.model, self.given, self.read = world, model, given, read
        self.kind, self.initial = read().dtype, read().tobytes()
        own = getattr(read, "__self__", None)  # an array gives its bytes more quickly by itself
        self.content: Callable[[], bytes] = self._content if own is None else own.tobytes
        self.most_looks = min(MOST_LOOKS, KEPT_BYTES // min(len(self.initial), LARGEST))
        self.stopped = False
        self.error: WrongUpdate | None = None
        self.skipped = 0  # episodes that were only played
        self._begin()

    def _content(self) -> bytes:
        return self.read().astype(self.kind, copy=False).tobytes()

    def _begin(self) -> None:
        self.replay, values = self._new_replay(FIRST_ROOM), np.frombuffer(self.initial, self.kind)
        np.asarray(self.replay.values)[:] = values
        self.start = self.replay.copy()
        self.checkpoints = [self.start]
        noise = 8 * np.finfo(self.kind).eps if self.kind.kind == "f" else 0
        self.looks = Looks(self.kind, max(NOISE, float(noise)))
        self.seen, self.waiting = self.initial, list[Transition]()
        self.idle_episodes = 0
        self.quick: Quick | None = None
        self.stored = 0  # the looks whose steps are in the history
        shape = self.world.action_ids.shape[: 1 + self.replay.student.learns_q]
        table = values.reshape(-1, *shape).mean(axis=0)
        self._history = History(self.world, False, self.given, table, self.looks.next_actions)

    def _new_replay(self, room: int, old: Replay | None = None) -> Replay:
        settings = resolve(self.world, {**self.given, "max_steps": room})
        if old is None:
            return Replay(self.world, settings)
        replay = Replay(self.world, settings, capture(old.run)).with_habits(old.student.habits)
        replay.item, replay.held = old.item, old.held
        return replay

    @property
    def has_changed(self) -> bool:
        return self.seen is not self.initial

    @property
    def steps(self) -> int:
        """How many have been checked."""
        return (self.quick or self.replay).run.agent.steps

    def look(self) -> None:
        content, steps = self.content(), self.waiting
        if content == self.seen:
            if self.kind.kind != "f" and steps and not self.has_changed:
                self._check(self.seen)  # a table of integers may never change at all
        elif self.quick and steps and steps[-1][4] <= TERMINATED:
            looks = self.looks.looks
            looks.append((steps, (self.seen, content)))
            self.seen, self.waiting = content, []
            if not self.quick.agrees(steps, content):
                self._doubt()
            elif len(looks) >= self.most_looks:
                self._checkpoint()
        else:
            self._check(content)

    def settle(self) -> None:
        """The updates of the last episode cannot wait any longer."""
        self.look()
        if not (steps := self.waiting):
            return
        earlier = self.looks.looks[-1][0] if self.looks.looks else ()
        is_whole = not earlier or earlier[-1][4] != GOES_ON
        if self.quick and is_whole and self.has_changed and steps[-1][4] == TERMINATED:
            self.waiting = []
            if self.quick.changes_nothing(steps, self.seen):
                self.looks.looks.append((steps, {}))
                if len(self.looks.looks) >= self.most_looks:
                    self._checkpoint()
            else:
                self.skipped += 1
        elif self.quick and not is_whole and steps[-1][4] == TERMINATED:
            self.waiting = []
            self.looks.looks.append((steps, {}))
            if not self.quick.agrees(steps, self.seen):
                self._doubt()
        elif is_whole and self._is_test_run(steps):
            self.waiting, self.skipped = [], self.skipped + 1
        else:
            self._check(self.seen)

    def _is_test_run(self, episode: list[Transition]) -> bool:
        """Whether an episode that changed nothing should have, and may be passed over."""
        replay = self._caught_up(len(episode))
        alone = replace(self.looks, first=replay.item, looks=[(episode, {})], next_actions={})
        if not first_fault(alone, replay.copy(), len(alone)):
            return False
        rows = ((replay.student.row(step[0]), step[1]) for step in episode)
        follows_argmax = replay.student.learns_q and all(r.index(max(r)) == a for r, a in rows)
        self.idle_episodes += not (self.has_changed or follows_argmax)
        return self.idle_episodes < IDLE_EPISODES or self.has_changed

    def _caught_up(self, more_steps: int = 0) -> Replay:
        """The replay as of the last look, with room for so many more steps."""
        if self.quick:
            self.replay.take_over(self.quick.run, len(self.looks))
            self.quick = None
        settings, needed = self.replay.settings, self.replay.student.t + more_steps + 2
        if settings.method.keeps_episode and needed > settings.max_steps:
            self.replay, self.start, *self.checkpoints = (
                self._new_replay(2 * needed, each)
                for each in (self.replay, self.start, *self.checkpoints)
            )
        return self.replay

    def _check(self, content: bytes) -> None:
        steps, looks, replay = self.waiting, self.looks, self._caught_up(len(self.waiting))
        tables = self.seen, content
        looks.looks.append((steps, tables if len(content) <= LARGEST else looks.changes(tables)))
        self.seen, self.waiting = content, []
        if first_fault(looks, replay, len(looks)):
            return self._doubt()
        if len(looks.looks) >= self.most_looks:
            self._checkpoint()
        if not looks.late and Quick.serves(replay):
            self.quick = Quick(replay, self.kind, looks.noise)

    def _checkpoint(self) -> None:
        if self.quick:
            self.replay.take_over(self.quick.run.copy(), len(self.looks))
        self._store_steps()
        self.checkpoints = [self.checkpoints[-1], self.replay.copy()]
        del self.looks.looks[: self.checkpoints[0].item - self.looks.first]
        self.looks.first = self.checkpoints[0].item

    def _store_steps(self) -> None:
        looks = self.looks.looks[self.stored - self.looks.first :]
        self._history.add(chain.from_iterable(map(itemgetter(0), looks)))
        self.stored = len(self.looks)

    def history(self, last: Transition | None = None) -> History:
        """With the steps whose updates are still to come."""
        self._store_steps()
        history = replace(self._history, numbers=self._history.numbers[:])
        if not self.stopped:
            history.add([*self.waiting, *([last] if last else [])])
        elif (steps := self.looks.looks[-1][0]) and steps[-1][4] == GOES_ON:
            history.next_actions = {**history.next_actions, len(history) - 1: steps[-1][5]}
        if model := self.model():
            history.world, history.has_model = model, True
        return history

    def remarks(self) -> list[str]:
        self._store_steps()
        alpha = ALPHA_BY_EPISODE * self.replay.student.habits.alpha_by_episode
        return list(filter(None, [alpha, tie_remark(self.start, self._history.transitions())]))

    # When the table is not as expected

    def _readings(self) -> Iterator[tuple[Looks, Replay]]:
        """The ways to read the program, from the last but one checkpoint. The present is first."""
        others = product((False, True), habits_for(self.start.settings))
        for late, habits in dict.fromkeys([(self.looks.late, self.replay.student.habits), *others]):
            yield replace(self.looks, late=late), self.checkpoints[0].with_habits(habits)

    def _doubt(self) -> None:
        self.quick, steps = None, self.looks.looks[-1][0]
        if (
            self.has_changed
            and self.seen == self.initial
            and not (steps and steps[-1][4] == GOES_ON)
        ):
            return self._begin()  # the program has begun another run
        faults = []
        for looks, start in self._readings():
            replay = start.copy()
            if (fault := first_fault(looks, replay, len(looks))) is None:
                self.looks, self.replay, self.checkpoints = looks, replay, [start]
                return
            faults.append((looks, start, fault))
        self.stopped = True
        if faults[0][2].mismatches:  # or else the right values diverge, and there is no more to say
            diagnoses = (diagnose(*each) for each in faults if each[2].mismatches)
            raise self._accusation(max(diagnoses, key=lambda each: each.rank))

    def _accusation(self, diagnosis: Diagnosis) -> WrongUpdate:
        self._history.opens_at = diagnosis.fault.mismatches[0].step + 1
        history = self.history()
        diagnosis.before.world = history.world  # for its names
        diagnosis.settle_ties(has_integers=self.kind.kind != "f")
        found = Finding.of(diagnosis, guessed_action=True)
        causes = list(found.causes())
        if self.idle_episodes == IDLE_EPISODES and not self.has_changed:
            causes = [*causes[: len(found.mistakes)], NEVER_CHANGED]
        parts = [
            f"The first wrong update is at step {found.number:,}.",
            paragraph(f"Checked as {settings_line(self.start.settings)}."),
            found.arithmetic("Your table"),
            *map(paragraph, [*causes, *self.remarks()]),
        ]
        assert found.got is not None
        error = self.error = WrongUpdate("\n\n".join(parts))
        error.mistake, error.step, error.save = found.mistake, found.number, history.save
        error.expected, error.got = found.expected, found.got
        return error
