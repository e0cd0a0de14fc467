"""What the classroom draws round the simulator: its lines of status, and the joining card."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tdtui.classroom.server.address import Invitation
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Ink, Line, Rect, width_of, wrap
from tdtui.terminal.hints import draw_keys
from tdtui.terminal.palette import Palette

WATCHER_KEYS = (
    ("t", "theme"), ("k", "colours"), ("a", "ASCII"), ("c", "your own copy"), ("q", "leave")
)  # fmt: skip
CARD_WIDTH, LABEL_WIDTH = 76, 10


class Student(NamedTuple):
    name: str
    has_copy: bool


def blank(palette: Palette, width: int, height: int) -> Canvas:
    canvas = Canvas(width, height, palette.text)
    canvas.centre(height // 2, [("Waiting for the stage…", palette.dim)])
    return canvas


def with_last_row(canvas: Canvas, y: int, ink: Ink) -> tuple[Canvas, Canvas]:
    """The rows above `y` with an empty one under them, and that row."""
    whole = Canvas(canvas.width, 1, ink)
    whole.chars[:0], whole.inks[:0] = canvas.chars[:y], canvas.inks[:y]
    whole.height, whole.hotspots = y + 1, canvas.hotspots
    return whole, whole.part(0, y, canvas.width, 1)


def with_watcher_line(canvas: Canvas, message: str, palette: Palette) -> Canvas:
    """The stage's keys are of no use to a watcher, so theirs take that row."""
    ink = palette.chip(palette.accent).strong(False) if message else palette.text
    whole, row = with_last_row(canvas, canvas.height - 1, ink)
    row.hotspots = []
    if message:
        row.put(1, 0, message, ink)
        return whole
    x = row.put(0, 0, " watching ", palette.chip(palette.reward)) if row.width >= 40 else 0
    keys = WATCHER_KEYS
    if row.width >= 72:  # with room for all, the one that matters comes first
        keys = (keys[3], *keys[:3], keys[4])
    draw_keys(row.part(x, 0, row.width, 1), keys, palette)
    return whole


Hints = list[tuple[str, str]]


def take_hints(canvas: Canvas, palette: Palette) -> Hints:
    """Clear the last row's hints and give them, so that they can be set out with something else."""
    y = canvas.height - 1
    spots = [spot for spot in canvas.hotspots if spot[0].y == y and spot[1][0] == "key"]
    hints = []
    for rect, (_, key) in spots:
        text = "".join(canvas.chars[y][rect.x : rect.x + rect.width])
        if not text.startswith(f"{key} "):  # a notice lies over them
            return []
        hints.append((key, text.removeprefix(f"{key} ")))
    if hints:
        canvas.hotspots[:] = [spot for spot in canvas.hotspots if spot not in spots]
        canvas.part(0, y, canvas.width, 1).fill(palette.text)
    return hints


def draw_copy_hints(row: Canvas, hints: Hints, palette: Palette, *, slowed: bool) -> None:
    label = " slowed to your share " if slowed else " own copy "
    x = row.put(0, 0, label, palette.chip(palette.bootstrap)) if row.width >= 50 else 0
    hints = [(key, "back to the stage" if text == "quit" else text) for key, text in hints]
    draw_keys(row.part(x, 0, row.width - x - 1, 1), hints, palette)


def draw_stage_hints(
    row: Canvas, hints: Hints, code: str, students: Sequence[Student], palette: Palette
) -> None:
    tag = [
        ("code ", palette.dim), (code, palette.bootstrap.strong()),
        (f"  {len(students)} in", palette.reward),
        ("  @", palette.accent.strong()), (" class", palette.dim),
    ]  # fmt: skip
    tag = tag if width_of(tag) + 20 <= row.width else []
    draw_keys(row.part(0, 0, row.width - width_of(tag) - 3, 1), hints, palette)
    row.right(0, tag, 1)


def _on_band(line: Line, palette: Palette) -> Line:
    return [(text, ink._replace(bg=palette.unvisited.bg)) for text, ink in line]


def _draw_band(row: Canvas, wordings: Sequence[tuple[Line, Line]], palette: Palette) -> None:
    """The first pair of left and right that fits."""
    fitting = (pair for pair in wordings if sum(map(width_of, pair)) + 2 <= row.width)
    left, right = next(fitting, wordings[-1])
    row.fill(palette.unvisited)
    row.line(0, 0, left)
    row.right(0, _on_band(right, palette), 1)


def draw_copy_band(row: Canvas, palette: Palette, *, slowed: bool) -> None:
    chip = (" your own copy ", palette.chip(palette.bootstrap))
    note = (" Nobody else sees what you do here.", palette.dim)
    if slowed:
        note = (" Slowed to your share of the processor.", palette.bootstrap)
    back = [("q", palette.accent.strong()), (" back to the stage", palette.dim)]
    wordings = [([chip, *_on_band([note], palette)], back), ([chip], back), ([], back)]
    _draw_band(row, wordings, palette)
    row.clickable(Rect(row.width - width_of(back) - 1, 0, width_of(back), 1), "key", "q")


def headcount(students: Sequence[Student]) -> str:
    copies = sum(student.has_copy for student in students)
    own = f", {copies} on {'own copies' if copies > 1 else 'an own copy'}" * (copies > 0)
    return f"{len(students) - copies} watching{own}"


def draw_stage_band(
    row: Canvas, invitation: Invitation, students: Sequence[Student], palette: Palette
) -> None:
    dim, key = palette.dim, palette.accent.strong()
    code = [("  code ", dim), (invitation.code, palette.bootstrap.strong())]
    join = _on_band([(f" {invitation.command}", palette.text), *code], palette)
    card, call = [("  @", key), (" class", dim)], [("  !", key), (" call back", dim)]
    full, brief = (headcount(students), palette.reward), (f"{len(students)} in", palette.reward)
    rights: list[Line] = [[full, *card, *call], [full, *card], [brief, *card]]
    if any(student.has_copy for student in students):
        rights[1:2] = [[brief, *card, *call]]
    wordings = [(join, right) for right in rights]
    _draw_band(row, [*wordings, (_on_band(code, palette), rights[-1])], palette)


def _name_rows(students: Sequence[Student], width: int, room: int, palette: Palette) -> list[Line]:
    rows: list[list[tuple[str, Ink]]] = []
    for index, student in enumerate(students):
        text = student.name + "*" * student.has_copy + "  "
        reserved = len("and 1,000 more") * (len(rows) == room)
        if not rows or width_of(rows[-1]) + width_of(text) + reserved > width + 2:
            if len(rows) == room:
                rows[-1].append((f"and {len(students) - index:,} more", palette.dim))
                break
            rows.append([])
        rows[-1].append((text, palette.bootstrap if student.has_copy else palette.text))
    return [[*row[:-1], (row[-1][0].rstrip(), row[-1][1])] for row in rows]


def draw_card(
    canvas: Canvas, invitation: Invitation, students: Sequence[Student], palette: Palette
) -> None:
    """How to join and who has, over the middle of the stage."""
    width = min(CARD_WIDTH, canvas.width)
    inner = max(LABEL_WIDTH + 2, width - 6)
    inks = {"Code": palette.bootstrap.strong(), "Host key": palette.dim}
    rows: list[Line] = [[]]
    for label, value in invitation.facts:
        for index, part in enumerate(wrap(value, inner - LABEL_WIDTH)):
            heading = ("" if index else label).ljust(LABEL_WIDTH)
            rows.append([(heading, palette.dim), (part, inks.get(label, palette.title))])
    advice = palette.warning if invitation.loopback else palette.text
    rows += [[], *([(line, advice)] for line in wrap(invitation.advice, inner)), []]
    legend = " (*)" * any(student.has_copy for student in students)
    count = headcount(students) if students else "Nobody has joined yet."
    rows.append([(count, palette.reward if students else palette.dim), (legend, palette.dim)])
    rows += [*_name_rows(students, inner, max(1, canvas.height - len(rows) - 5), palette), []]

    height = min(len(rows) + 2, canvas.height)
    x, y = (canvas.width - width) // 2, (canvas.height - height) // 2
    for inks_of_row in canvas.inks[: canvas.height]:  # the stage fades behind the card
        inks_of_row[:] = [palette.border] * canvas.width
    canvas.part(x - 2, y, width + 4, height).fill(palette.text)
    key, dim = palette.accent.strong(), palette.dim
    footer = [("@", key), (" hide or show  ", dim), ("!", key), (" call everyone back", dim)]
    box = canvas.part(x, y, width, height)
    lit = replace(palette, border=palette.accent)
    inside = pane(box, lit, [("Join the class", key)], footer=[footer, footer[:2]], margin=2)
    for offset, row in enumerate(rows):
        inside.line(0, offset, row)
