"""What a view or a pane is asked to draw: one learner, as the user wants to see it."""

from dataclasses import dataclass
from functools import cached_property

from tdsim.methods.explanation import Explanation, Task
from tdsim.records import Step, Update
from tdsim.settings.values import Settings
from tdtui.simulator.frame import Learner, View
from tdtui.terminal.palette import Palette


@dataclass(frozen=True, eq=False)
class Subject:
    learner: Learner
    view: View
    palette: Palette
    compared: tuple[Learner, ...] = ()  # in a comparison, both learners

    @property
    def everyone(self) -> tuple[Learner, ...]:
        return self.compared or (self.learner,)

    @property
    def step(self) -> Step | None:
        return self.learner.last

    @cached_property
    def update(self) -> Update | None:
        """The one on show."""
        return self.learner.update(self.view.update)

    @property
    def settings(self) -> Settings:
        """Those under which the step was taken."""
        return self.learner.last_settings

    @property
    def explanation(self) -> Explanation:
        return self.settings.explanation

    @property
    def letter(self) -> str:
        """Q or V, for what the step learned."""
        return "Q" if self.settings.method.task is Task.CONTROL else "V"
