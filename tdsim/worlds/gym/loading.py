"""Gymnasium environments that have a transition table, as worlds."""

import copy
import inspect
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import gymnasium
from gymnasium import wrappers
from gymnasium.envs.registration import EnvSpec, load_env_creator

from tdsim import parsing
from tdsim.errors import InputError, quoted, unknown
from tdsim.model.layouts import GridLayout
from tdsim.model.world import World
from tdsim.settings.common import MAX_STEPS
from tdsim.worlds import checks
from tdsim.worlds.diagnosis import diagnosed
from tdsim.worlds.gym import tables, toy_text
from tdsim.worlds.options import GYM_PREFIX

_ONLOOKERS = (wrappers.HumanRendering, wrappers.RecordVideo, wrappers.RenderCollection)


def load_gym(source: object, arguments: Mapping[str, Any]) -> World:
    """From gym:ID, or from an environment, which is left as it was."""
    if isinstance(source, gymnasium.Env):
        env_id = source.spec.id if source.spec else type(source.unwrapped).__name__
        with checks.at(GYM_PREFIX + env_id), _foreign_code("read it"):
            tables.require_table(source)  # before the cost of a copy
            return _world(_unseen_copy(source), env_id)
    env_id = str(source).strip()[len(GYM_PREFIX) :]
    with checks.at(GYM_PREFIX + env_id[:100]):
        spec = _find(env_id.strip())
        with _foreign_code("run it with these arguments" if arguments else "run it"):
            _check_arguments(spec, checks.table("gym_args", arguments))
            toy_text.check_arguments(spec, {**spec.kwargs, **arguments})
            with closing(gymnasium.make(spec.id, disable_env_checker=True, **arguments)) as env:
                return _world(env, spec.id)


@contextmanager
def _foreign_code(task: str) -> Iterator[None]:
    """An environment may raise anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = str(error).partition(" was raised from")[0][:300]
        raise InputError(
            f"Gymnasium could not {task} ({type(error).__name__}: {reason})."
        ) from None


def _unseen_copy(env: tables.Env) -> tables.Env:
    """For trial steps that move no agent of the caller's, open no window and record no video."""
    layers = [env]
    while isinstance(layers[-1], gymnasium.Wrapper):
        layers.append(layers[-1].env)
    twin = copy.copy(env.unwrapped)
    twin.render_mode = None
    for wrapper in reversed(layers[:-1]):
        if isinstance(wrapper, gymnasium.Wrapper) and not isinstance(wrapper, _ONLOOKERS):
            twin = copy.deepcopy(wrapper, {id(wrapper.env): twin})
    return twin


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


def _time_limit(env: tables.Env) -> int | None:
    """The shortest of its limits. An environment's spec shows only the outermost."""
    limits = [env.unwrapped.spec.max_episode_steps if env.unwrapped.spec else None]
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(filter(None, limits), default=None)


def _world(env: tables.Env, env_id: str) -> World:
    toy_text.refuse_fickle_passenger(env)
    table, limit = tables.read_table(env), _time_limit(env)
    build = partial(
        tables.table_world,
        table,
        toy_text.action_names(env),
        name=GYM_PREFIX + env_id,
        title=env_id,
        description="From Gymnasium's transition table.",
        defaults={"gamma": 1.0} | ({"max_steps": limit} if limit else {}),
        notes=(f"Episodes are cut off after {limit:,} steps, as in Gymnasium.",) if limit else (),
    )
    world = build(toy_text.layout(env))
    if isinstance(world.layout, GridLayout) and not toy_text.follows_its_map(world, world.layout):
        world = build(None)
    tables.check_against_steps(env, table)
    return diagnosed(world)
