"""Colours. Each idea has one, and it is the same in the world, the panes and the equation."""

from dataclasses import dataclass
from functools import lru_cache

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


def _ramp(stops: str, levels: int = 33) -> tuple[Ink, ...]:
    colours = stops.split()
    places = (level / (levels - 1) * (len(colours) - 1) for level in range(levels))
    return tuple(
        on(blend(colours[int(at)], colours[min(int(at) + 1, len(colours) - 1)], at % 1))
        for at in places
    )


@dataclass(frozen=True, eq=False)
class Palette:
    name: str
    text: Ink
    dim: Ink
    border: Ink
    reward: Ink
    bootstrap: Ink
    estimate: Ink
    ratio: Ink
    accent: Ink  # the TD error, the target and the curve
    warning: Ink
    series: tuple[Ink, ...]
    heat: tuple[Ink, ...]  # low to high, rising or falling steadily in lightness
    diverging: tuple[Ink, ...]
    unvisited: Ink
    wall: Ink
    goal: Ink
    hazard: Ink
    agent: Ink
    path: Ink
    updated: Ink
    read: Ink
    smooth: bool = True  # colours can be mixed

    @property
    def title(self) -> Ink:
        return self.text.strong()

    @property
    def cursor(self) -> Ink:
        return self.chip(self.ratio if self.smooth else self.warning)

    def chip(self, ink: Ink) -> Ink:
        """A label on a patch of this ink's colour."""
        return on(ink.fg).strong() if ink.fg else Ink(bold=True, reverse=True)

    def tint(self, ink: Ink, towards: Ink, share: float) -> Ink:
        if not (self.smooth and ink.bg and towards.bg):
            return ink
        return on(blend(ink.bg, towards.bg, round(share, 2)))


def _palette(name: str, paper: str, inks: str, patches: str, **rest: object) -> Palette:
    text, dim, border, reward, bootstrap, estimate, ratio, accent, warning = (
        Ink(colour, paper) for colour in inks.split()
    )
    blank, wall, goal, hazard, agent, path, updated, read = patches.split()
    series = (accent, bootstrap, estimate, reward, ratio, warning, text, dim)
    return Palette(
        name, text, dim, border, reward, bootstrap, estimate, ratio, accent, warning, series,
        unvisited=Ink(dim.fg, blank), wall=Ink(border.fg, wall), goal=on(goal).strong(),
        hazard=on(hazard), agent=on(agent).strong(), path=on(path).strong(),
        updated=on(updated).strong(), read=on(read), **rest,  # type: ignore[arg-type]
    )  # fmt: skip


DARK = _palette(
    "dark",
    "#0f131a",
    inks="#e3e8f0 #8d99ad #3d4860 #8fe388 #ffbe5c #ff8ac9 #b9a4ff #6fd3ff #ff7b72",
    patches="#1a202b #3d4860 #57d163 #6b1f2a #ffffff #fff07a #ff8ac9 #ffbe5c",
    heat=_ramp("#23204f #2f3f7e #2c6496 #2b8a9f #45b0a6 #8fd6b7"),
    diverging=_ramp("#5aa9f0 #2c5584 #262c38 #8a4a2b #f08c4a"),
)
LIGHT = _palette(
    "light",
    "#ffffff",
    inks="#14181f #566072 #a9b2c2 #16752b #a35400 #c2187a #5b3fc4 #0a62b0 #c4211c",
    patches="#f0f2f5 #59627a #2fb344 #f3b4b4 #14181f #ffe838 #ff8ac9 #ffbe5c",
    heat=_ramp("#3b4a97 #3f78b5 #55a3c4 #82c8cc #b6e3d4 #e2f5dd"),
    diverging=_ramp("#2f79c4 #9cc3e8 #f4f4f2 #f2b88f #d1601a"),
)
# The sixteen standard colours, by the values that Rich knows them by.
BASIC = _palette(
    "basic",
    BLACK,
    inks="#ffffff #aaaaaa #555555 #55ff55 #ffff55 #ff55ff #5555ff #55ffff #ff5555",
    patches="#000000 #555555 #00aa00 #aa0000 #ffffff #55ff55 #ff55ff #ffff55",
    heat=tuple(map(on, ("#0000aa", "#5555ff", "#00aaaa", "#55ffff"))),
    diverging=tuple(map(on, ("#5555ff", "#0000aa", BLACK, "#aa0000", "#ff5555"))),
    smooth=False,
)
_PLAIN, _BOLD = Ink(), Ink(bold=True)
MONO = Palette(
    "mono", _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _PLAIN, _BOLD, (_PLAIN,),
    heat=(_PLAIN,), diverging=(_PLAIN,), unvisited=_PLAIN, wall=_PLAIN, goal=_BOLD, hazard=_PLAIN,
    agent=Ink(bold=True, reverse=True), path=Ink(reverse=True),
    updated=Ink(bold=True, underline=True), read=_BOLD, smooth=False,
)  # fmt: skip
THEMES = {"dark": DARK, "light": LIGHT}


def palette_for(theme: str, colours: str | None) -> Palette:
    """`colours` is Rich's name for what the terminal can show, or None for no colour."""
    if colours is None:
        return MONO
    return BASIC if colours in ("standard", "windows") else THEMES[theme]
