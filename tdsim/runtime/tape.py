"""Notes that compile: each step and update as a row of numbers, for long traces.

A `Recorder` also gives the terms of every target, but it can only listen to the interpreter.
"""

import math
from typing import Self

import numpy as np

from tdsim.kernel.agent import REPLAYED, Agent
from tdsim.kernel.experience import Given, Sampled, SampledWithChange
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import NONE, Floats, Unchanging, floats
from tdsim.kernel.run import Learning, Run
from tdsim.model.world import World
from tdsim.records import Line
from tdsim.settings.values import Settings

ROWS = 1024  # of steps, or of updates, after which the run pauses
STEP_WIDTH, UPDATE_WIDTH = 13, 10


class Tape(Notes):
    """NaN stands for a number that there is not."""

    method: Unchanging[Learning]  # only its class is asked
    steps: Floats
    updates: Floats
    step_count: int = 0
    update_count: int = 0

    @classmethod
    def of(cls, run: Run, replays: int) -> Self:
        """One step may update every entry, all that wait in the window, and what it replays."""
        most = len(run.agent.table.values) + run.agent.window.n + replays + 1
        steps, updates = floats(ROWS * STEP_WIDTH), floats((ROWS + most) * UPDATE_WIDTH)
        return cls(method=run.method, steps=steps, updates=updates)

    def clear(self) -> None:
        self.step_count = self.update_count = 0

    def is_full(self) -> bool:
        return self.step_count >= ROWS or self.update_count >= ROWS

    def incomplete_transition(self, agent: Agent) -> None:
        self.add_step(agent, NONE, math.nan)

    def transition(self, agent: Agent) -> None:
        kind, drawn = self.method.bootstraps_from, agent.draws_ahead and not agent.terminated
        td_error = math.nan if kind is None else agent.td_error(kind)[0]
        self.add_step(agent, agent.A(agent.t + 1) if drawn else NONE, td_error)

    def add_step(self, agent: Agent, next_action: int, td_error: float) -> None:
        row, at, t, b = self.steps, self.step_count * STEP_WIDTH, agent.t, agent.window.b(agent.t)
        row[at], row[at + 1], row[at + 2] = agent.episodes + 1, t, agent.S(t)
        row[at + 3], row[at + 4], row[at + 5] = agent.A(t), agent.R(t + 1), agent.S(t + 1)
        row[at + 6], row[at + 7], row[at + 8] = next_action, agent.terminated, agent.truncated
        row[at + 9], row[at + 10] = b, b if agent.on_policy else agent.pi(t)
        row[at + 11], row[at + 12] = td_error, agent.window.explored(t)
        self.step_count += 1

    def update(
        self, entry: int, time: int, old: float, target: float, rho: float, alpha: float, new: float
    ) -> None:
        self.trace_update(entry, old, target, math.nan, alpha, new)
        at = (self.update_count - 1) * UPDATE_WIDTH
        self.updates[at + 4], self.updates[at + 9] = rho, time == REPLAYED

    def trace_update(
        self,
        entry: int,
        old: float,
        target: float,
        z: float,
        alpha: float,
        new: float,
        correction: float = math.nan,
    ) -> None:
        row, at = self.updates, self.update_count * UPDATE_WIDTH
        row[at], row[at + 1], row[at + 2], row[at + 3] = self.step_count - 1, entry, old, target
        row[at + 4], row[at + 5], row[at + 6] = 1.0, alpha, new
        row[at + 7], row[at + 8], row[at + 9] = z, correction, False
        self.update_count += 1


def fits_on_tape(run: Run, settings: Settings) -> bool:
    """Sweeps have no transitions, and a method from outside may make any number of updates."""
    plain_steps = type(run.experience) in (Sampled, SampledWithChange, Given)
    return plain_steps and not settings.batch and settings.method.is_built_in()


def read_tape(tape: Tape, run: Run, world: World) -> list[Line]:
    lines = _transitions(tape, world)
    table, names, action_name = run.agent.table, world.states, world.action_name
    size, learns_q = len(table.values), run.agent.learns_q
    several_tables = len(run.method.learned_table(run.agent).values) > size
    rows = np.reshape(tape.updates, (-1, UPDATE_WIDTH))[: tape.update_count].tolist()
    for step, entry, old, target, rho, alpha, new, z, correction, planned in rows:
        line, (state, action) = lines[int(step)], divmod(int(entry) % size, table.width)
        update = {
            "state": names[state], "action": action_name(state, action) if learns_q else None,
            "old": old, "target": target, "rho": rho, "alpha": alpha, "new": new,
        }  # fmt: skip
        if not math.isnan(z):
            update["trace"] = z
        if several_tables:
            update["table"] = int(entry) // size + 1
        if planned:
            update["planned"] = True
        if not math.isnan(correction):
            update["correction"] = correction
        if line["td_error"] is None:
            line["td_error"] = target - old
        line["updates"].append(update)
    return lines


def _transitions(tape: Tape, world: World) -> list[Line]:
    names, action_name = world.states, world.action_name
    rows = np.reshape(tape.steps, (-1, STEP_WIDTH))[: tape.step_count]
    whole = rows[:, [0, 1, 2, 3, 5, 6]].astype(np.int64).tolist()
    flags, numbers = (rows[:, [7, 8, 12]] > 0).tolist(), rows[:, [4, 9, 10, 11]].tolist()
    return [
        {
            "episode": episode, "t": t, "state": names[S], "action": action_name(S, A),
            "reward": R, "next_state": names[S_next],
            "next_action": None if A_next == NONE else action_name(S_next, A_next),
            "terminated": terminated, "truncated": truncated, "b": b, "pi": pi,
            "td_error": None if math.isnan(delta) else delta, "explored": explored, "updates": [],
        }
        for (episode, t, S, A, S_next, A_next), (terminated, truncated, explored), (R, b, pi, delta)
        in zip(whole, flags, numbers, strict=True)
    ]  # fmt: skip
