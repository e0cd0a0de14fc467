"""Policies as users name them."""

import re
from dataclasses import dataclass
from enum import StrEnum
from numbers import Real

from tdsim.errors import InputError, unknown
from tdsim.kernel.schedules import Constant, Schedule
from tdsim.model.world import World
from tdsim.parsing import choice, number, plain
from tdsim.settings.data import Data, looks_like_a_path, not_from_here
from tdsim.settings.schedules import read_schedule
from tdsim.settings.tables.stored import fitted

NEVER = Constant(value=0.0)
ONE_ROW_MAP = re.compile(r"[↑→↓←^<>]|^[URDLSG#*. ]{2,}$")


class PolicyKind(StrEnum):
    RANDOM = "random"
    EPSILON_GREEDY = "eps"
    SOFTMAX = "softmax"
    OPTIMAL = "optimal"
    WEIGHTS = "weights"
    TABLE = "table"


@dataclass(frozen=True)
class PolicySpec:
    kind: PolicyKind
    epsilon: Schedule = NEVER
    temperature: float = 1.0
    weights: tuple[tuple[str, float], ...] = ()
    table: Data | None = None  # the probabilities in each state

    def __str__(self) -> str:
        if self.table is not None:
            return self.table.short
        if self.kind is PolicyKind.WEIGHTS:
            return ",".join(f"{action}={plain(weight)}" for action, weight in self.weights)
        if self.kind is PolicyKind.SOFTMAX:
            return f"softmax:{plain(self.temperature)}"
        if self.epsilon != NEVER:
            return f"{self.kind}:{self.epsilon}"
        return "greedy" if self.kind is PolicyKind.EPSILON_GREEDY else str(self.kind)

    @property
    def follows_q(self) -> bool:
        """Whether it changes as the action values are learned."""
        return self.kind in (PolicyKind.EPSILON_GREEDY, PolicyKind.SOFTMAX)


GREEDY = PolicySpec(PolicyKind.EPSILON_GREEDY)
RANDOM = PolicySpec(PolicyKind.RANDOM)
OPTIMAL = PolicySpec(PolicyKind.OPTIMAL)
POLICY_FORMS = ("random", "greedy", "eps:0.1", "softmax:0.5", "optimal", "optimal:0.1")


def names_policy_file(text: str) -> bool:
    is_a_form = re.match(r"(eps|softmax|optimal) *:|.*= *[\d./]+$", text, re.I)
    return looks_like_a_path(text) and not is_a_form


def read_policy(name: str, value: object, world: World) -> PolicySpec:
    if isinstance(value, PolicySpec):
        return value
    if isinstance(value, Data) or not isinstance(value, str | Real) or "\n" in str(value).strip():
        return _table(name, value, world)
    text, actions = str(value).strip(), world.action_names
    if names_policy_file(text):
        raise not_from_here(name, text)
    if "=" in text:
        return _weights(name, text, actions)
    kind, colon, parameter = (part.strip() for part in text.lower().partition(":"))
    if not colon and (named := {"random": RANDOM, "greedy": GREEDY, "optimal": OPTIMAL}.get(kind)):
        return named
    if colon and kind == PolicyKind.EPSILON_GREEDY:
        return PolicySpec(PolicyKind.EPSILON_GREEDY, read_schedule(f"ε in {name}", parameter))
    if colon and kind == PolicyKind.OPTIMAL:
        epsilon = number(f"ε in {name}", parameter, 0, 1)
        return PolicySpec(PolicyKind.OPTIMAL, Constant(value=epsilon))
    if colon and kind == PolicyKind.SOFTMAX:
        temperature = number(f"The temperature in {name}", parameter, 1e-9, 1e9)
        return PolicySpec(PolicyKind.SOFTMAX, temperature=temperature)
    if not colon and ONE_ROW_MAP.search(text):
        return _table(name, text, world)
    example = ",".join(f"{a}={w}" for a, w in zip(actions, (0.3, 0.7), strict=False))
    raise unknown(f"{name} policy", value, (*POLICY_FORMS, example, "FILE.txt"))


def _table(name: str, source: object, world: World) -> PolicySpec:
    from tdsim.settings.tables.policy import read_policy_table

    table = source if isinstance(source, Data) else read_policy_table(name, source, world)
    if (numbers := fitted(table, world)).ndim != 2 or (numbers < 0).any():
        raise InputError(f"{table.short} is not a policy.")
    return PolicySpec(PolicyKind.TABLE, table=table)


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
    return PolicySpec(
        PolicyKind.WEIGHTS, weights=tuple((a, weights[a]) for a in actions if weights.get(a))
    )
