"""Learners that are compared share every setting that the user did not vary."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tdsim.errors import InputError, quoted
from tdsim.methods.catalogue import SETTINGS
from tdsim.model.world import World
from tdsim.runtime.settings import canonical_name, resolve, usable_by, with_paths
from tdsim.settings.values import Settings

Given = dict[str, Any]


def with_shared_defaults(world: World, compared: Sequence[Mapping[str, Any]]) -> list[Given]:
    """Where methods differ in their default α, all take the smallest, at which none diverges."""
    settings = [resolve(world, given) for given in compared]
    open_to_choose = ["alpha" in s.method.settings and "alpha" not in s.given for s in settings]
    defaults = {s.alpha for s, is_open in zip(settings, open_to_choose, strict=True) if is_open}
    if len(defaults) < 2:
        return list(map(dict, compared))
    for alpha in sorted(defaults, key=lambda alpha: alpha.at(1)):
        shared = [
            {**given, "alpha": str(alpha)} if is_open else dict(given)
            for given, is_open in zip(compared, open_to_choose, strict=True)
        ]
        with suppress(InputError):  # a method may insist on its own
            for given in shared:
                resolve(world, given)
            break
    return shared


def read_versus(spec: str) -> Given:
    """A second learner's method and overrides, from text such as "sarsa n=4"."""
    if not (words := spec.split()):
        raise InputError('Name a method to compare with, such as q-learning or "sarsa n=4".')
    overrides: Given = {} if "=" in words[0] else {"algo": words.pop(0)}
    for word in words:
        name, equals, value = word.partition("=")
        if equals:
            overrides[canonical_name(name)] = value
        elif overrides and SETTINGS[last := [*overrides][-1]].names_file:
            overrides[last] += f" {word}"  # a file's name may have spaces
        else:
            raise InputError(f"After the method come settings such as n=4, not {quoted(word)}.")
    return overrides


def compared_pair(
    world: World,
    first: Mapping[str, Any],
    spec: str | Mapping[str, Any],
    folder: Path | None = None,
) -> list[Given]:
    """The settings of two learners. `spec` is what `read_versus` takes, or what it gives.

    It may name files only if there is a `folder` to look in.
    """
    settings = resolve(world, first)
    overrides = with_paths(read_versus(spec) if isinstance(spec, str) else spec, folder)
    second = usable_by(overrides.pop("algo", settings.algo), settings.given)
    for name, excluded in (("epsilon", "behavior"), ("behavior", "epsilon")):
        if name in overrides:
            second.pop(excluded, None)
    return with_shared_defaults(world, [settings.given, second | overrides])


def differences(first: Settings, second: Settings) -> list[str]:
    """The labels, as in `Settings.as_dict`, of what both use and have set differently."""
    ours, theirs = first.as_dict(), second.as_dict()
    labels = [label for label in ours if theirs.get(label, ours[label]) != ours[label]]
    # A target that nobody chose follows from the method or from the behaviour.
    implied = {"algo", *["target"] * ("target" not in {*first.given, *second.given})}
    implied |= {"behavior"} if "epsilon" in labels else set()
    return [label for label in labels if label not in implied]
