"""The card that says how to join and who has, over the middle of the stage."""

from collections.abc import Sequence
from dataclasses import replace

from tdtui.classroom.presenter.qr import Modules, draw_qr, qr_modules, qr_size
from tdtui.classroom.server.address import Invitation
from tdtui.classroom.state import Attendee, Presence, RoomState
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Span, width_of, wrap
from tdtui.terminal.palette import Palette

TEXT_WIDTH, LEAST_TEXT_WIDTH, LABEL_WIDTH = 70, 38, 10


def headcount(state: RoomState) -> str:
    copies = state.count(Presence.IN_COPY)
    own = f", {copies} in {'copies' if copies > 1 else 'a copy'}" * (copies > 0)
    return f"{state.count(Presence.WATCHING)} watching{own}"


def _name_rows(students: Sequence[Attendee], width: int, room: int, palette: Palette) -> list[Line]:
    rows: list[list[Span]] = []
    for index, student in enumerate(students):
        text = student.name + "  "
        reserved = len("and 1,000 more") * (len(rows) == room)
        if not rows or width_of(rows[-1]) + width_of(text) + reserved > width + 2:
            if len(rows) == room:
                rows[-1].append((f"and {len(students) - index:,} more", palette.dim))
                break
            rows.append([])
        rows[-1].append((text, palette.text))
    return [[*row[:-1], (row[-1][0].rstrip(), row[-1][1])] for row in rows]


def _fact_rows(facts: Sequence[tuple[str, str]], width: int, palette: Palette) -> list[Line]:
    """Labels go above their values if any value would not fit beside its own."""
    inks = {"Code": palette.bootstrap.strong(), "Host key": palette.dim}
    beside = all(LABEL_WIDTH + len(value) <= width for _, value in facts)
    rows: list[Line] = []
    for label, value in facts:
        ink = inks.get(label, palette.title)
        if beside:
            rows.append([(label.ljust(LABEL_WIDTH), palette.dim), (value, ink)])
        else:
            rows += [[(label, palette.dim)], *([(part, ink)] for part in wrap(value, width)), ()]
    return rows if beside else rows[:-1]


def _qr_scale(modules: Modules, canvas: Canvas, *, ascii_only: bool) -> int:
    """The largest that fits, or 0. An odd one needs half blocks, which ASCII lacks."""
    for scale in (4, 2) if ascii_only else (4, 3, 2, 1):
        columns, rows = qr_size(modules, scale)
        if columns + LEAST_TEXT_WIDTH + 7 <= canvas.width and rows + 3 <= canvas.height:
            return scale
    return 0


def draw_card(
    canvas: Canvas, invitation: Invitation, state: RoomState, palette: Palette, *, ascii_only: bool
) -> None:
    modules = qr_modules(invitation.link) if invitation.url else ()
    scale = _qr_scale(modules, canvas, ascii_only=ascii_only) if modules else 0
    qr_columns, qr_rows = qr_size(modules, scale)
    width = min(TEXT_WIDTH + 6 + qr_columns + bool(scale), canvas.width)
    inner = max(2, width - 6 - qr_columns - bool(scale))

    *facts, host_key = invitation.facts
    # Beside a QR code the fingerprint would be broken, so it goes under both.
    last_rows = _fact_rows([host_key], width - 6, palette) if scale else []
    rows: list[Line] = [(), *_fact_rows(facts if scale else invitation.facts, inner, palette), ()]
    advice = palette.warning if invitation.loopback else palette.text
    rows += [[(line, advice)] for line in wrap(invitation.advice, inner)]
    if modules and not scale:
        rows += [[(line, palette.dim)] for line in wrap("A larger window shows a QR code.", inner)]
    students = state.connected
    count = headcount(state) if students else "Nobody has joined yet."
    rows += [(), [(count, palette.reward if students else palette.dim)]]
    room = max(qr_rows, canvas.height - 4 - len(last_rows)) - len(rows) - 1
    rows += [*_name_rows(students, inner, max(1, room), palette), ()]
    rows += [()] * (qr_rows - len(rows)) + last_rows

    height = min(len(rows) + 2, canvas.height)
    x, y = (canvas.width - width) // 2, (canvas.height - height) // 2
    for chars, inks in zip(canvas.chars[: canvas.height], canvas.inks, strict=False):
        # The stage fades behind the card. Large digits are partly background, and would break up.
        chars[:] = [" " if char in ("▄", "▀") else char for char in chars]
        inks[:] = [palette.border] * canvas.width
    canvas.part(x - 2, y, width + 4, height).fill(palette.text)
    key, dim = palette.accent.strong(), palette.dim
    footer = [
        ("@", key), (" hide or show  ", dim), ("g", key), (" ask  ", dim),
        ("#", key), (" the room  ", dim), ("!", key), (" call everyone back", dim),
    ]  # fmt: skip
    box, lit = canvas.part(x, y, width, height), replace(palette, border=palette.accent)
    inside = pane(box, lit, [("Join the class", key)], footer=[footer, footer[:2]], margin=2)
    for offset, row in enumerate(rows):
        inside.line(0, offset, row)
    if scale:
        draw_qr(inside.part(inside.width - qr_columns, 0, qr_columns, qr_rows), modules, scale)
