"""A state in the backup diagram: a card, or a tile for each of its moves."""

from tdsim.model.layouts import MOVES
from tdtui.simulator.close_up.nodes import Node, row_at_the_time
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Canvas, Ink, clip, width_of
from tdtui.terminal.palette import Palette, on
from tdtui.terminal.symbols import arrow, brief


def _fill_with(canvas: Canvas, lines: list[tuple[str, bool]], ink: Ink) -> None:
    """Centred lines, each bold or not."""
    canvas.fill(ink)
    lines = lines[: canvas.height]
    for y, (text, bold) in enumerate(lines, (canvas.height - len(lines)) // 2):
        canvas.centre(y, [(clip(text, canvas.width), ink.strong(bold))])


def action_prefix(action: str) -> str:
    """To stand before its value. An action that is itself a number needs a colon."""
    return f"{arrow(action)}{':' * action[-1:].isdigit()} "


def draw_card(canvas: Canvas, node: Node, palette: Palette) -> None:
    mark = node.mark
    ink = mark.role.ink(palette) if mark else palette.passed if node.live else palette.unvisited
    ink = palette.wall if node.terminal else palette.agent if node.agent and not mark else ink
    lines = [node.state]
    if mark and mark.value is not None:
        prefix = action_prefix(mark.actions[0]) if len(mark.actions) == 1 and not mark.row else ""
        number = brief(mark.value, canvas.width)
        lines.append(prefix * (width_of(prefix + number) <= canvas.width - 2) + number)
    lines += [mark.role.label] if mark else ["the end"] * node.terminal
    texts = [(text, place > 0 or len(lines) == 1) for place, text in enumerate(lines)]
    _fill_with(canvas, texts, ink._replace(reverse=ink.reverse or not ink.bg))


def draw_tiles(canvas: Canvas, node: Node, subject: Subject) -> None:
    """All the state's action values, with the one that matters in colour, and its name below."""
    palette, mark = subject.palette, node.mark
    if not (mark and mark.value is not None):
        return draw_card(canvas.part(0, 0, canvas.width, canvas.height - 1), node, palette)
    ink, row = mark.role.ink(palette), row_at_the_time(subject, node.state, mark.table)
    row |= dict(zip(mark.actions, mark.row or [mark.value], strict=False))
    shade = palette.heat[len(palette.heat) // 3].bg
    other = on(shade) if shade else palette.text
    width, height = canvas.width // 3, (canvas.height - 1) // 3
    canvas.part(0, 0, canvas.width, 3 * height).fill(palette.band)
    _fill_with(canvas.part(width, height, width, height), [(node.state, True)], palette.band)
    for action, value in row.items():
        (down, right), marked = MOVES[action], action in mark.actions
        texts = [arrow(action), brief(value, width - 2)]
        texts = [" ".join(texts)] if height == 1 else texts[:: -1 if down > 0 else 1]
        tile = canvas.part((right + 1) * width, (down + 1) * height, width, height)
        _fill_with(tile, [(text, marked) for text in texts], ink if marked else other)
    chip, name = (f" {mark.role.label} ", ink), (f" {mark.name}", palette.title)
    canvas.centre(canvas.height - 1, first_that_fits([[chip, name], [chip]], canvas.width))
