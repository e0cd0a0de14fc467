"""Numbers, names, schedules and policies, from what users type."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tdsim.errors import InputError, quoted, unknown


def plain(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def _to_float(value: object) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(str(value).replace("−", "-"))
    except ValueError:
        return math.nan


def number(name: str, value: object, low: float, high: float, *, above: bool = False) -> float:
    """A number from `low` to `high`; with `above`, not `low` itself."""
    parsed = _to_float(value)
    if not low <= parsed <= high or (above and parsed == low):
        span = f"above {low:g} and at most {high:g}" if above else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a number {span}, not {quoted(value)}.")
    return parsed + 0.0  # -0 is 0


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Also takes 1e6 and 1_000_000."""
    text, approximate = str(value).strip(), _to_float(value)
    parsed = int(text) if re.fullmatch(r"[0-9]{1,30}", text) else approximate
    if not low <= parsed <= high or parsed != int(parsed):
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {quoted(value)}."
        )
    return int(parsed)


def choice(kind: str, value: object, known: Iterable[str]) -> str:
    """One of the known names, in any letter case."""
    known, text = list(known), str(value).strip()
    if text in known:
        return text
    for name in known:
        if name.lower().replace("_", "-") == text.lower().replace("_", "-"):
            return name
    raise unknown(kind, value, known)


@dataclass(frozen=True)
class Rate:
    """A step size or an ε: a constant, or a function of a count n."""

    kind: Literal["constant", "power", "exponential", "logarithmic"]
    value: float = 0.0  # the constant, or the power of n

    def __str__(self) -> str:
        if self.kind == "power":
            return "1/n" if self.value == 1 else f"1/n^{plain(self.value)}"
        return {"exponential": "exp(-n)", "logarithmic": "1/log(n)"}.get(
            self.kind, plain(self.value)
        )

    @property
    def limit(self) -> float:
        return self.value if self.kind == "constant" else 0.0

    @property
    def robbins_monro(self) -> tuple[bool, bool]:
        """Whether Σ α is infinite, and whether Σ α² is finite (2.7)."""
        if self.kind == "power":
            return self.value <= 1, self.value > 0.5
        return self.kind != "exponential", self.kind == "exponential"


def rate(name: str, value: object, *, zero_allowed: bool) -> Rate:
    text = re.sub(r"\s", "", str(value)).lower().replace("−", "-").replace("**", "^")
    if match := re.fullmatch(r"1/n(?:\^(.*))?", text):
        power = 1.0 if match[1] is None else match[1]
        return Rate("power", number(f"The power of n in {name}", power, 0, 10, above=True))
    if text == "exp(-n)":
        return Rate("exponential")
    if text == "1/log(n)":
        return Rate("logarithmic")
    try:
        return Rate("constant", number(name, value, 0, 1, above=not zero_allowed))
    except InputError as error:
        raise InputError(f"{error} Schedules: 1/n, 1/n^0.7, exp(-n), 1/log(n).") from None


NEVER = Rate("constant", 0.0)


@dataclass(frozen=True)
class PolicySpec:
    kind: Literal["random", "eps", "softmax", "optimal", "weights"]
    epsilon: Rate = NEVER
    temperature: float = 1.0
    weights: tuple[tuple[str, float], ...] = ()

    def __str__(self) -> str:
        if self.kind == "weights":
            return ",".join(f"{action}={plain(weight)}" for action, weight in self.weights)
        if self.kind == "softmax":
            return f"softmax:{plain(self.temperature)}"
        if self.epsilon != NEVER:
            return f"{self.kind}:{self.epsilon}"
        return "greedy" if self.kind == "eps" else self.kind

    @property
    def follows_q(self) -> bool:
        """Whether it changes as the action values are learned."""
        return self.kind in ("eps", "softmax")


GREEDY, RANDOM, OPTIMAL = PolicySpec("eps"), PolicySpec("random"), PolicySpec("optimal")
POLICY_FORMS = ("random", "greedy", "eps:0.1", "softmax:0.5", "optimal", "optimal:0.1")


def policy(name: str, value: object, actions: tuple[str, ...]) -> PolicySpec:
    text = str(value).strip()
    if "=" in text:
        return _weights(name, text, actions)
    kind, colon, parameter = (part.strip() for part in text.lower().partition(":"))
    if not colon and (named := {"random": RANDOM, "greedy": GREEDY, "optimal": OPTIMAL}.get(kind)):
        return named
    if colon and kind == "eps":
        return PolicySpec("eps", rate(f"ε in {name}", parameter, zero_allowed=True))
    if colon and kind == "optimal":
        return PolicySpec("optimal", Rate("constant", number(f"ε in {name}", parameter, 0, 1)))
    if colon and kind == "softmax":
        temperature = number(f"The temperature in {name}", parameter, 1e-9, 1e9)
        return PolicySpec("softmax", temperature=temperature)
    example = ",".join(f"{a}={w}" for a, w in zip(actions, (0.3, 0.7), strict=False))
    raise unknown(f"{name} policy", value, (*POLICY_FORMS, example))


def _weights(name: str, text: str, actions: tuple[str, ...]) -> PolicySpec:
    weights: dict[str, float] = {}
    for item in filter(str.strip, text.split(",")):
        typed, _, weight = item.rpartition("=")
        action = choice("action", typed or item, actions)
        if action in weights:
            raise InputError(f"{name} gives {action} two weights.")
        weights[action] = number(f"The weight of {action} in {name}", weight, 0, 1e9)
    total = sum(weights.values())
    odds = all(weight == int(weight) for weight in weights.values())
    if total == 0 or not (odds or abs(total - 1) < 0.011):  # 0.33 three times is near enough
        raise InputError(
            f"The weights in {name} add up to {total:g}. Give probabilities that add up to 1, "
            "or whole numbers as odds."
        )
    return PolicySpec("weights", weights=tuple((a, weights[a]) for a in actions if weights.get(a)))
