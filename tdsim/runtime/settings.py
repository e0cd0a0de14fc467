"""From the few settings that a user gives to a complete, checked set."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError, unknown
from tdsim.exact.policies import check_coverage
from tdsim.given.settings import OBSERVED
from tdsim.methods.catalogue import METHODS, SETTINGS
from tdsim.methods.explanation import Task
from tdsim.methods.method import Method
from tdsim.methods.whole_returns import SAMPLE_MEAN
from tdsim.model.world import World
from tdsim.runtime.batch import check_batch_settings
from tdsim.runtime.given import check_steps, is_implied, observed_policy, values_for_steps
from tdsim.settings.data import Data
from tdsim.settings.policies import GREEDY, RANDOM, PolicyKind, PolicySpec
from tdsim.settings.values import Settings, as_text

ALIASES = {"lambda": "lam", "behaviour": "behavior"}
LONGEST_KEPT_EPISODE = 10**7


def canonical_name(name: str) -> str:
    key = name.strip().lstrip("-").lower().replace("-", "_")
    key = ALIASES.get(key, key)
    if key not in SETTINGS:
        raise unknown("setting", name, SETTINGS)
    return key


def with_paths(given: Mapping[str, Any], folder: Path | None = Path()) -> dict[str, Any]:
    """The settings with a `Path` for each text that names a file. Only a `Path` is ever opened.

    `folder` is None for a guest, who may open no files.
    """

    def convert(name: str, value: Any) -> Any:
        names_file = SETTINGS[canonical_name(name)].names_file
        if isinstance(value, Data) or not (isinstance(value, str) and names_file and folder):
            return value
        text = value.strip()
        return folder / os.path.expanduser(text) if names_file(text) else value  # noqa: PTH111

    return {name: convert(name, value) for name, value in given.items()}


def _read(name: str, value: Any, world: World) -> Any:
    return SETTINGS[name].read(SETTINGS[name].label, value, world)


def _accepts(method: type[Method], name: str, value: object) -> bool:
    """A word that no method knows is accepted here, so that reading it can say what is wrong."""
    word = str(value).strip().lower()
    is_for_others = word in SETTINGS[name].suggestions and word not in method.words.get(name, word)
    return name in method.settings and not is_for_others


def _refuse_unused(method: type[Method], given: Mapping[str, Any]) -> None:
    # Any method may be told the target that it has anyway; `_policies` checks which that is.
    for name in sorted(given.keys() - {"target"}):
        if _accepts(method, name, given[name]):
            continue
        users = [other.name for other in METHODS.values() if _accepts(other, name, given[name])]
        where = ", ".join(users) if len(users) <= 10 else "methods that learn from experience"
        where = "control methods" if name == "epsilon" else where
        what = SETTINGS[name].label + f" {given[name]}" * (name in method.settings)
        raise InputError(f"{method.name} does not use {what}. It is for {where}.")
    if "epsilon" in given and "behavior" in given:
        raise InputError(
            "epsilon sets the default ε-greedy behaviour, so it is not used when behavior is "
            "given. Give one of them."
        )


def _policies(method: type[Method], values: Mapping[str, Any]) -> tuple[PolicySpec, PolicySpec]:
    usual = PolicySpec(PolicyKind.EPSILON_GREEDY, values["epsilon"])
    behavior: PolicySpec = values.get("behavior", usual if method.task is Task.CONTROL else RANDOM)
    own_target = GREEDY if method.learns_greedy else behavior
    target: PolicySpec = values.get("target", own_target)
    if "target" not in method.settings and target != own_target:
        what = "the greedy policy" if method.learns_greedy else "its own behaviour"
        others = (
            m.name for m in METHODS.values() if m.task is method.task and "target" in m.settings
        )
        raise InputError(
            f"{method.name} does not use target: it learns about {what}. Try {', '.join(others)}."
        )
    if method.task is not Task.CONTROL and not method.learns_greedy:
        for policy in (behavior, target):
            if policy.follows_q:
                raise InputError(
                    f"{method.name} learns state values, and the policy {policy} needs action "
                    "values. Use random, optimal, optimal:0.1 (ε-greedy around the optimal "
                    "policy), weights or a file, or a control method such as sarsa."
                )
    return (target if method.task is Task.DYNAMIC_PROGRAMMING else behavior), target


def _values(method: type[Method], given: Mapping[str, Any], world: World) -> dict[str, Any]:
    """What was given comes first, then the method's defaults, the world's and the usual ones."""
    defaults = {name: setting.default for name, setting in SETTINGS.items()}
    own = ((k, v) for k, v in world.defaults.items() if k in SETTINGS and v != OBSERVED)
    defaults |= {k: v for k, v in own if _accepts(method, k, v)}
    if "epsilon" in given:  # which asks for ε-greedy, whatever the world's own behaviour is
        del defaults["behavior"]
    values = {
        k: _read(k, v, world) for k, v in defaults.items() if v is not None and k not in given
    }
    values |= method.defaults(values | dict(given))
    if "experience" in given:
        values |= values_for_steps(method, given, values | dict(given), world)
    if given.get("batch", values.get("batch")):
        values["alpha"] = SAMPLE_MEAN
    return values | dict(given)


def read_given(world: World, typed: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting that was given, read on its own. None is the same as leaving one out."""
    named = {canonical_name(name): value for name, value in typed.items() if value is not None}
    if "experience" in named:
        named["experience"] = _read("experience", named["experience"], world)
    for name in ("behavior", "target"):
        if (
            isinstance(text := named.get(name), str)
            and text.strip().lower() == OBSERVED
            and not isinstance(text, Data)
        ):
            if "experience" not in named:
                raise InputError(
                    f"{name} {OBSERVED} is the policy of given steps, so give experience."
                )
            named[name] = observed_policy(named["experience"], world)
    return {name: _read(name, value, world) for name, value in named.items()}


def resolve(world: World, typed: Mapping[str, Any]) -> Settings:
    """Check what the user gave, and fill in the rest."""
    given = read_given(world, typed)
    usual = world.defaults.get("algo", SETTINGS["algo"].default)
    method = METHODS[given.get("algo") or _read("algo", usual, world)]
    if method.task is Task.DYNAMIC_PROGRAMMING and is_implied(world):
        given.pop("experience", None)  # the steps have done their part: they made the model
    if given.get("batch") is False and not world.defaults.get("batch"):
        del given["batch"]
    _refuse_unused(method, given)

    values = _values(method, given, world)
    values["behavior"], values["target"] = _policies(method, values)
    core = {each.name: values.pop(each.name) for each in fields(Settings) if each.name in SETTINGS}
    others = tuple(
        (name, values.get(name)) for name in sorted(method.settings - {*core, "algo", "epsilon"})
    )
    settings = Settings(
        method, **core, others=others, given={k: as_text(v) for k, v in given.items()}
    )

    method.check_settings(settings)
    if method.keeps_episode and settings.max_steps > LONGEST_KEPT_EPISODE:
        raise InputError(
            f"{method.name} keeps each episode in memory, so max-steps can be at most "
            f"{LONGEST_KEPT_EPISODE:,}."
        )
    if settings.batch:
        check_batch_settings(world, settings)
    every_b_is_given = settings.experience is not None and check_steps(world, settings)
    if settings.explanation.uses_ratios and not every_b_is_given:
        check_coverage(world, settings.behavior, settings.target, settings.gamma)
    return settings


def usable_by(algo: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings that still apply after changing to another method."""
    method = METHODS[parsing.choice("method", algo, METHODS)]
    kept = {name: value for name, value in given.items() if _accepts(method, name, value)}
    return kept | {"algo": method.name}
