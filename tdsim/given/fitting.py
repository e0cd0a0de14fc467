"""Holds given steps against a world: numbers them, finds the episodes, and refuses the impossible.

Compiled code indexes with the result, and checks no bounds.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from tdsim.given import steps as form
from tdsim.given.naming import actions_in, states_in
from tdsim.given.outcomes import Outcomes, listed
from tdsim.given.steps import Numbers, Steps
from tdsim.kernel.experience import GOES_ON, TERMINATED, TRUNCATED, Given
from tdsim.kernel.part import NONE, shared
from tdsim.model.world import BoolArray, FloatArray, World


@dataclass(frozen=True, eq=False)
class Fitted:
    """An item for each step, with the meanings of `kernel.experience.Given`."""

    states: Numbers
    actions: Numbers
    chances: FloatArray
    rewards: FloatArray
    next_states: Numbers
    endings: NDArray[np.uint8]
    next_actions: Numbers
    next_chances: FloatArray
    guessed: BoolArray  # the action is not given, and several fit

    @cached_property
    def times(self) -> Numbers:
        """Each step's t within its episode."""
        return _times(self.endings != GOES_ON)

    @cached_property
    def bounds(self) -> NDArray[np.intp]:
        """The first step of each episode, finished or not, and then the number of steps."""
        return np.append(np.flatnonzero(self.times == 0), len(self.times))

    @cached_property
    def episodes(self) -> int:
        """How many are finished."""
        return int(np.count_nonzero(self.endings))

    @cached_property
    def steps_needed(self) -> int:
        """The lowest step limit that would have cut nothing off."""
        return max(int(self.times.max()) + 1, int(self.times[-1]) + 1 + (not self.endings[-1]))

    def experience(self) -> Given:
        names = Given.fields.keys() - {"count", "position"}
        return Given(**{n: shared(getattr(self, n)) for n in names}, count=len(self.states))


def _times(over: BoolArray) -> Numbers:
    steps = np.arange(len(over), dtype=np.int32)
    return steps - np.maximum.accumulate(steps * np.append(True, over[:-1]))


@lru_cache(maxsize=2)  # settings are resolved many times for one run
def fitted(steps: Steps, world: World) -> Fitted:
    states, next_states = states_in(world, steps)
    steps.refuse(
        world.terminal[states],
        lambda step: f"{world.states[states[step]]} is terminal, so no step can start there.",
    )
    actions = actions_in(world, steps, states, steps.column("action"))
    ending, going_on, guessed = _look_up(world, steps, states, actions, next_states)
    endings = _endings(world, steps, states, next_states, ending != NONE, going_on != NONE)

    rows = np.where(endings == TERMINATED, ending, going_on)
    actions, next_states = np.empty_like(states), np.empty_like(states)
    for part, then in _periods(world, steps.size):
        actions[part] = (then.table.pair % world.width).astype(np.int32)[rows[part]]
        next_states[part] = then.table.next_state.astype(np.int32)[rows[part]]
    steps.refuse(
        (endings[:-1] == GOES_ON) & (next_states[:-1] != states[1:]),
        lambda step: (
            f"This step goes to {world.states[next_states[step]]}, but the next one, on "
            f"{steps.place(step + 1)}, starts in {world.states[states[step + 1]]}. If an episode "
            "ends here, say so with terminated, truncated or a new episode number."
        ),
    )

    codes = np.where(endings == TERMINATED, NONE, steps.column("next_action"))
    next_actions = actions_in(world, steps, next_states, codes)
    follows = endings[:-1] == GOES_ON
    np.copyto(next_actions[:-1], actions[1:], where=follows & (next_actions[:-1] == NONE))
    chances = next_chances = np.ascontiguousarray(steps.column("b"))
    if steps.arrays.keys() & {"b", "next_b"}:
        next_chances = steps.column("next_b").copy()
        np.copyto(next_chances[:-1], chances[1:], where=follows)
    rewards = steps.column("reward")
    return Fitted(
        states, actions, chances, rewards, next_states, endings, next_actions, next_chances, guessed
    )


def _periods(world: World, size: int) -> list[tuple[slice, World]]:
    if not world.later:
        return [(slice(size), world)]
    return [(slice(world.later.step), world), (slice(world.later.step, size), world.later.world)]


def _look_up(
    world: World, steps: Steps, states: Numbers, actions: Numbers, next_states: Numbers
) -> tuple[Numbers, Numbers, BoolArray]:
    """For each step, an outcome that ends the episode and one that does not, or NONE.

    A step that names no action takes the one that makes it likeliest.
    """
    rewards = steps.column("reward")
    ending, going_on = (np.full(steps.size, NONE, np.int32) for _ in range(2))
    fits = np.zeros(steps.size, np.int16)
    for part, then in _periods(world, steps.size):
        unnamed = np.flatnonzero(actions[part] == NONE).astype(np.int32) + (part.start or 0)
        chance = np.append(then.table.probability, 0).astype(np.float32)
        for ends, rows in ((True, ending), (False, going_on)):
            find = Outcomes(then, ending=ends).find
            if unnamed.size < len(rows[part]):
                rows[part] = find(states[part], actions[part], rewards[part], next_states[part])
                rows[unnamed] = NONE
            for action in range(world.width if unnamed.size else 0):
                tried = np.broadcast_to(np.int32(action), unnamed.size)
                found = find(states[unnamed], tried, rewards[unnamed], next_states[unnamed])
                fits[unnamed] += found != NONE
                rows[unnamed] = np.where(
                    chance[found] > chance[rows[unnamed]], found, rows[unnamed]
                )
    going_on[next_states == NONE] = NONE

    def impossible(step: int) -> str:
        state, action, there = states[step], actions[step], next_states[step]
        what = "end" if there == NONE else f"go to {world.states[there]}"
        what = f"{what} with reward {rewards[step]:g}"
        if action == NONE:
            return f"In {world.name}, no action from {world.states[state]} can {what}."
        return (
            f"In {world.name}, {world.action_name(state, action)} from {world.states[state]} "
            f"cannot {what}. It goes to {listed(world.after(step), state, action, there)}."
        )

    steps.refuse((ending == NONE) & (going_on == NONE), impossible)
    return ending, going_on, (fits > 1) & (world.action_counts > 1)[states]


def _endings(
    world: World,
    steps: Steps,
    states: Numbers,
    next_states: Numbers,
    can_end: BoolArray,
    can_go_on: BoolArray,
) -> NDArray[np.uint8]:
    """Where the steps do not say whether an episode terminated, the world does."""
    said, truncated, last = (steps.column(name) for name in ("ending", "truncated", "last"))
    breaks = last | np.append(next_states[:-1] != states[1:], True)
    claimed = (said == form.TERMINATED) | (said == form.DONE)
    ends = claimed | (said == form.UNSAID) & can_end & (~can_go_on | breaks & ~truncated)
    ends |= truncated & ~can_go_on  # at the very step of the time limit
    over = ends | truncated | last
    ends &= ~_timed_out(world, (said == form.DONE) & ~can_end, over)

    def reached(step: int) -> str:
        return f"In {world.name}, this step to {world.states[next_states[step]]}"

    steps.refuse(
        ends & ~can_end,
        lambda step: (
            f"{reached(step)} does not end the episode. If the episode was cut off here, say so "
            "in a column truncated."
        ),
    )
    steps.refuse(
        ~ends & ~can_go_on,
        lambda step: f"{reached(step)} ends the episode, but it is not marked as terminated.",
    )
    return np.where(ends, np.uint8(TERMINATED), over * np.uint8(TRUNCATED))


def _timed_out(world: World, doubtful: BoolArray, over: BoolArray) -> BoolArray:
    """`done` is a time limit if it is the world's own, or if several of the longest share it."""
    if not doubtful.any():
        return doubtful
    lengths = _times(over) + 1
    longest: BoolArray = doubtful & (lengths == lengths.max())
    return longest & bool(longest.sum() > 1 or lengths.max() == world.defaults.get("max_steps"))
