"""Where an agent reports its arithmetic as it goes."""

import math
from typing import TYPE_CHECKING, ClassVar

from tdsim.kernel.part import Part
from tdsim.records import TermKind

if TYPE_CHECKING:
    from tdsim.kernel.agent import Agent


class Notes(Part):
    """Ignores everything, and compiles to nothing. A `Recorder` listens instead."""

    explains: ClassVar[bool] = False  # whether work that only an explanation needs is wanted

    def is_full(self) -> bool:
        """Whether the run must pause until the notes have been read."""
        return False

    def transition(self, agent: "Agent") -> None:
        """A transition is complete, and nothing has been learned from it yet."""

    def incomplete_transition(self, agent: "Agent") -> None:
        """The method needs A_t+1, which was never seen, so nothing is learned from this one."""

    def reward(self, k: int, value: float) -> float:
        """R_k has been read. A recorder hands back a number that remembers where it came from."""
        return value

    def term(self, kind: TermKind, state: int, action: int, value: float) -> float:
        """The same, for an estimate or any other summand of a target."""
        return value

    def ratio(self, k: int, pi: float, b: float, rho: float) -> None:
        """ρ_k has been used."""

    def branch(self, k: int, weight: float) -> None:
        """The rest of the return, after A_k, has been multiplied by this weight."""

    def mixed_return(self, n: int, weight: float, value: float) -> None:
        """The coming target is a mixture, in which the n-step return has this weight."""

    def update(
        self, entry: int, time: int, old: float, target: float, rho: float, alpha: float, new: float
    ) -> None:
        """An entry has moved towards its target."""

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
        """An entry with trace z has moved."""

    def traces_cut(self, count: int) -> None:
        """An exploratory action has wiped out this many traces."""

    def backup(self, state: int) -> None:
        """Dynamic programming is about to back this state up."""

    def outcome(self, outcome: int, value: float) -> None:
        """An outcome, whose next state is worth `value`, has entered a Bellman sum."""

    def action_value(self, action: int, pi: float, q: float) -> None:
        """The outcomes just noted add up to q. Its weight π is NaN where the best is taken."""

    def improved(self, action: int, pi: float, changes: int) -> None:
        """The action's probability after policy improvement, and the sweep's changes so far."""

    def sweep(self, largest_change: float) -> None:
        """The backup is over."""
