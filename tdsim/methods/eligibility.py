"""Eligibility traces, which TD(λ), Sarsa(λ) and Q(λ) share (section 12.2)."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from tdsim.kernel.agent import Agent, sound
from tdsim.kernel.part import (
    Floats,
    Ints,
    Unchanging,
    floats,
    ints,
)
from tdsim.kernel.schedules import Constant
from tdsim.methods.explanation import Explanation, Family, Rule
from tdsim.methods.memory import Memory, Renumbering, State, among, distinct, require
from tdsim.methods.method import Method, Shown, by_state, entry_count
from tdsim.model.world import BoolArray, World
from tdsim.settings.common import LAMBDA
from tdsim.settings.setting import one_of
from tdsim.settings.values import Settings

FAINTEST_TRACE = 1e-12  # fainter ones are dropped, so a step costs only what is alive
TRACES = one_of(
    "traces",
    "accumulating (default), replacing, or dutch for the true online methods.",
    ("accumulating", "replacing", "dutch"),
)


class Trace(Memory):
    """z, which is 0 for all but the live entries."""

    values: Floats
    live: Ints
    live_count: int = 0

    def clear(self) -> None:
        for index in range(self.live_count):
            self.values[self.live[index]] = 0.0
        self.live_count = 0

    def decay(self, factor: float) -> None:
        kept = 0
        for index in range(self.live_count):
            entry = self.live[index]
            z = self.values[entry] * factor
            if z < FAINTEST_TRACE:
                self.values[entry] = 0.0
            else:
                self.values[entry] = z
                self.live[kept] = entry
                kept += 1
        self.live_count = kept

    def set(self, entry: int, z: float) -> None:
        if self.values[entry] == 0.0:
            self.live[self.live_count] = entry
            self.live_count += 1
        self.values[entry] = z

    def saved(self) -> State:
        live = np.array(self.live[: self.live_count], np.int64)
        return {"trace_entries": live, "traces": np.asarray(self.values)[live]}

    def load(self, state: State) -> None:
        self.clear()
        self.live_count = len(state["traces"])
        np.asarray(self.live)[: self.live_count] = state["trace_entries"]
        np.asarray(self.values)[state["trace_entries"]] = state["traces"]

    def check(self, state: State, world: World, learned: BoolArray) -> None:
        entries, counted = state["trace_entries"], learned.ravel() & (state["counts"].ravel() > 0)
        require(len(entries) == len(state["traces"]) and (state["traces"] > 0).all(), "the traces")
        require(among(entries, counted) and distinct(entries), "the traces")

    def carry(self, old: Self, change: Renumbering) -> None:
        state = old.saved()
        state["trace_entries"] = entries = change.new_entries[state["trace_entries"]]
        self.load({name: array[entries >= 0] for name, array in state.items()})


class MethodWithTrace(Method):
    uses = LAMBDA, TRACES

    lam: float
    replacing: Unchanging[bool]
    z: Trace

    def mark(self, agent: Agent, state: int, action: int) -> None:
        """z ← γλ z, and then z(S, A) ← z(S, A) + 1, or 1 if traces replace   (12.5)"""
        z, entry = self.z, agent.table.entry(state, action)
        if agent.t == 0:
            z.clear()
        z.decay(agent.gamma * self.lam)
        z.set(entry, 1.0 if self.replacing else z.values[entry] + 1.0)
        agent.table.count_update(entry)

    def update_all(self, agent: Agent, G: float, delta: float) -> None:
        """Every entry moves by α δ z (12.7). G is only for the record."""
        table, error = agent.table, float(delta)
        for index in range(self.z.live_count):
            entry = self.z.live[index]
            z, alpha = self.z.values[entry], agent.alpha.at(table.counts[entry])
            old, change = table.values[entry], alpha * error * z
            agent.notes.trace_update(entry, old, G, z, alpha, sound(old + change))
            table.add(entry, change)

    @classmethod
    def defaults(cls, usual: Mapping[str, Any]) -> Mapping[str, Any]:
        """Accumulating traces reach 1 / (1 − λ) = 10, and a world's usual α would overshoot."""
        return {"alpha": min(usual["alpha"], Constant(value=0.1), key=lambda alpha: alpha.limit)}

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        entries = entry_count(world, settings.method.task)
        trace = Trace(values=floats(entries), live=ints(entries))
        return {"replacing": settings.traces == "replacing", "z": trace}

    def shown(self, agent: Agent) -> Shown:
        return Shown(traces=by_state(agent, self.z.values))


def explain_traces(settings: Settings, target: str, equation: str, idea: str) -> Explanation:
    marking = "is set to 1" if settings.traces == "replacing" else "gains 1"
    return Explanation(
        target,
        equation,
        idea=idea,
        family=Family.TRACES,
        rule=Rule.TRACE,
        where=(f"z fades by γλ at each step, and {marking} where the agent is",),
        variant="replacing" if settings.traces == "replacing" else "",
        constants=(("λ", settings.lam),),
    )
