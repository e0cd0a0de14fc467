"""The wrong numbers that the common mistakes give for an update that is worked on paper."""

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


def mistaken_numbers(
    start: Replay, steps: Sequence[Transition], updates: Sequence[Update]
) -> Iterator[list[WrongNumber]]:
    """What each mistake, made all along, gives for these updates of one episode. It may be right.

    Where a mistake needs a last A′ that the steps do not show, there is a list for each action.
    """
    places = [(each.state, each.action, each.table) for each in updates]
    for mistake in MISTAKES:
        for way in mistake.ways_by_hand(start.settings):
            replay, writes = start.mistaken(mistake, way), list[tuple[int, Write]]()
            try:
                for told in steps[:-1]:
                    _step(replay, told, writes)
                for action in replay.student.next_actions(steps[-1]) or [steps[-1].next_action]:
                    last, all_writes = replay.copy(), list(writes)
                    _step(last, steps[-1]._replace(next_action=action), all_writes)
                    values = (
                        _value(last, all_writes, place, each)
                        for place, each in zip(places, updates, strict=True)
                    )
                    yield [WrongNumber(value, mistake.label, mistake.name) for value in values]
            except ValueTooLargeError:
                continue


def _step(replay: Replay, told: Transition, writes: list[tuple[int, Write]]) -> None:
    now = replay.student.t
    replay.step(told, lambda write: writes.append((now, write)))


def _value(replay: Replay, writes: list[tuple[int, Write]], place: object, update: Update) -> float:
    """An update that the mistake leaves out leaves the entry as it was."""
    value = update.old
    for now, write in writes:
        if now + 1 == update.horizon and write.time == update.time:
            if replay.names(write.entry) == place:
                return write.new
        elif write.time < (update.time or 0) and replay.names(write.entry) == place:
            value = write.new
    return value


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
        found += (numbers[0] for numbers in mistaken_numbers(start, [told], [update]))
    found += (WrongNumber(value, label) for label, value in slips(update))
    return list(dict.fromkeys(each for each in found if differs(each.value, update.new)))
