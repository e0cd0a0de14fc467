"""Gymnasium environments that have a transition table, as worlds."""

import inspect
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator

from tdsim import parsing
from tdsim.errors import InputError, quoted, unknown
from tdsim.model.world import World
from tdsim.settings.common import MAX_STEPS
from tdsim.worlds import checks
from tdsim.worlds.diagnosis import diagnosed
from tdsim.worlds.gym import tables as gym_tables
from tdsim.worlds.gym import toy_text as gym_toy_text
from tdsim.worlds.options import GYM_PREFIX


def load_gym(env_id: str, arguments: Mapping[str, Any]) -> World:
    with checks.at(GYM_PREFIX + env_id[:100]):
        spec = _find(env_id.strip())
        try:
            _check_arguments(spec, arguments)
            gym_toy_text.check_arguments(spec, {**spec.kwargs, **arguments})
            env = gymnasium.make(spec.id, disable_env_checker=True, **arguments)
            try:
                return _world(env, spec.id)
            finally:
                env.close()
        except InputError:
            raise
        except Exception as error:  # an environment is foreign code, and may raise anything
            reason = str(error).partition(" was raised from")[0][:300]
            given = " with these arguments" if arguments else ""
            raise InputError(
                f"Gymnasium could not run it{given} ({type(error).__name__}: {reason})."
            ) from None


def _find(env_id: str) -> EnvSpec:
    """Only in the registry: given module:Env, Gymnasium would import the module."""
    if ":" in env_id:
        raise InputError(
            "A world's name never imports a module. In Python, import the module that registers "
            'the environment, then call tdsim.load_world("gym:ID").'
        )
    specs = list(gymnasium.registry.values())
    wanted = env_id.lower()
    matches = [spec for spec in specs if wanted in (spec.id.lower(), _unversioned(spec.id))]
    if matches:
        return max(matches, key=lambda spec: (spec.id == env_id, spec.version or 0))
    if versions := [spec.id for spec in specs if _unversioned(spec.id) == _unversioned(env_id)]:
        raise InputError(
            f"Gymnasium {gymnasium.__version__} does not have this version. "
            f"Did you mean {versions[-1]!r}?"
        )
    raise unknown("environment", env_id, (spec.id for spec in specs))


def _unversioned(env_id: str) -> str:
    return env_id.lower().rsplit("-v", 1)[0]


def _check_arguments(spec: EnvSpec, arguments: Mapping[str, Any]) -> None:
    entry = spec.entry_point
    creator = load_env_creator(entry) if isinstance(entry, str) else entry
    parameters = inspect.signature(creator).parameters if creator else {}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    known = [name for name in (*parameters, "max_episode_steps") if name != "render_mode"]
    for key, value in arguments.items():
        if key == "render_mode":
            raise InputError("render_mode is not used: the world is drawn in the terminal.")
        if key not in known and not takes_any:
            raise unknown("argument", key, known)
        if key == "max_episode_steps" and value not in (None, -1):
            parsing.whole_number(key, value, 1, MAX_STEPS)
        # To the environment, any text at all would mean true.
        is_switch = key in parameters and isinstance(parameters[key].default, bool)
        if is_switch and value not in (True, False):
            raise InputError(f"{key} must be true or false, not {quoted(value)}.")


def _world(env: gymnasium.Env[Any, Any], env_id: str) -> World:
    table = gym_tables.read_table(env)
    spec = env.spec
    limit = spec.max_episode_steps if spec else None
    notes = (
        [
            f"Episodes are cut off after {limit:,} steps, as in Gymnasium. Exact values are those "
            "with no time limit."
        ]
        if limit
        else []
    )
    world = gym_tables.table_world(
        table,
        gym_toy_text.action_names(env),
        gym_toy_text.layout(env),
        name=GYM_PREFIX + env_id,
        title=env_id,
        description="From Gymnasium's transition table.",
        defaults={"gamma": 1.0} | ({"max_steps": limit} if limit else {}),
        notes=tuple(notes),
    )
    gym_tables.check_against_steps(env, table)
    return diagnosed(world)
