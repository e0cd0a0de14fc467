"""Where a method reports its arithmetic as it goes."""

from tdsim.kernel.part import Part

# The kinds of term in a target. `tdsim.records.Term` explains them.
TERM_KINDS = ("reward", "V", "Q", "max Q", "mean Q", "leaf", "control", "return", "other Q")
REWARD, STATE_VALUE, ACTION_VALUE, MAX_VALUE, MEAN_VALUE, LEAF, CONTROL, RETURN, OTHER_VALUE = (
    range(len(TERM_KINDS))
)


class Notes(Part):
    """Ignores everything, and compiles to nothing. A `Recorder` listens instead."""

    def transition(self) -> None:
        """A transition has been observed, and nothing has been learned from it yet."""

    def begin(self, t: int, h: int) -> None:
        """The terms that follow make up G_t:h. A planned update has no times."""

    def term(self, kind: int, k: int, state: int, action: int, weight: float, value: float) -> None:
        """`weight * value` has been added to the target."""

    def ratio(self, k: int, pi: float, b: float, rho: float) -> None:
        """ρ_k has been used."""

    def branch(self, k: int, weight: float) -> None:
        """The rest of the return, after A_k, has been multiplied by this weight."""

    def update(
        self, row: int, action: int, old: float, target: float, rho: float, alpha: float, new: float
    ) -> None:
        """An entry has moved towards its target."""

    def trace_update(
        self, entry: int, old: float, target: float, z: float, alpha: float, new: float
    ) -> None:
        """An entry with trace z has moved by α δ z."""

    def traces_cut(self, count: int) -> None:
        """An exploratory action has wiped out this many traces."""

    def outcome(self, outcome: int, value: float) -> None:
        """An outcome, whose next state is worth `value`, has entered a Bellman sum."""

    def action_value(self, action: int, q: float) -> None:
        """The outcomes just noted add up to q."""

    def backup(self, state: int) -> None:
        """A state's backup is about to begin."""
