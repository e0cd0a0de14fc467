"""The editor's dialogs for typed values. Most answer with the changed world."""

import re
from dataclasses import replace
from functools import partial

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.worlds import checks
from tdsim.worlds.description import GridDescription
from tdtui.editor.changes import Position, resize, reward_of, set_reward, shape_of, with_rules
from tdtui.screens.dialogs import Prompt


def _two_numbers(text: str, example: str) -> Position:
    if not (match := re.fullmatch(r"r?(\d{1,9}) *(?:[x×*,c ]|by) *(\d{1,9})", text.lower())):
        raise InputError(f"Type two numbers, such as {example}, not {quoted(text)}.")
    return int(match[1]), int(match[2])


def cell() -> Prompt[Position]:
    hint = "A row and a column, counting from 0: r3c7."
    return Prompt("Go to", hint, partial(_two_numbers, example="r3c7"))


def reward(now: GridDescription, at: Position) -> Prompt[GridDescription]:
    def parse(text: str) -> GridDescription:
        return set_reward(now, at, checks.reward("The reward", text) if text else None)

    kind, name = now.grid.kinds[now.grid.rows[at[0]][at[1]]], "r{}c{}".format(*at)
    hint = (
        f"What entering {name} pays, in place of the step reward. Leave it empty "
        "for the step reward. The cell becomes the brush."
    )
    hint = hint if kind.exit_reward is None else f"What the exit at {name} pays."
    present = reward_of(kind)
    return Prompt("Reward", hint, parse, "" if present is None else parsing.plain(present))


def slip(now: GridDescription) -> Prompt[GridDescription]:
    return Prompt(
        "Slip",
        "The chance of going at right angles to a move, half to each side: 0.2, or 2/3.",
        lambda text: with_rules(now, slip=checks.probability("The slip", text)),
        parsing.plain(now.grid.slip),
    )


def step_reward(now: GridDescription) -> Prompt[GridDescription]:
    return Prompt(
        "Step reward",
        "What a step pays, unless the cell that it enters has a reward of its own.",
        lambda text: with_rules(now, step_reward=checks.reward("The step reward", text)),
        parsing.plain(now.grid.step_reward),
    )


def discount(now: GridDescription) -> Prompt[GridDescription]:
    return Prompt(
        "Discount",
        "γ, from 0 to 1.",
        lambda text: replace(now, gamma=parsing.number("γ", text, 0, 1)),
        parsing.plain(now.gamma),
    )


def size(now: GridDescription) -> Prompt[GridDescription]:
    return Prompt(
        "Size",
        "Rows by columns. They come and go at the bottom and on the right.",
        lambda text: resize(now, *_two_numbers(text, "7x10")),
        "{}x{}".format(*shape_of(now)),
    )


def title(now: GridDescription) -> Prompt[GridDescription]:
    return Prompt(
        "Name",
        "The simulator shows it above the map.",
        lambda text: replace(now, title=checks.prose("The name", text)),
        now.title,
    )
