"""Which states take part in the update on show, and where the agent is and has been."""

from dataclasses import dataclass, field

from tdsim.history.timeline import RECENT
from tdtui.simulator.frame import Learner, View
from tdtui.terminal.canvas import Ink
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import BARS, sup

TRAIL = 8


@dataclass
class Marks:
    """States are given by name."""

    agent: str | None = None
    cursor: str | None = None
    updated: str | None = None
    updated_action: str | None = None
    read: set[str] = field(default_factory=set)
    also_updated: set[str] = field(default_factory=set)
    planned: set[str] = field(default_factory=set)
    window: dict[str, int] = field(default_factory=dict)  # how many steps ago
    trail: dict[str, int] = field(default_factory=dict)
    path: dict[str, str] = field(default_factory=dict)  # the greedy route's action

    @property
    def focus(self) -> str | None:
        """What a world too large to show should keep in sight."""
        return self.cursor or self.agent or self.updated

    def paper(self, state: str, usual: Ink, palette: Palette) -> Ink:
        if state == self.updated:
            return palette.updated
        return palette.read if state in self.read else usual

    def badge(self, state: str, trace: float, paper: Ink, palette: Palette) -> tuple[str, Ink]:
        """One character for the state's part in recent events, and the ink of its row."""
        if state == self.agent:
            return "●", palette.agent
        if state in self.path:
            return " ", palette.path
        if trace > 0.005:
            bar = BARS[min(8, 1 + int(trace * 7.5))]
            return bar, palette.tint(paper, palette.updated, 0.15 + round(min(trace, 1) * 6) / 8)
        if state in self.planned or (state in self.also_updated and state not in self.window):
            return "↻" if state in self.planned else "◆", palette.tint(paper, palette.updated, 0.6)
        if (age := self.window.get(state, self.trail.get(state))) is not None:
            glyph = sup(age) if state in self.window and age < 10 else "•"
            return glyph, palette.tint(paper, palette.agent, max(0.12, 0.56 - 0.06 * age))
        return " ", paper


def marks_of(learner: Learner, view: View, *, inspected: bool = True) -> Marks:
    step, update, world = learner.last, learner.update(view.update), learner.world
    marks = Marks(cursor=view.cursor if inspected else None)
    if view.path:
        marks.path = {world.states[s]: world.action_name(s, a) for s, a in learner.route.moves}
    if not learner.planning:
        ended = step is not None and (step.terminated or step.truncated) and step.backup is None
        marks.agent = step.next_state if step and ended else learner.state
    if step is None:
        return marks
    if step.backup:
        marks.updated = step.state
        used = (each for each in step.backup.actions if each.pi != 0 or step.backup.improved_policy)
        outcomes = (outcome for action in used for outcome, _ in action.outcomes)
        marks.read = {outcome.next_state for outcome in outcomes if not outcome.terminated}
        return marks

    for age, footprint in enumerate(reversed(learner.recent[-min(TRAIL, RECENT) :]), 1):
        if footprint.episode == step.episode:
            marks.trail.setdefault(footprint.state, age)
    marks.window = {moment.state: step.t + 1 - moment.time for moment in step.window}
    if update:
        marks.updated, marks.updated_action = update.state, update.action
        values = (term for term in update.terms if term.kind not in ("reward", "return"))
        marks.read = {term.state for term in values if term.weight}
        if update.trace is None:
            marks.planned = {each.state for each in step.updates if each.planned}
            marks.also_updated = {each.state for each in step.updates}
    return marks
