"""The stage's last row: the class code, the head count, and who wants the instructor's eye."""

from tdtui.classroom.band import draw_band
from tdtui.classroom.presenter.card import headcount
from tdtui.classroom.server.address import Invitation
from tdtui.classroom.state import Presence, RoomState
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Canvas, Line, Span, width_of
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import plural


def _key(key: str, label: str, palette: Palette) -> list[Span]:
    return [(f"  {key}", palette.accent.strong()), (f" {label}", palette.dim)]


def _calls(state: RoomState, palette: Palette) -> list[Span]:
    hands = sum(bool(each.hand) for each in state.connected)
    offers = sum(each.offered for each in state.attendees)
    counts = [plural(hands, "hand")] * (hands > 0) + [plural(offers, "offer")] * (offers > 0)
    chip = (f" {', '.join(counts)} ", palette.chip(palette.estimate))
    return [("  ", palette.text), chip] if counts else []


def draw_shared_row(
    row: Canvas, hints: Hints, code: str, state: RoomState, palette: Palette
) -> None:
    calls = _calls(state, palette)
    brief = [("code ", palette.dim), (code, palette.bootstrap.strong())]
    counted = [*brief, *(calls or [(f"  {len(state.connected)} in", palette.reward)])]
    full = [*counted, *(_key("#", "room", palette) if calls else _key("@", "join", palette))]
    # A question or a page needs all of its few keys. The simulator has more than could ever fit.
    needed = sum(width_of(key + label) + 3 for key, label in hints)
    needed = needed if hints[-1][0] == "esc" else min(needed, row.width * 3 // 5)
    tag = first_that_fits([full, counted, brief], row.width - needed - 3)
    draw_keys(row.part(0, 0, row.width - width_of(tag) - 3 * bool(tag), 1), hints, palette)
    row.right(0, tag, 1)


def draw_own_row(
    row: Canvas, invitation: Invitation, state: RoomState, palette: Palette, *, g_asks: bool
) -> None:
    code = [("  code ", palette.dim), (invitation.code, palette.bootstrap.strong())]
    join = [(f" {invitation.url or invitation.command}", palette.text), *code]
    ask = _key("g", "ask", palette) * g_asks
    keys = [*_calls(state, palette), *ask, *_key("#", "room", palette), *_key("@", "join", palette)]
    call = _key("!", "call back", palette) * (state.count(Presence.IN_COPY) > 0)
    full, brief = (headcount(state), palette.reward), (f"{len(state.connected)} in", palette.reward)
    rights: list[Line] = [[full, *keys, *call], [brief, *keys, *call], [brief, *keys]]
    draw_band(row, [*((join, right) for right in rights), (code, rights[-1])], palette)
