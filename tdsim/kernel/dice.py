"""Random numbers that depend only on the seed, the step and what they are for.

There is no stream to keep in step, so a run can be copied or rewound freely. Two methods that
follow one fixed behaviour see the same trajectory, however many numbers each draws for itself.
"""

import math

from tdsim.kernel.part import Part, high_bits

# What a number is for. A method that needs many in one step uses REPLAY, REPLAY + 1 and so on.
ACTION, OUTCOME, START, UNPLAYED_ACTION, NOISE_RADIUS, NOISE_ANGLE, COIN, TIE, REPLAY = range(9)


def splitmix64(key: int, index: int) -> int:
    """Output `index` of SplitMix64 (Steele, Lea and Flood, 2014), in the low 64 bits."""
    z = key + index * 0x9E3779B97F4A7C15
    z = (z ^ high_bits(z, 30)) * 0xBF58476D1CE4E5B9
    z = (z ^ high_bits(z, 27)) * 0x94D049BB133111EB
    return z ^ high_bits(z, 31)


def fraction(roll: int) -> float:
    """Uniform in [0, 1), from a roll's high bits."""
    return (roll >> 10) * 2.0**-53


def below(roll: int, count: int) -> int:
    """Uniform in 0 … count − 1, from a roll's low bits."""
    return ((roll & 0xFFFF_FFFF) * count) >> 32


class Dice(Part):
    key: int = 0
    next_roll: int = 0  # for the next action

    def seed(self, seed: int, run_index: int) -> None:
        self.key = high_bits(splitmix64(splitmix64(seed, 1), run_index + 1), 1)
        self.prepare(0)

    def roll(self, step: int, purpose: int) -> int:
        """63 random bits."""
        return high_bits(splitmix64(self.key, step + (purpose << 48)), 1)

    def prepare(self, step: int) -> None:
        self.next_roll = self.roll(step, ACTION)

    def action_roll(self, step: int) -> int:
        """Made a step early: the processor then learns sooner whether the agent explores."""
        roll, self.next_roll = self.next_roll, self.roll(step + 1, ACTION)
        return roll

    def normal(self, step: int) -> float:
        """Standard normal, by the Box–Muller transform."""
        radius = math.sqrt(-2.0 * math.log(1.0 - fraction(self.roll(step, NOISE_RADIUS))))
        return radius * math.cos(2.0 * math.pi * fraction(self.roll(step, NOISE_ANGLE)))
