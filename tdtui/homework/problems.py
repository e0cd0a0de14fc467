"""Chooses each student's problem: easy to work by hand, and telling of the common mistakes."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np

from tdsim.checking.by_hand import WrongNumber, mistaken
from tdsim.checking.mistakes import slips
from tdsim.checking.replay import Replay, refuse_unfollowable
from tdsim.checking.student import Transition, Write
from tdsim.errors import InputError
from tdsim.kernel.agent import ValueTooLargeError
from tdsim.kernel.experience import TERMINATED
from tdsim.methods.catalogue import METHODS
from tdsim.methods.explanation import Family, Task
from tdsim.model.world import World
from tdsim.records import Step
from tdsim.runtime.settings import resolve
from tdtui.homework.walks import Rows, Walks

DECIMALS = 3  # that students are asked for
TOLERANCE = 0.002  # which allows for rounding to them on the way
APART = 0.005  # a wrong number must be this far from the right one
WIDEST_ROW = 10
MOST_STEPS = 20
SAMPLE, GOOD_SHARE, MOST_TRIES = 150, 1 / 8, 2000


class Blank(NamedTuple):
    state: str
    action: str | None
    answer: float
    wrong: list[WrongNumber]


@dataclass(frozen=True)
class Problem:
    rows: dict[str, list[float]]  # the starting table, as far as the steps read it
    steps: list[Step]
    last_action: str | None  # A′ after the last step
    blanks: list[Blank]


class Merit(NamedTuple):
    """The more of each the better, and the earlier ones count first."""

    changes: int  # entries that change visibly
    mistakes: int  # that give another answer to some blank
    few_decimals: int
    narrow: bool  # its table fits a page
    everywhere: int  # mistakes that give another answer to every blank
    apart: bool  # no two mistakes give all the same answers

    def for_blanks(self, count: int) -> "Merit":
        """It is fair that every sheet has as many."""
        return self._replace(changes=-abs(self.changes - count))


class Draft(NamedTuple):
    merit: Merit
    start: Replay
    steps: list[Transition]
    rows: Rows
    answers: dict[int, float]  # by entry
    wrong: list[tuple[Replay, list[float]]]


def _decimals(value: float) -> int:
    return next((k for k in range(7) if abs(value - round(value, k)) < 1e-10), 7)


def _usual_method(world: World) -> str:
    """The world's own, unless that plans."""
    method = METHODS[resolve(world, {}).algo]
    if method.task is Task.DYNAMIC_PROGRAMMING or "planning" in method.settings:
        return "q-learning" if method.learns_greedy else "td"
    return method.name


class Problems:
    """The bar that a problem must reach is set by a sample, which depends on the seed alone."""

    def __init__(self, world: World, given: Mapping[str, Any], steps: int | None) -> None:
        given = {name: value for name, value in given.items() if value is not None}
        given.setdefault("algo", _usual_method(world))
        refuse_unfollowable(given)
        self.world, self.settings = world, resolve(world, given | {"max_steps": MOST_STEPS + 1})
        settings, self.replay = self.settings, Replay(world, self.settings)
        if settings.explanation.extra_updates or self.replay.two_tables:
            raise InputError(
                f"{settings.algo} makes choices of its own as it learns, so its updates cannot be "
                "worked out from the steps. Try q-learning."
            )
        values = np.asarray(self.replay.values).reshape(len(world.states), -1)
        values[world.terminal] = 0
        usual = 3 if settings.explanation.family is Family.TRACES else max(4, settings.n + 2)
        usual += settings.method.keeps_episode and settings.gamma == 1  # few short episodes end
        length = steps or min(usual, MOST_STEPS)
        self.walks = Walks(world, settings, length, values.copy() if "init" in given else None)
        bars = {}
        for unit in self.walks.units[: 1 if "init" in given else None]:
            self.walks.unit = unit
            bars[unit] = self._bar(length)
            if bars[unit][1].few_decimals == -DECIMALS:
                break
        # Larger numbers in the table are worth it only if the answers become short.
        self.walks.unit = max(bars, key=lambda unit: max(bars[unit][1].few_decimals, -DECIMALS - 2))
        self.blanks, self.bar = bars[self.walks.unit]

    def _bar(self, length: int) -> tuple[int, Merit]:
        """How many blanks every sheet should have, and the merit that it should reach."""
        sample = [each.merit for each in islice(self._drafts(""), SAMPLE) if each.merit.changes]
        if not sample:
            raise InputError(
                f"No value changes within {length} steps, so there is nothing to ask. Try more "
                "--steps, a smaller --n, a larger --alpha, or no --init."
            )
        blanks = sorted(each.changes for each in sample)[len(sample) * 2 // 3]
        merits = sorted((each.for_blanks(blanks) for each in sample), reverse=True)
        return blanks, merits[int(len(merits) * GOOD_SHARE)]

    def _drafts(self, name: str) -> Iterator[Draft]:
        digest = hashlib.sha256(f"{self.settings.seed} {name}".encode()).digest()
        random = Random(int.from_bytes(digest))
        for _ in range(MOST_TRIES):
            if (walk := self.walks.draw(random)) and (draft := self._draft(*walk)):
                yield draft

    def _draft(self, steps: list[Transition], rows: Rows) -> Draft | None:
        start, width = self.replay.copy(), self.replay.student.table.width
        for state, row in rows.items():
            np.asarray(start.values)[state * width :][: len(row)] = row
        right, writes = start.copy(), list[Write]()
        try:
            for step in steps:
                right.step(step, writes.append)
        except ValueTooLargeError:
            return None
        answers = {write.entry: right.values[write.entry] for write in writes}
        answers = {e: new for e, new in answers.items() if abs(new - start.values[e]) > APART}
        wrong = [(each, [each.values[e] for e in answers]) for each, _ in mistaken(start, steps)]
        differs = [
            [abs(a - b) > APART for a, b in zip(values, answers.values(), strict=True)]
            for _, values in wrong
        ]
        shown = [tuple(values) for (_, values), d in zip(wrong, differs, strict=True) if any(d)]
        merit = Merit(
            changes=len(answers),
            mistakes=len(shown),
            few_decimals=-max([DECIMALS, *(_decimals(write.new) for write in writes)]),
            narrow=max(map(len, rows.values())) <= WIDEST_ROW,
            everywhere=sum(map(all, differs)),
            apart=len(set(shown)) == len(shown),
        )
        return Draft(merit, start, steps, rows, answers, wrong)

    def of(self, name: str) -> Problem:
        best = None
        for draft in self._drafts(f"for {name}"):
            draft = draft._replace(merit=draft.merit.for_blanks(self.blanks))
            if draft.answers and (best is None or draft.merit > best.merit):
                best = draft
                if best.merit >= self.bar:
                    break
        if best is None:
            raise InputError("Too few steps change a value. Try more --steps, or no --init.")
        return self._worked(best)

    def notes(self, problems: Collection[Problem]) -> Iterator[str]:
        """Where the sheets fall short, because the world or the settings leave little choice."""
        different = {(str(p.rows), *map(str, p.steps), p.last_action) for p in problems}
        if repeats := len(problems) - len(different):
            yield (
                f"{repeats:,} of the sheets repeat another. More --steps, or a larger world, gives "
                "more different problems."
            )
        if self.bar.few_decimals < -DECIMALS - 1:
            yield (
                "The answers have to be rounded. For shorter arithmetic, try fewer --steps, or "
                "settings such as --alpha 0.5, --gamma 0.5, --lambda 0.5 or --epsilon 0.4."
            )
        if self.settings.alpha.at(1) == 1 and self.settings.correction != "weighted":
            yield "With α = 1 at first, an answer is often just its target. Try --alpha 0.5."
        if self.settings.gamma == 1:
            yield "With γ = 1, leaving γ out is no mistake. To ask about it too, try --gamma 0.5."

    def _worked(self, draft: Draft) -> Problem:
        replay, world, records = draft.start.copy(), self.world, list[Step]()
        for step in draft.steps:
            replay.recorded_step = len(records)
            replay.step(step, lambda _: None)
            assert replay.record
            records.append(replay.record)
        latest = {(u.state, u.action): u for record in records for u in record.updates}
        blanks = []
        for place, (entry, answer) in enumerate(draft.answers.items()):
            state, action, _ = replay.names(entry)
            wrong = [
                WrongNumber(values[place], each.student.label, each.student.name)
                for each, values in draft.wrong
            ]
            update, first = latest[state, action], draft.start.values[entry]
            which = " in its last update" * (update.old != first)
            wrong += (WrongNumber(value, label + which) for label, value in slips(update))
            wrong += [WrongNumber(first, "gave the starting value")] * bool(which)
            wrong = [each for each in wrong if abs(each.value - answer) > APART]
            blanks.append(Blank(state, action, answer, list(dict.fromkeys(wrong))))
        last = draft.steps[-1]
        goes_on = last.ending != TERMINATED and replay.student.learns_q
        ahead = world.action_name(last.next_state, last.next_action) if goes_on else None
        rows = {world.states[state]: row for state, row in sorted(draft.rows.items())}
        return Problem(rows, records, ahead, blanks)
