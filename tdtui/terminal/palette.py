"""Colours. Each idea has one, and it is the same in the world, the panes and the equation.

Values are shades of one quiet blue, so that the few bright cells are those of the update.
"""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from tdtui.terminal.canvas import Ink

BLACK, WHITE = "#000000", "#ffffff"


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


@lru_cache(maxsize=4096)
def blend(first: str, second: str, share: float) -> str:
    mixed = (round(a + (b - a) * share) for a, b in zip(_rgb(first), _rgb(second), strict=True))
    return "#" + bytes(mixed).hex()


def luminance(colour: str) -> float:
    linear = [(((value / 255) + 0.055) / 1.055) ** 2.4 for value in _rgb(colour)]
    return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])


@lru_cache(maxsize=4096)
def on(background: str) -> Ink:
    """Black or white, whichever stands out more. The contrast is never below 4.5 to 1."""
    return Ink(BLACK if luminance(background) > 0.179 else WHITE, background)


def contrast(first: str, second: str) -> float:
    dark, light = sorted((luminance(first), luminance(second)))
    return (light + 0.05) / (dark + 0.05)


def _quiet(inks: tuple[Ink, ...]) -> tuple[Ink, ...]:
    """Their text fades as far as it stays easy to read, so that marked numbers stand out."""

    def faded(text: str, shade: str) -> Ink:
        texts = (blend(text, shade, share) for share in (0.3, 0.2, 0.1, 0))
        return Ink(next(each for each in texts if contrast(each, shade) >= 4.5), shade)

    return tuple(faded(ink.fg or WHITE, ink.bg or BLACK) for ink in inks)


def _shades(colours: str) -> tuple[Ink, ...]:
    return tuple(map(on, colours.split()))


def _ramp(stops: str, levels: int = 17) -> tuple[Ink, ...]:
    colours = stops.split()
    places = (level / (levels - 1) * (len(colours) - 1) for level in range(levels))
    return tuple(
        on(blend(colours[int(at)], colours[min(int(at) + 1, len(colours) - 1)], at % 1))
        for at in places
    )


@dataclass(frozen=True, eq=False)
class Palette:
    name: str
    # Text on the page
    text: Ink
    dim: Ink
    border: Ink
    reward: Ink
    bootstrap: Ink  # an estimate that is read
    estimate: Ink  # the estimate that is updated
    ratio: Ink
    accent: Ink  # the TD error, the target and the curve
    warning: Ink
    rival: Ink  # the second of two learners
    # Cells
    unvisited: Ink
    wall: Ink
    goal: Ink
    hazard: Ink
    agent: Ink
    path: Ink
    passed: Ink
    updated: Ink
    read: Ink
    heat: tuple[Ink, ...]  # low to high; the higher, the further from the page's colour
    diverging: tuple[Ink, ...]
    traced: tuple[Ink, ...]  # weaker forms of `updated`, the faintest first
    edge: str | None  # the colour of the lines between cells
    smooth: bool = True  # colours can be mixed
    blocks: bool = True  # the terminal has block characters, such as ▀

    @property
    def title(self) -> Ink:
        return self.text.strong()

    @property
    def cursor(self) -> Ink:
        return self.chip(self.ratio if self.smooth else self.warning)

    @property
    def band(self) -> Ink:
        """Text on a patch that is just set off from the page."""
        return self.text._replace(bg=self.unvisited.bg)

    @property
    def learners(self) -> tuple[Ink, Ink]:
        return self.accent, self.rival

    @property
    def series(self) -> tuple[Ink, ...]:
        """For curves that only need telling apart."""
        ideas = self.accent, self.bootstrap, self.estimate, self.reward, self.ratio, self.warning
        return (*ideas, self.text, self.dim) if self.text.fg else (self.text,)

    def chip(self, ink: Ink) -> Ink:
        """A label on a patch of this ink's colour."""
        return on(ink.fg).strong() if ink.fg else Ink(bold=True, reverse=True)


def _palette(name: str, page: str, inks: str, cells: str, **rest: Any) -> Palette:
    """`inks` and `cells` list colours in the order of the palette's fields."""
    texts = [Ink(colour, page) for colour in inks.split()]
    blank, wall, goal, hazard, agent, path, passed, updated, read = _shades(cells)
    fields: list[Any] = [*texts, Ink(texts[1].fg, blank.bg), wall, goal.strong(), hazard]
    fields += [agent.strong(), path, passed, updated.strong(), read.strong()]
    return Palette(name, *fields, **{"edge": page, **rest})


DARK = _palette(
    "dark",
    "#0f131a",
    inks="#e3e8f0 #a1acc0 #39435a #8fe388 #ffbe5c #ff8ac9 #b9a4ff #6fd3ff #ff7b72 #f2ee8a",
    cells="#1e2531 #566079 #57d163 #6b1f2a #ffffff #2e7d46 #8793a8 #ff8ac9 #ffbe5c",
    heat=_quiet(_ramp("#1b2147 #1e3566 #1d4f82 #166c8d")),
    diverging=_ramp("#5aa9f0 #2c5584 #262c38 #8a4a2b #f08c4a"),
    traced=_ramp("#4a2f57 #b8588f", 5),
)
LIGHT = _palette(
    "light",
    WHITE,
    inks="#14181f #566072 #b9c1cf #16752b #a35400 #c2187a #5b3fc4 #0a62b0 #c4211c #3d3d14",
    cells="#eff0f2 #59627a #2fb344 #f0a8a0 #14181f #9fdfa4 #aab2c0 #d01f80 #ffb340",
    heat=_quiet(_ramp("#dfe8f8 #bcd8f2 #8fc1e8 #5aa7dc")),
    diverging=_ramp("#2f79c4 #9cc3e8 #ececea #f2b88f #d1601a"),
    traced=_ramp("#fbe3f0 #ffa8d4", 5),
)
# Rounding the colours above to the nearest of 256 would merge shades, so these are from that set.
DARK_256 = _palette(
    "dark",
    "#121212",
    inks="#e4e4e4 #a8a8a8 #444444 #87d787 #ffaf5f #ff87d7 #afafff #5fd7ff #ff5f5f #ffff87",
    cells="#262626 #626262 #5fd75f #870000 #ffffff #008700 #949494 #ff87d7 #ffaf5f",
    heat=_shades("#00005f #000087 #005f87 #005faf #0087af"),
    diverging=_shades("#5fafff #005faf #303030 #875f00 #ff875f"),
    traced=_shades("#5f005f #87005f #af5f87"),
)
LIGHT_256 = _palette(
    "light",
    WHITE,
    inks="#121212 #585858 #bcbcbc #008700 #af5f00 #d70087 #5f00d7 #005faf #d70000 #5f5f00",
    cells="#e4e4e4 #626262 #00af5f #ffafaf #121212 #afffaf #b2b2b2 #d70087 #ffaf5f",
    heat=_shades("#d7d7ff #afd7ff #87d7ff #87afff #5fafff"),
    diverging=_shades("#0087d7 #afd7ff #e4e4e4 #ffd7af #d75f00"),
    traced=_shades("#ffd7ff #ffafd7"),
)
# The sixteen standard colours, by the values that Rich knows them by.
BASIC = _palette(
    "basic",
    BLACK,
    inks="#ffffff #aaaaaa #555555 #55ff55 #ffff55 #ff55ff #00aaaa #55ffff #ff5555 #ffffff",
    cells="#000000 #555555 #55ff55 #aa0000 #ffffff #00aa00 #aaaaaa #ff55ff #ffff55",
    heat=_shades("#0000aa #5555ff #00aaaa"),
    diverging=_shades("#5555ff #0000aa #000000 #aa0000 #ff5555"),
    traced=_shades("#aa00aa"),
    edge="#555555",
    smooth=False,
)
_PLAIN, _BOLD, _REVERSE = Ink(), Ink(bold=True), Ink(bold=True, reverse=True)
MONO = Palette(
    "mono", _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _BOLD, _PLAIN,
    unvisited=_PLAIN, wall=_PLAIN, goal=_BOLD, hazard=_PLAIN, agent=_REVERSE,
    path=Ink(reverse=True), passed=_BOLD, updated=_REVERSE, read=_REVERSE,
    heat=(_PLAIN,), diverging=(_PLAIN,), traced=(_BOLD,), edge=None, smooth=False,
)  # fmt: skip
THEMES = {"dark": DARK, "light": LIGHT}
_THEMES_256 = {"dark": DARK_256, "light": LIGHT_256}


@cache
def palette_for(theme: str, colours: str | None, ascii_only: bool = False) -> Palette:
    """`colours` is Rich's name for what the terminal can show, or None for no colour."""
    palettes = {None: MONO, "standard": BASIC, "windows": BASIC, "256": _THEMES_256[theme]}
    palette = palettes.get(colours, THEMES[theme])
    return replace(palette, blocks=False) if ascii_only else palette
