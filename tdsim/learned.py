"""What a run has learned, in the forms that users take away."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.bellman import evenly
from tdsim.exact.horizon import policy_length, policy_return
from tdsim.methods.catalogue import SETTINGS
from tdsim.methods.explanation import Task
from tdsim.model.layouts import GridLayout, LineLayout
from tdsim.pictures.notation import short
from tdsim.pictures.value_table import ValueTable, shows_q
from tdsim.readout import Readout
from tdsim.runtime.tables import Tables
from tdsim.settings.data import Data
from tdsim.settings.values import Settings


def step_limit(run: Readout) -> int:
    """Dynamic programming has no such setting, but its policy is used within the world's own."""
    settings = run.settings
    if "max_steps" in settings.method.settings:
        return settings.max_steps
    return int(run.world.defaults.get("max_steps", settings.max_steps))


def greedy_value(run: Readout) -> float:
    tables = run._tables()
    return policy_return(tables.world, evenly(tables.greedy), tables.gamma, step_limit(run))


def greedy_length(run: Readout) -> float:
    tables = run._tables()
    return policy_length(tables.world, evenly(tables.greedy), step_limit(run))


def progress(run: Readout) -> str:
    """How far it has got, in words."""
    plans = run.settings.method.task is Task.DYNAMIC_PROGRAMMING
    counts = (
        {"sweep": run.episodes}
        if plans
        else {"episode": run.episodes, "step": run.steps - run.passes}
    )
    if plans and run.t:
        counts["backup"] = run.t
    words = [f"{count:,} {unit}{'s' * (count != 1)}" for unit, count in counts.items()]
    if passes := run.passes:
        words.append(f"{passes:,} pass{'es' * (passes != 1)}")
    return ", ".join(words + ["converged"] * run.converged)


def settings_in_words(settings: Settings) -> list[str]:
    """The book's letters, and whatever else the user chose, but for what the title says."""
    values, words = settings.as_dict(), []
    for name, setting in SETTINGS.items():
        value, chosen = values.get(setting.label), name in settings.given
        if (
            value is None
            or name in ("algo", "n", "batch", "actions")
            or not (chosen or setting.letter)
        ):
            continue
        text = short(value) if isinstance(value, float) else str(value)
        text = given.short if isinstance(given := settings.given.get(name), Data) else text
        words.append(f"{setting.letter} = {text}" if setting.letter else f"{setting.label} {text}")
    return words


def told_apart(several: Sequence[Settings]) -> tuple[str, list[str]]:
    """A sentence with what they share, for a caption, and what each has alone, for a legend."""
    words = [[settings.title, *settings_in_words(settings)] for settings in several]
    shared = [word for word in words[0] if all(word in others for others in words)]
    own = [[word for word in each if word not in shared] or each[:2] for each in words]
    return ", ".join(shared) + "." * bool(shared), [", ".join(each) for each in own]


def value_table(run: Readout, show: str | None = None, *, in_text: bool = False) -> ValueTable:
    tables, settings = run._tables(), run.settings
    world = tables.world
    words = [word for word in settings_in_words(settings) if word != f"experience {world.title}"]
    small = isinstance(world.layout, GridLayout) and max(world.layout.shape) * world.width <= 48
    usually = tables.learns_q and (in_text or small or world.layout is None)
    return ValueTable(
        world,
        f"{settings.title} on {world.title}",
        f"After {progress(run)}; {', '.join(words)}.",
        tables.v,
        tables.greedy,
        tables.q if shows_q(show, usually=usually) else None,
        v_is="Highest action values" if tables.learns_q else "State values",
        untouched=~tables.touched_at(tables.all_states),
    )


def picture(run: Readout, show: str | None = None) -> ValueTable:
    """The same, with the exact values where they can be drawn beside the estimates."""
    table = value_table(run, show)
    if isinstance(table.world.layout, LineLayout) and table.q is None:
        with suppress(NoExactValuesError):
            truth = run.truth()
            exact = np.fmax.reduce(truth.q, axis=1) if run._run.agent.learns_q else truth.v
            return replace(table, exact=exact)
    return table


def columns(tables: Tables, show: str | None = None) -> dict[str, list[Any]]:
    """A row for each entry of the table. `--init` reads these back."""
    world = tables.world
    if not shows_q(show, usually=tables.learns_q):
        policy = world.named_actions(tables.greedy)
        return {
            "state": list(world.states),
            "action": [None] * len(world.states),
            "value": tables.v.tolist(),
            "greedy": [" ".join(policy.get(state, ())) for state in world.states],
            "state_visits": tables.visits.tolist(),
        }
    visits = np.broadcast_to(tables.visits[:, None], tables.q.shape)
    halves = dict(zip(("q1", "q2"), tables.double or (), strict=False))
    return world.by_pair(value=tables.q, greedy=tables.greedy, state_visits=visits, **halves)
