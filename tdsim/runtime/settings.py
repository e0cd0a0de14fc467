"""A complete, checked set of settings, from the few that a user gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError, unknown
from tdsim.exact.policies import check_coverage
from tdsim.kernel.schedules import Constant, Schedule
from tdsim.methods.catalogue import METHODS, SETTINGS, MethodInfo
from tdsim.methods.explanation import Explanation, Task
from tdsim.model.world import World
from tdsim.settings.policies import GREEDY, RANDOM, PolicyKind, PolicySpec
from tdsim.settings.setting import Setting

ALIASES = {"lambda": "lam", "behaviour": "behavior"}
MAX_MONTE_CARLO_STEPS = 10**7


@dataclass(frozen=True)
class Settings:
    """`tdsim.settings.common` says what each one means."""

    algo: str
    n: int
    alpha: Schedule
    gamma: float
    lam: float
    traces: str
    sigma: float
    planning: int
    visits: str
    sweeps: int
    init: float
    behavior: PolicySpec
    target: PolicySpec
    correction: str
    actions: tuple[str, ...]
    max_steps: int
    seed: int
    given: Mapping[str, str] = field(compare=False, repr=False)  # what the user chose, as text

    @property
    def method(self) -> MethodInfo:
        return METHODS[self.algo]

    @property
    def on_policy(self) -> bool:
        return self.behavior == self.target

    @property
    def title(self) -> str:
        """The method as a lecturer would name it: 3-step Sarsa."""
        return self.explanation.title

    @cached_property
    def explanation(self) -> Explanation:
        return self.method.explain(self)

    def needs_restart_after(self, earlier: "Settings") -> list[Setting]:
        """The settings that differ from these earlier ones, and cannot change during a run."""
        shared = self.method.settings & earlier.method.settings
        fixed = (s for name, s in SETTINGS.items() if s.fixed_for_a_run and name in shared)
        return [s for s in fixed if getattr(self, s.name) != getattr(earlier, s.name)]

    def spelled_out(self) -> dict[str, str]:
        """Choices that give these settings whatever the defaults are."""
        used = self.method.settings - {"epsilon"}
        return {name: _as_text(getattr(self, name)) for name in SETTINGS if name in used}

    def command_line(self) -> list[str]:
        """The options that give these settings."""
        pairs = (
            (SETTINGS[name].label, self.given[name]) for name in SETTINGS if name in self.given
        )
        return [word for label, text in pairs for word in (f"--{label}", text)]

    def measures_error(self, asked: bool | None) -> bool:
        """Whether to take the RMS error after each episode."""
        return self.method.task is not Task.CONTROL if asked is None else asked

    def as_dict(self) -> dict[str, Any]:
        """The settings that the method uses, as JSON values under their command-line names."""
        used = (self.method.settings | {"target"}) - {"epsilon"}
        values = {name: getattr(self, name) for name in SETTINGS if name in used}
        if self.behavior.kind == "eps" and "epsilon" in self.method.settings:
            values["epsilon"] = self.behavior.epsilon
        return {SETTINGS[name].label: _as_json(value) for name, value in values.items()}


def _as_json(value: object) -> object:
    if isinstance(value, Constant):
        return value.value
    return str(value) if isinstance(value, Schedule | PolicySpec) else value


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value)
    return parsing.plain(value) if isinstance(value, float) else str(value)


def canonical_name(name: str) -> str:
    key = name.strip().lstrip("-").lower().replace("-", "_")
    key = ALIASES.get(key, key)
    if key not in SETTINGS:
        raise unknown("setting", name, (option.label for option in SETTINGS.values()))
    return key


def _parse(name: str, value: Any, world: World) -> Any:
    return SETTINGS[name].read(SETTINGS[name].label, value, world)


def _refuse_unused(method: MethodInfo, given: Mapping[str, Any]) -> None:
    # Any method may be told the target that it has anyway; `_policies` checks which that is.
    for name in sorted(given.keys() - method.settings - {"target"}):
        users = [info.name for info in METHODS.values() if name in info.settings]
        where = ", ".join(users) if len(users) <= 6 else "methods that learn from experience"
        where = "control methods" if name == "epsilon" else where
        raise InputError(f"{method.name} does not use {SETTINGS[name].label}. It is for {where}.")
    if "epsilon" in given and "behavior" in given:
        raise InputError(
            "epsilon sets the default ε-greedy behaviour, so it is not used when behavior is "
            "given. Give one of them."
        )


def _policies(method: MethodInfo, values: Mapping[str, Any]) -> tuple[PolicySpec, PolicySpec]:
    usual = (
        PolicySpec(PolicyKind.EPSILON_GREEDY, values["epsilon"])
        if method.task is Task.CONTROL
        else RANDOM
    )
    behavior: PolicySpec = values.get("behavior", usual)
    own_target = GREEDY if method.default_target == "greedy" else behavior
    target: PolicySpec = values.get("target", own_target)
    if "target" not in method.settings and target != own_target:
        what = "the greedy policy" if method.default_target == "greedy" else "its own behaviour"
        other = "td" if method.task is Task.PREDICTION else "expected-sarsa or tree-backup"
        other = "policy-evaluation" if method.task is Task.DYNAMIC_PROGRAMMING else other
        raise InputError(f"{method.name} does not use target: it learns about {what}. Try {other}.")
    if method.task is not Task.CONTROL and method.default_target != "greedy":
        for policy in (behavior, target):
            if policy.follows_q:
                raise InputError(
                    f"{method.name} learns state values, and the policy {policy} needs action "
                    "values. Use random, optimal, optimal:0.1 (ε-greedy around the optimal "
                    "policy) or weights, or a control method such as sarsa."
                )
    return (target if method.task is Task.DYNAMIC_PROGRAMMING else behavior), target


def resolve(world: World, choices: Mapping[str, Any]) -> Settings:
    """Check the user's choices and fill in the rest. A choice of None is no choice."""
    named = {canonical_name(name): value for name, value in choices.items()}
    given = {name: _parse(name, value, world) for name, value in named.items() if value is not None}
    usual = {name: setting.default for name, setting in SETTINGS.items()}
    defaults = usual | dict(world.defaults)
    method = METHODS[given.get("algo") or _parse("algo", defaults["algo"], world)]
    _refuse_unused(method, given)

    usable = {k: v if k in method.settings else usual.get(k) for k, v in defaults.items()}
    values = {k: _parse(k, v, world) for k, v in usable.items() if v is not None} | given
    values["behavior"], values["target"] = _policies(method, values)
    del values["epsilon"]
    if "lam" in method.settings and "alpha" not in given:
        # Accumulating traces reach 1 / (1 − λ) = 10, and a world's usual α would overshoot.
        values["alpha"] = min(values["alpha"], Constant(value=0.1), key=lambda rate: rate.limit)
    settings = Settings(**values, given={name: _as_text(value) for name, value in given.items()})

    if method.whole_episodes and settings.max_steps > MAX_MONTE_CARLO_STEPS:
        raise InputError(
            f"{method.name} keeps each episode in memory, so max-steps can be at most "
            f"{MAX_MONTE_CARLO_STEPS:,}."
        )
    if settings.explanation.uses_ratios:
        check_coverage(world, settings.behavior, settings.target, settings.gamma)
    return settings


def usable_by(algo: str, choices: Mapping[str, Any]) -> dict[str, Any]:
    """The choices that still apply after changing to another method."""
    method = METHODS[parsing.choice("method", algo, METHODS)]
    kept = {name: value for name, value in choices.items() if name in method.settings}
    return kept | {"algo": method.name}
