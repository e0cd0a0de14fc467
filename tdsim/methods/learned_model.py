"""A model that an agent learns: the last thing that happened after each state and action."""

from typing import Any, Self

import numpy as np

from tdsim.kernel.agent import Agent
from tdsim.kernel.dice import below
from tdsim.kernel.part import (
    NONE,
    Fixed,
    Floats,
    Ints,
    floats,
    ints,
)
from tdsim.methods.memory import Memory, Renumbering, State, among, distinct, require
from tdsim.model.world import BoolArray, World
from tdsim.records import TermKind
from tdsim.settings.setting import Setting, whole_between

PLANNING = Setting(
    "planning",
    "N",
    "Updates replayed from the learned model at each step, 0 to 1000. Default 5.",
    whole_between(0, 1000),
    5,
)


class LearnedModel(Memory):
    width: Fixed[int]
    rewards: Floats  # by entry, like the next two
    next_states: Ints
    ends: Ints
    known_states: Ints  # in the order of their first visit
    tried_actions: Ints  # for each state, in the order of their first try
    tried_counts: Ints
    known_count: int = 0

    @classmethod
    def of(cls, world: World, **others: Any) -> Self:
        pairs, states = world.action_ids.size, len(world.states)
        return cls(
            width=world.width,
            rewards=floats(pairs),
            next_states=ints(pairs),
            ends=ints(pairs),
            known_states=ints(states),
            tried_actions=ints(pairs),
            tried_counts=ints(states),
            **others,
        )

    def knows(self, state: int, action: int) -> bool:
        for index in range(self.tried_counts[state]):
            if self.tried_actions[state * self.width + index] == action:
                return True
        return False

    def remember(self, state: int, action: int, reward: float, next_state: int, ends: bool) -> None:
        """Model(S, A) ← R, S′"""
        entry = state * self.width + action
        self.rewards[entry], self.next_states[entry], self.ends[entry] = reward, next_state, ends
        if not self.knows(state, action):
            if self.tried_counts[state] == 0:
                self.known_states[self.known_count] = state
                self.known_count += 1
            self.tried_actions[state * self.width + self.tried_counts[state]] = action
            self.tried_counts[state] += 1

    def random_pair(self, roll: int) -> tuple[int, int]:
        """A state seen before, and an action tried there before."""
        state = self.known_states[below(roll, self.known_count)]
        index = below(roll >> 31, self.tried_counts[state])
        return state, self.tried_actions[state * self.width + index]

    def predict(self, agent: Agent, state: int, action: int) -> tuple[float, int, bool]:
        """R, S′ and whether the episode ends there."""
        entry = state * self.width + action
        next_state = self.next_states[entry]
        reward = agent.notes.term(TermKind.REWARD, next_state, NONE, self.rewards[entry])
        return reward, next_state, self.ends[entry] != 0

    def saved(self) -> State:
        """The known pairs, grouped by state, in the order of their first tries."""
        known = np.asarray(self.known_states)[: self.known_count]
        tried = np.asarray(self.tried_actions).reshape(-1, self.width)[known]
        used = np.arange(self.width) < np.asarray(self.tried_counts)[known, None]
        pairs = (known[:, None] * self.width + tried)[used]
        return {
            "model_pairs": pairs,
            "model_rewards": np.asarray(self.rewards)[pairs],
            "model_next": np.asarray(self.next_states)[pairs],
            "model_ends": np.asarray(self.ends)[pairs],
        }

    def load(self, state: State) -> None:
        pairs = state["model_pairs"]
        states, actions = np.divmod(pairs, self.width)
        firsts = np.flatnonzero(np.diff(states, prepend=-1))
        counts = np.bincount(states, minlength=len(self.tried_counts))
        ranks = np.arange(len(pairs)) - np.repeat(firsts, counts[states[firsts]])
        self.known_count = len(firsts)
        np.asarray(self.known_states)[: len(firsts)] = states[firsts]
        np.asarray(self.tried_counts)[:] = counts
        np.asarray(self.tried_actions)[states * self.width + ranks] = actions
        np.asarray(self.rewards)[pairs] = state["model_rewards"]
        np.asarray(self.next_states)[pairs] = state["model_next"]
        np.asarray(self.ends)[pairs] = state["model_ends"]

    def check(self, state: State, world: World, learned: BoolArray) -> None:
        pairs, following, ends = (state[f"model_{name}"] for name in ("pairs", "next", "ends"))
        require(
            len(pairs) == len(following) == len(ends) == len(state["model_rewards"]), "the model"
        )
        owners = pairs // world.width
        grouped = distinct(owners[np.diff(owners, prepend=-1) != 0])
        require(among(pairs, learned) and distinct(pairs) and grouped, "the model")
        require(among(following, np.ones_like(world.terminal)), "the model")
        require(among(following[ends == 0], ~world.terminal), "the model")

    def carry(self, old: "LearnedModel", change: Renumbering) -> None:
        """It goes on believing in the old world, except in states that no longer exist."""
        state = old.saved()
        state["model_pairs"] = change.new_entries[state["model_pairs"]]
        if not change.same_world:  # After an ending the next state is only a label.
            following, label = (
                change.new_states[state["model_next"]],
                change.world.terminal.argmax(),
            )
            state["model_next"] = np.where(state["model_ends"], label, following)
        kept = (state["model_pairs"] >= 0) & (state["model_next"] >= 0)
        self.load({name: array[kept] for name, array in state.items()})
