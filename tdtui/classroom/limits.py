"""What a class may use of the host."""

from dataclasses import dataclass

WIDEST, TALLEST = 250, 80  # a larger window is drawn at this size
MB = 2**20
LARGEST_PARKED = 32 * MB  # of one copy


@dataclass(frozen=True)
class Limits:
    students: int = 300
    copies: int = 40
    copy_cpu: int = 50  # per cent of one core
    copy_memory: int = 256  # MB on top of what all copies share
    parked: int = 256  # MB for all parked copies together

    @property
    def pending(self) -> int:
        """Connections that have not joined yet. The whole class may arrive at once."""
        return max(64, 2 * self.students)

    @property
    def remembered(self) -> int:
        """Students who are known by their personal code, whether or not they are connected."""
        return max(1000, 4 * self.students)


class Allowance:
    """A token bucket: `rate` a second, of which up to `burst` can be saved."""

    def __init__(self, rate: float, burst: float, now: float) -> None:
        self._rate, self._burst = rate, burst
        self._left, self._then = burst, now

    def spend(self, amount: float, now: float) -> float:
        """Gives what is left. A debt is negative, and never larger than a burst."""
        saved = min(self._burst, self._left + (now - self._then) * self._rate)
        self._left, self._then = max(-self._burst, saved - amount), now
        return self._left
