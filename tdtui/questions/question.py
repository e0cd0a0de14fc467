"""Predicting an update: looking ahead to the next one, and judging a guess at its result."""

from dataclasses import dataclass

from tdsim.errors import InputError
from tdsim.records import Step, Update
from tdsim.runtime.settings import Settings
from tdsim.runtime.tables import Tables
from tdtui.simulator.session import Session

ASKABLE = (
    "policy-evaluation", "value-iteration", "td", "mc", "mc-control", "sarsa", "expected-sarsa",
    "q-learning", "tree-backup", "q-sigma",
)  # fmt: skip
FURTHEST = 50  # steps; a longer return is not one to add up by hand


@dataclass(frozen=True)
class Question:
    """About the first update of `step`, which reads only what `tables` holds."""

    settings: Settings
    tables: Tables
    step: Step
    steps_ahead: int

    @property
    def update(self) -> Update:
        return self.step.updates[0]

    def is_right(self, typed: str) -> bool:
        """A guess may be rounded, as may the numbers on show, but not so as to hide the change."""
        update, decimals = self.update, len(typed.partition(".")[2])
        miss, change = abs(float(typed) - update.new), abs(update.new - update.old)
        own_rounding = min(0.5 * 10.0**-decimals, 0.1 * change)
        our_rounding = min(0.01 * change, 1e-3 * max(abs(update.old), abs(update.target)))
        return miss <= max(own_rounding, our_rounding, 2e-4 * abs(update.new)) + 1e-12


def check_askable(settings: Settings) -> None:
    if settings.algo not in ASKABLE:
        raise InputError(f"There are no questions for {settings.algo}, only {', '.join(ASKABLE)}.")


def next_question(session: Session, learner: int = 0) -> Question:
    """Looks ahead, and leaves the run where it was."""
    timeline = session.timelines[learner]
    simulation, now = timeline.simulation, timeline.steps
    check_askable(simulation.settings)
    try:
        for ahead in range(1, FURTHEST + 1):
            settings, tables = simulation.settings, simulation.tables
            timeline.step()
            if timeline.last and timeline.last.updates:
                return Question(settings, tables, timeline.last, ahead)
    finally:
        for _ in timeline.go_to(now):
            pass
    raise InputError(f"There is no update to predict in the next {FURTHEST} steps.")
