"""Every built-in world. To add one, put a file in `data/` and a line here."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tdsim import parsing
from tdsim.model.world import World
from tdsim.worlds import checks
from tdsim.worlds.limits import MAX_SIDE

DATA = Path(__file__).parent / "data"
CHAPTERS = {  # of Sutton and Barto
    3: "Markov decision processes",
    4: "Dynamic programming",
    5: "Monte Carlo methods",
    6: "Temporal-difference learning",
    7: "n-step bootstrapping",
    8: "Planning and learning",
    12: "Eligibility traces",
}


class Sizes(NamedTuple):
    usual: int
    smallest: int
    largest: int


class BuiltIn(NamedTuple):
    chapter: int  # where the book has it, or where it is first of use
    description: str  # here, so that a list of worlds need not build them
    function: str = ""  # module.function that builds it; without one it is a file in `data/`
    sizes: Sizes | None = None
    heads: float | None = None


BUILT_IN = {  # in the order of the book
    "teleport": BuiltIn(3, "Example 3.5: it never ends. A jumps to a for +10, B to b for +5."),
    "four-by-three": BuiltIn(3, "Russell and Norvig's world: one move in five slips sideways."),
    "small-grid": BuiltIn(4, "Example 4.1: start anywhere, and reach either corner at −1 a step."),
    "gambler": BuiltIn(
        4,
        "Example 4.3: stake on the toss of a coin; +1 for reaching the goal.",
        "gambler.gambler",
        Sizes(100, 2, 1000),
        heads=0.4,
    ),
    "frozen-lake": BuiltIn(
        4, "Gymnasium's FrozenLake: on the ice, two moves in three go sideways."
    ),
    "blackjack": BuiltIn(
        5, "Example 5.1: hit or stick, to come nearer to 21 than the dealer.", "blackjack.blackjack"
    ),
    "random-walk": BuiltIn(
        6,
        "Example 6.2: start in the middle; +1 for leaving on the right.",
        "families.random_walk",
        Sizes(5, 1, 10_000),
    ),
    "chain": BuiltIn(
        6,
        "+1 at the far end. TD(0) passes it back one state an episode.",
        "families.chain",
        Sizes(10, 1, 10_000),
    ),
    "two-starts": BuiltIn(6, "Szepesvári's example: a rare start gains by bootstrapping."),
    "two-starts-fixed": BuiltIn(6, "With no noise to average out, Monte Carlo wins."),
    "grid": BuiltIn(
        6,
        "An open square: from one corner to the other at −1 a step.",
        "families.open_grid",
        Sizes(4, 2, MAX_SIDE),
    ),
    "windy": BuiltIn(6, "Example 6.5: a crosswind blows the agent upward."),
    "windy-king": BuiltIn(6, "Exercise 6.9: the same wind, with diagonal moves."),
    "windy-king-stay": BuiltIn(6, "Exercise 6.9: diagonal moves, and one that stays put."),
    "windy-stochastic": BuiltIn(6, "Exercise 6.10: diagonal moves, and wind that varies by one."),
    "cliff": BuiltIn(6, "Example 6.6: a fall costs −100 and sends the agent back to the start."),
    "max-bias": BuiltIn(6, "Example 6.7: ten noisy actions, each a loss on average."),
    "random-walk-19": BuiltIn(
        7,
        "Example 7.1: −1 for leaving on the left, +1 on the right.",
        "families.signed_random_walk",
        Sizes(19, 1, 10_000),
    ),
    "maze": BuiltIn(8, "Example 8.1: walls, and no reward until the goal."),
    "blocking-maze": BuiltIn(
        8, "Example 8.2: after 1,000 steps the short way closes and a long one opens."
    ),
    "shortcut-maze": BuiltIn(8, "Example 8.3: after 3,000 steps a shorter way opens."),
}


def build(name: str, options: Mapping[str, Any]) -> World:
    """Imports only what this world needs, so that the simulator starts sooner."""
    entry = BUILT_IN[name]
    if not entry.function:
        from tdsim.worlds.formats.document import load_builtin

        return load_builtin(DATA / f"{name}.toml", entry.description)
    arguments: dict[str, object] = {"description": entry.description}
    if entry.sizes:
        usual, smallest, largest = entry.sizes
        arguments["size"] = parsing.whole_number(
            "size", options.get("size", usual), smallest, largest
        )
    if entry.heads is not None:
        arguments["heads"] = checks.probability("heads", options.get("heads", entry.heads))
    module, function = entry.function.split(".")
    world: World = getattr(importlib.import_module(f"{__package__}.{module}"), function)(
        **arguments
    )
    return world
