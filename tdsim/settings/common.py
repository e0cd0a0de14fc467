"""The settings that many methods share. A method's own settings are in its file."""

from collections.abc import Iterable
from numbers import Number
from typing import Any

from tdsim import parsing
from tdsim.model.world import World
from tdsim.settings.data import Data, looks_like_a_path, not_from_here
from tdsim.settings.policies import POLICY_FORMS, names_policy_file, read_policy
from tdsim.settings.schedules import read_schedule
from tdsim.settings.setting import Setting, between, one_of, whole_between
from tdsim.settings.tables.stored import fitted

MAX_N = 1024
MAX_STEPS = 10**9
LARGEST_TYPED_VALUE = 1e12


def _read_actions(_: str, value: Any, world: World) -> tuple[str, ...]:
    listed = (
        value
        if isinstance(value, Iterable) and not isinstance(value, str)
        else str(value).split(",")
    )
    names = [name for name in map(str, listed) if name.strip()]
    meaning = {name: world.action_called(name) for name in set(names)}
    return tuple(meaning[name] for name in names)


def _read_init(label: str, value: Any, world: World) -> float | Data:
    if isinstance(value, Data):
        fitted(value, world)
        return value
    if isinstance(value, str) and looks_like_a_path(value.strip()):
        raise not_from_here(label, value)
    if isinstance(value, Number) or (isinstance(value, str) and "\n" not in value.strip()):
        return parsing.number(label, value, -LARGEST_TYPED_VALUE, LARGEST_TYPED_VALUE)
    from tdsim.settings.tables.values import read_values

    return read_values(label, value, world)


N = Setting("n", "N", f"Steps in the return, 1 to {MAX_N}. Default 1.", whole_between(1, MAX_N), 1)
ALPHA = Setting(
    "alpha",
    "RATE",
    "Step size: a number from 0 to 1, or a schedule such as 1/n or linear:0.5:0.1:100.",
    read_schedule,
    0.5,
    letter="α",
)
EPSILON = Setting(
    "epsilon",
    "RATE",
    "Exploration: a number, or a schedule over episodes. Default 0.1.",
    read_schedule,
    0.1,
    letter="ε",
)
GAMMA = Setting(
    "gamma", "G", "Discount, 0 to 1. Default: the world's own.", between(0, 1), 1.0, letter="γ"
)
LAMBDA = Setting("lam", "L", "Trace decay, 0 to 1. Default 0.9.", between(0, 1), 0.9, letter="λ")
INIT = Setting(
    "init",
    "V",
    "Initial value of non-terminal entries: a number, or a table in a .npy or CSV file.",
    _read_init,
    0.0,
    fixed_for_a_run=True,
    names_file=looks_like_a_path,
)
BEHAVIOR = Setting(
    "behavior",
    "POLICY",
    "What the agent does: random, greedy, eps:0.1, softmax:0.5, optimal, optimal:0.1, "
    "weights such as left=0.3,right=0.7, or a file of arrows or CSV.",
    read_policy,
    names_file=names_policy_file,
    suggestions=POLICY_FORMS,
)
TARGET = Setting(
    "target",
    "POLICY",
    "What it learns about. Default: the behaviour, or greedy.",
    read_policy,
    names_file=names_policy_file,
    suggestions=POLICY_FORMS,
)
CORRECTION = one_of(
    "correction",
    "Off-policy: ordinary (default), per-decision, control-variate or, for Monte Carlo, weighted.",
    ("ordinary", "per-decision", "control-variate", "weighted"),
)
ACTIONS = Setting(
    "actions",
    "A,B,…",
    "Play these actions first; then the behaviour takes over.",
    _read_actions,
    (),
    fixed_for_a_run=True,
)
STEP_LIMIT = Setting(
    "max_steps",
    "N",
    "Cut an episode off after this many steps. Default 100,000.",
    whole_between(1, MAX_STEPS),
    100_000,
    fixed_for_a_run=True,
)
SEED = Setting(
    "seed",
    "N",
    "The same seed gives the same run everywhere. Default 0.",
    whole_between(0, 2**63 - 1),
    0,
    fixed_for_a_run=True,
)

LISTED_LAST = INIT, BEHAVIOR, TARGET, CORRECTION, ACTIONS, STEP_LIMIT, SEED
ALL = N, ALPHA, EPSILON, GAMMA, LAMBDA, *LISTED_LAST
SETTINGS: dict[str, Setting] = {}  # by name; `tdsim.methods` fills it, with the methods' own too
