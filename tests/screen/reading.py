"""Reading a canvas as a viewer would: by place and by colour."""

import random
import re

import tdsim
from tdsim.methods.explanation import Task
from tests.history.support import start

NUMBER = re.compile(r"(?<![\w.])-?\d*\.?\d+(?:e-?\d+)?[kM]?(?![\w])")
# A world of each kind that has a drawing of its own, and each kind of move.
WORLDS = (
    "windy", "cliff", "windy-king-stay", "four-by-three", "teleport", "shortcut-maze",
    "random-walk", "random-walk-19", "max-bias", "two-starts", "gym:Taxi", "blackjack", "gambler",
)  # fmt: skip


def place_of(canvas, name, kind="state"):
    return next((rect for rect, what in canvas.hotspots if what == (kind, name)), None)


def text_in(canvas, keep, rect=None):
    """The screen, or a part of it, with blanks wherever `keep(ink)` is false."""
    x, y, width, height = rect or (0, 0, canvas.width, canvas.height)
    rows = zip(canvas.chars[y : y + height], canvas.inks[y : y + height], strict=True)
    return "\n".join(
        "".join(c if keep(ink) else " " for c, ink in zip(chars, inks, strict=True) if c)[
            x : x + width
        ]
        for chars, inks in rows
    )


def on(canvas, patch, rect=None):
    """What is written on this colour."""
    return text_in(canvas, lambda ink: ink.bg == patch.bg, rect)


def written_in(canvas, ink, rect=None):
    """What is written in this colour on the page."""
    return text_in(canvas, lambda other: other[:2] == ink[:2], rect)


def rounds_to(value, text):
    """Whether the text holds this value, rounded to however many digits it has."""
    for shown in NUMBER.findall(text):
        plain = shown.replace("k", "e3").replace("M", "e6")
        mantissa, _, exponent = plain.partition("e")
        unit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        if abs(float(plain) - value) <= 0.5001 * unit and (float(plain) != 0 or value == 0):
            return True
    return "≈0" in text and abs(value) < 0.05


def any_run(world, algo):
    """The method with settings that are drawn by lot, and the dice that drew them."""
    dice, method = random.Random(world + algo), tdsim.METHODS[algo]
    uses, settings = method.settings, {}
    if "n" in uses:
        settings["n"] = dice.choice([1, 3, 12])
    if "target" in uses and dice.random() < 0.6:
        settings["target"] = "optimal:0.3"
        if "correction" in uses:
            corrections = ("ordinary", "per-decision", "control-variate")
            settings["correction"] = dice.choice(method.words.get("correction", corrections))
    if "traces" in uses:
        settings["traces"] = dice.choice(method.words.get("traces", ("accumulating", "dutch")))
    if "order" in uses:
        settings["order"] = dice.choice(["in-place", "synchronous"])
    if method.task is not Task.DYNAMIC_PROGRAMMING:
        settings["max_steps"] = 40
    return start(world, algo=algo, init=dice.choice([0, 1.5]), **settings), dice
