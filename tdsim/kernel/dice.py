"""Random numbers that depend only on the seed, the step and what they are for.

With no stream to keep in step, a run can be copied or rewound freely, and two methods that follow
one fixed behaviour see the same trajectory however many numbers each draws for itself.
"""

import math

from tdsim.kernel.part import Part

# What a number is for. Dyna-Q uses PLANNING and upwards.
ACTION, OUTCOME, START, UNPLAYED_ACTION, NOISE_RADIUS, NOISE_ANGLE, COIN, TIE, PLANNING = range(9)


def uint64(number: int) -> int:
    """Wrap around as a 64-bit register does."""
    return number & 0xFFFF_FFFF_FFFF_FFFF


class Dice(Part):
    key: int = 0
    next_roll: int = 0  # for the next action
    roll_after: int = 0

    def splitmix64(self, key: int, index: int) -> int:
        """Output `index` of the SplitMix64 generator (Steele, Lea and Flood, 2014)."""
        z = uint64(uint64(key) + uint64(index) * 0x9E3779B97F4A7C15)
        z = uint64((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9)
        z = uint64((z ^ (z >> 27)) * 0x94D049BB133111EB)
        return z ^ (z >> 31)

    def seed(self, seed: int, run_index: int) -> None:
        self.key = self.splitmix64(self.splitmix64(seed, 1), run_index + 1) >> 1
        self.prepare(0)

    def prepare(self, step: int) -> None:
        self.next_roll, self.roll_after = self.roll(step, ACTION), self.roll(step + 1, ACTION)

    def action_roll(self, step: int) -> int:
        """Made two steps early: the processor then learns sooner whether the agent explores."""
        roll = self.next_roll
        self.next_roll, self.roll_after = self.roll_after, self.roll(step + 2, ACTION)
        return roll

    def roll(self, step: int, purpose: int) -> int:
        """63 random bits. `fraction` reads the high ones and `below` the low ones."""
        return self.splitmix64(self.key, step + (purpose << 48)) >> 1

    def fraction(self, roll: int) -> float:
        """Uniform in [0, 1)."""
        return (roll >> 10) * 2.0**-53

    def below(self, roll: int, count: int) -> int:
        """Uniform in 0 … count − 1."""
        return ((roll & 0xFFFF_FFFF) * count) >> 32

    def normal(self, step: int) -> float:
        """Standard normal, by the Box–Muller transform."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.fraction(self.roll(step, NOISE_RADIUS))))
        return radius * math.cos(2.0 * math.pi * self.fraction(self.roll(step, NOISE_ANGLE)))
