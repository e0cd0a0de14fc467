"""A Bellman sum where moves are uncertain: a column for each outcome, and its chances below."""

from tdsim.model.world import Outcome
from tdsim.records import ActionBackup, Backup
from tdtui.terminal.canvas import Line, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import brief

COLUMN = 8
Key = tuple[str, float, bool]


def _key(outcome: Outcome) -> Key:
    return outcome.next_state, outcome.reward, outcome.terminated


class Outcomes:
    def __init__(self, backup: Backup, gamma: float, palette: Palette) -> None:
        self.gamma, self.palette = gamma, palette
        self.values = {
            _key(outcome): 0.0 if outcome.terminated else value
            for action in backup.actions
            for outcome, value in action.outcomes
        }
        self.width = max(COLUMN, *(width_of(state) for state, _, _ in self.values))

    def _cell(self, text: str) -> str:
        return pad(text, self.width, "^")

    def heading(self, left: int) -> list[Line]:
        """The names of its rows end `left` columns in."""
        palette, names = self.palette, ("next state", "its V", "reward r", "r + γ V")
        lines = [[(pad(name, left, ">"), palette.dim)] for name in names]
        for (state, reward, ends), value in self.values.items():
            card, worth = palette.wall if ends else palette.read, reward + self.gamma * value
            texts = state, "end" if ends else brief(value, COLUMN - 1), brief(reward, COLUMN - 1)
            inks = card.strong(False), card, palette.reward, palette.title
            for line, text, ink in zip(
                lines, (*texts, brief(worth, COLUMN - 1)), inks, strict=True
            ):
                line += [(" ", palette.text), (self._cell(text), ink)]
        return list(lines)

    def chances(self, action: ActionBackup, used: bool) -> Line:
        chances = dict.fromkeys(self.values, 0.0)
        for outcome, _ in action.outcomes:
            chances[_key(outcome)] += outcome.probability
        ink = self.palette.title if used else self.palette.dim
        return [(" " + self._cell(f"p {brief(p, 6)}" * (p > 0)), ink) for p in chances.values()]
