"""What given steps ask of the other settings, and the source of experience that replays them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from tdsim.errors import InputError
from tdsim.exact.policies import fixed_policy
from tdsim.given.fitting import fitted
from tdsim.given.settings import OBSERVED
from tdsim.given.steps import Steps
from tdsim.kernel.experience import GOES_ON, TRUNCATED, Given
from tdsim.kernel.part import NONE, shared
from tdsim.methods.explanation import Task
from tdsim.methods.memory import State, require
from tdsim.methods.method import Method
from tdsim.methods.whole_returns import NEGLIGIBLE_DISCOUNT
from tdsim.model.world import World
from tdsim.settings.policies import PolicyKind, PolicySpec
from tdsim.settings.tables.stored import stored
from tdsim.settings.values import Settings


@lru_cache(maxsize=2)
def observed_policy(steps: Steps, world: World) -> PolicySpec:
    """Each action as often as the steps take it."""
    fit = fitted(steps, world)
    pairs = fit.states.astype(np.int64) * world.width + fit.actions
    counts = np.bincount(pairs, minlength=world.action_ids.size).reshape(-1, world.width)
    return PolicySpec(PolicyKind.TABLE, table=stored(OBSERVED, world, counts.astype(float)))


def _states_behavior(given: Mapping[str, Any], world: World) -> bool:
    own = world.defaults.get("behavior", OBSERVED)
    return "behavior" in given or "epsilon" in given or own != OBSERVED


def values_for_steps(
    method: type[Method], given: Mapping[str, Any], values: Mapping[str, Any], world: World
) -> dict[str, Any]:
    """The defaults that given steps replace."""
    steps = given["experience"]
    if given.get("actions"):
        raise InputError("The given steps have their own actions, so leave actions out.")
    fit = fitted(steps, world)
    if "max_steps" in given:
        limit = given["max_steps"]
        steps.refuse(
            fit.times + (fit.endings == GOES_ON) >= limit,
            lambda _: f"This episode goes on past max-steps, which is {limit:,}.",
        )
    replaced: dict[str, Any] = {"max_steps": max(values["max_steps"], fit.steps_needed)}
    # Nothing says that the steps came from the world's usual behaviour, or from the target.
    unknown = is_implied(world) or "target" in given
    if method.task is Task.PREDICTION and unknown and not _states_behavior(given, world):
        replaced["behavior"] = observed_policy(steps, world)
    return replaced


def is_implied(world: World) -> bool:
    return world.defaults.get("behavior") == OBSERVED


def check_steps(world: World, settings: Settings) -> bool:
    """Refuse steps that lack what this method reads. Gives whether every b is given."""
    steps: Steps = settings.experience
    fit, ratios, states = fitted(steps, world), settings.explanation.uses_ratios, world.states

    def action(step: int) -> str:
        return world.action_name(fit.states[step], fit.actions[step])

    if ratios or settings.method.task is Task.CONTROL:
        steps.refuse(
            fit.guessed,
            lambda step: (
                f"{settings.algo} needs the action, and several lead from "
                f"{states[fit.states[step]]} to {states[fit.next_states[step]]}."
            ),
        )
    if settings.method.variant(settings).draws_ahead:
        steps.refuse(
            (fit.endings[:-1] == GOES_ON) & (fit.next_actions[:-1] != fit.actions[1:]),
            lambda step: (
                f"{settings.algo} must take the next_action that it learns from, but the next "
                f"step, on {steps.place(step + 1)}, takes {action(step + 1)}."
            ),
        )
    if is_implied(world) and (weights := settings.target.weights):
        named = np.isin(world.action_names, [name for name, _ in weights])
        offered = (named[world.action_ids] & world.available).sum(axis=1)
        if (partly := (offered > 0) & (offered < len(weights))).any():
            raise InputError(
                f"The steps do not take all the target's actions in {states[partly.argmax()]}. "
                "Start again with this target, or name a world."
            )
    if not ratios:
        return True
    missing = np.isnan(fit.chances) & (world.action_counts > 1)[fit.states]
    if not _states_behavior(settings.given, world):
        steps.refuse(
            missing,
            lambda step: (
                f"b is missing: the importance ratio needs the chance that the behaviour took "
                f"{action(step)} in {states[fit.states[step]]}. Give a column b, or name the "
                "behaviour, as in behavior random."
            ),
        )
    elif not settings.behavior.follows_q:
        chances = fixed_policy(world, settings.behavior, settings.gamma)
        steps.refuse(
            missing & (chances == 0)[fit.states, fit.actions],
            lambda step: (
                f"The behaviour {settings.behavior} never takes {action(step)} in "
                f"{states[fit.states[step]]}, so it cannot have made this step."
            ),
        )
    return not missing.any()


def make_given(world: World, settings: Settings) -> Given:
    fit = fitted(settings.experience, world)
    given = fit.experience()
    if settings.method.keeps_episode and settings.gamma < 1:
        # Monte Carlo learns from the start of a long cut-off episode, and its A′ is only for show.
        long = settings.gamma ** (fit.times + 1.0) < NEGLIGIBLE_DISCOUNT
        unseen = long & (fit.endings == TRUNCATED) & (fit.next_actions == NONE)
        given.next_actions = shared(np.where(unseen, np.int32(0), fit.next_actions))
    return given


def check_position(state: State, world: World, settings: Settings) -> None:
    """For a state from a file: the agent must stand where the steps have brought it."""
    fit, position = fitted(settings.experience, world), int(state["position"])
    require(0 <= position <= len(fit.states), "the place in the given steps")
    last = position - 1
    if position and fit.endings[last] == GOES_ON:
        place = fit.next_states[last], fit.times[last] + 1
    elif position and state.get("batch_passing"):  # its episode is not finished yet
        place = fit.states[last], fit.times[last]
    else:
        place = fit.states[position % len(fit.states)], 0
    require((state["states"][-1], state["t"]) == place, "the place in the given steps")
