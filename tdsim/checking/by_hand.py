"""The wrong numbers that the common mistakes give for an update that is worked on paper."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tdsim.checking.mistakes import MISTAKES, slips
from tdsim.checking.replay import Replay
from tdsim.checking.student import Transition, Write
from tdsim.kernel.agent import ValueTooLargeError
from tdsim.kernel.experience import GOES_ON, TERMINATED, TRUNCATED
from tdsim.kernel.part import NONE
from tdsim.methods.memory import State
from tdsim.model.world import World
from tdsim.records import Step, Update
from tdsim.settings.values import Settings


class WrongNumber(NamedTuple):
    value: float
    label: str  # it follows "you" or a head count, as in "21 used max Q"
    name: str = ""  # in the catalogue; a slip in the last line has none


def transition_of(step: Step, world: World) -> Transition:
    assert step.action is not None and step.next_state is not None
    ending = TERMINATED if step.terminated else TRUNCATED if step.truncated else GOES_ON
    ahead = world.action_index(step.next_state, step.next_action) if step.next_action else NONE
    told = Transition(
        world.numbers[step.state], world.action_index(step.state, step.action), step.reward or 0.0,
        world.numbers[step.next_state], ending, ahead,
    )  # fmt: skip
    return told._replace(b=step.b or told.b, next_b=step.next_b or told.next_b)


def mistaken(start: Replay, steps: Sequence[Transition]) -> Iterator[tuple[Replay, list[Write]]]:
    """The outcome of these steps under each mistake, and what the last one wrote.

    Where a mistake needs a last A′ that the steps do not show, there is one for each action.
    """
    for mistake in MISTAKES:
        for way in mistake.ways_by_hand(start.settings):
            replay = start.mistaken(mistake, way)
            with contextlib.suppress(ValueTooLargeError):
                for told in steps[:-1]:
                    replay.step(told, lambda _: None)
                actions = replay.student.next_actions(steps[-1])
                for action in actions or [steps[-1].next_action]:
                    last, writes = replay.copy() if actions else replay, list[Write]()
                    last.step(steps[-1]._replace(next_action=action), writes.append)
                    yield last, writes


def _value(replay: Replay, writes: list[Write], update: Update) -> float:
    """An update that the mistake leaves out leaves the entry as it was."""
    place = update.state, update.action, update.table
    own = (w.new for w in writes if w.time == update.time and replay.names(w.entry) == place)
    return next(own, update.old)


def differs(value: float, right: float) -> bool:
    return abs(value - right) > 1e-9 * max(abs(right), abs(value))


def wrong_numbers(
    world: World, settings: Settings, before: State, step: Step, update: Update
) -> list[WrongNumber]:
    """For one of a step's updates. `before` is what `capture` gave just before that step.

    Where several mistakes give one number, the earlier is the likelier.
    """
    found: list[WrongNumber] = []
    if step.action is not None and not update.planned:
        start, told = Replay(world, settings, before), transition_of(step, world)
        for replay, writes in mistaken(start, [told]):
            value = _value(replay, writes, update)
            found.append(WrongNumber(value, replay.student.label, replay.student.name))
    found += (WrongNumber(value, label) for label, value in slips(update))
    return list(dict.fromkeys(each for each in found if differs(each.value, update.new)))
