"""Numbers as they are printed in a picture or a table."""

import math
from collections.abc import Callable

import numpy as np

from tdsim.model.world import FloatArray

Format = Callable[[float], str]


def short(value: float) -> str:
    """A reward or a setting."""
    if math.isnan(value):
        return "undefined"
    return format(value, ",.0f" if 1e3 <= abs(value) < 1e9 else ".4g").replace("-", "−")


def signed(reward: float) -> str:
    return "+" * (reward > 0) + short(reward)


def format_for(numbers: FloatArray) -> Format:
    """The same decimals for all, chosen so that most have three digits. Large ones have fewer."""
    sizes = abs(numbers[numbers != 0])
    typical = float(np.quantile(sizes, 0.75, method="lower")) if sizes.size else 1.0
    usual = min(3 if typical < 0.2 else 2, max(0, 2 - math.floor(math.log10(typical))))
    # Worked examples have values such as 0.125, which a student wants to see in full.
    short_enough = range(4 if sizes.max(initial=0) < 10 and len(numbers) <= 30 else 1)
    whole = (d for d in short_enough if np.allclose(numbers, numbers.round(d), rtol=1e-9, atol=0))
    usual = next(whole, usual)
    all_tiny = sizes.max(initial=0) < 0.02

    def text(value: float) -> str:
        if not math.isfinite(value):
            return "–"
        if value == 0:
            return "0"
        if abs(value) >= 1e6 or all_tiny:
            digits, power = f"{value:.1e}".split("e")
            return f"{digits}e{int(power)}".replace("-", "−")
        decimals = 0 if abs(value) >= 99.95 else min(usual, 1) if abs(value) >= 9.995 else usual
        return f"{value:z.{decimals}f}".replace("-", "−")

    return text
