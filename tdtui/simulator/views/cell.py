"""One cell of a grid, at any size from two columns up."""

from typing import NamedTuple

from tdsim.model.layouts import MOVES, CellKind
from tdtui.simulator.views.contents import Face, number_text
from tdtui.terminal.canvas import Canvas, Ink, pad
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import ARROWS, fit, num

READING_ORDER = ("left", "up-left", "down-left", "up", "stay", "down", "up-right", "down-right")


class CellSize(NamedTuple):
    width: int
    height: int

    @property
    def spaced(self) -> bool:
        """Whether there is room for gaps between the cells."""
        return self.width >= 7 and self.height >= 3


class Look(NamedTuple):
    """How one cell is marked."""

    paper: Ink
    badge: str
    band: Ink  # of the row with the badge
    updated_action: str | None = None
    path_action: str | None = None
    second_value: float | None = None  # Double Q-learning shows both tables
    shows_q: bool = False  # a number for each action, where there is room


def arrows_text(actions: list[str], width: int) -> str:
    """Every tied action, or a star if they do not fit."""
    ordered = sorted(actions, key=lambda a: READING_ORDER.index(a) if a in READING_ORDER else 9)
    text = "".join(ARROWS.get(action, action) for action in ordered)
    return text if len(text) <= width else "✳" if len(actions) > 1 else text[:1]


def tile(canvas: Canvas, size: CellSize, paper: Ink, palette: Palette, lines: int = 0) -> Canvas:
    """Paint the cell and give the part that text may use, which has at least `lines` rows."""
    if not size.spaced:
        canvas.fill(paper)
        return canvas
    inside = canvas.part(0, 0, size.width - 1, max(lines, size.height - 1))
    inside.fill(paper)
    if paper.bg and inside.height < size.height:
        edge = "▂" if size.height == 3 else "▄"
        canvas.put(0, size.height - 1, edge * inside.width, Ink(palette.text.bg, paper.bg))
    return inside


def compass_width(actions: tuple[str, ...]) -> int:
    """The cell width that a number for every action needs."""
    return 15 if len(actions) > 4 else 10


def draw_landmark(
    canvas: Canvas, size: CellSize, symbol: str, kind: CellKind, here: bool, palette: Palette
) -> None:
    """A wall, a goal or a hazard: a cell that has no value."""
    if kind.wall:
        tile(canvas, size, palette.wall, palette).fill(palette.wall, " " if palette.smooth else "▓")
        return
    bad = (kind.reward or 0) < -1 or (symbol == "H" and kind.terminal) or (kind.reward == -1)
    ink = palette.hazard if bad or (kind.goto and not kind.reward) else palette.goal
    inside = tile(canvas, size, ink, palette)
    reward = "" if kind.reward is None else "+" * (kind.reward > 0) + num(kind.reward)
    if kind.reward is not None and len(reward) > inside.width - (not size.spaced):
        reward = fit(kind.reward, inside.width - (not size.spaced))
    name = "▼" if kind.goto and bad else symbol
    lines = [name, reward] if reward and inside.height > 1 and reward != symbol else [name]
    top = (inside.height - len(lines)) // 2
    for offset, text in enumerate(lines):
        inside.put(0, top + offset, pad(text, inside.width, "^"), ink)
    if here:
        inside.put(0, inside.height - 1, pad("●", inside.width, "^"), palette.agent)


def draw_state(
    canvas: Canvas, size: CellSize, face: Face, look: Look, mode: str, palette: Palette
) -> None:
    wanted = mode in ("q", "q1", "q2", "policy")
    roomy = size.height >= 4 and size.width >= compass_width(face.actions) + 4
    if size.height >= 3 and (wanted or (roomy and mode == "values" and look.shows_q)):
        inside = tile(canvas, size, look.paper, palette, 3)
        if size.width >= compass_width(face.actions):
            return _draw_compass(inside, face, look, mode)
    _draw_plain(tile(canvas, size, look.paper, palette), size, face, look, mode)


def _draw_plain(inside: Canvas, size: CellSize, face: Face, look: Look, mode: str) -> None:
    width, height = inside.width, inside.height
    room = width - (not size.spaced)
    value = number_text(mode, face.value, min(room, 7)) if face.known else "·"
    best = [look.path_action] if look.path_action else face.best_actions
    if height == 1 or width < 4:
        y = (height - 1) // 2
        value = number_text(mode, face.value, width - 3) if face.known and width >= 6 else ""
        pointer = arrows_text(best, 1 if value else width - 1) or "·"
        text = look.badge + pad(value + pointer, width - 1, ">" if value else "<")
        inside.put(0, y, text, look.band)
        return
    lines = [value]
    if look.second_value is not None and height >= 3 and face.known:
        lines.append(number_text(mode, look.second_value, min(room, 7)))
    top = (height - len(lines)) // 2
    for offset, text in enumerate(lines):
        centred = size.spaced or len(text) < 3
        shown = pad(text, width, "^") if centred else pad(text, room, ">")
        inside.put(0, top + offset, shown, look.paper)
    pointers = pad(arrows_text(best, width - 1), width, "^")
    row = look.badge + (pointers[1:] if pointers[0] == " " else pointers[:-1])
    inside.put(0, min(top + len(lines), height - 1), row, look.band.strong())


def _draw_compass(inside: Canvas, face: Face, look: Look, mode: str) -> None:
    width, top = inside.width, (inside.height - 3) // 2
    diagonal = len(face.actions) > 4
    room = min(6, (width - 2) // 3 if diagonal else (width - 1 - 2 * (width >= 13)) // 2)
    banded = inside.height > 3 or not diagonal  # else every corner holds a number
    if banded:
        align = "^" if inside.height > 3 else "<"
        inside.put(0, inside.height - 1, pad(look.badge, width, align), look.band)
    if not face.known:
        inside.put(width // 2, top + 1, "·", look.paper)
    elif "stay" not in face.actions:
        best = [look.path_action] if look.path_action else face.best_actions
        space = max(1, width - 2 * room - 2)
        inside.centre(top + 1, [(arrows_text(best, space), look.paper.strong())])
    shown = zip(face.actions, face.per_action, face.best, strict=False)
    for action, value, best_one in shown:
        down, right = MOVES.get(action, (0, 0))
        text = number_text(mode, value, room)
        x = (0, (width - len(text)) // 2, width - len(text))[right + 1]
        ink = look.band if banded and top + 1 + down == inside.height - 1 else look.paper
        changed = action == look.updated_action
        inside.put(x, top + 1 + down, text, ink._replace(bold=best_one, underline=changed))
    if not banded and (look.badge != " " or look.path_action):
        inside.put(room if "stay" in face.actions else width // 2, 1, look.badge, look.band)
