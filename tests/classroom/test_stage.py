"""What the stage draws about the class."""

import itertools

import pytest
import segno

from tdtui.classroom.presenter.card import draw_card
from tdtui.classroom.presenter.room_screen import RoomPicture, in_order
from tdtui.classroom.server.address import Invitation
from tdtui.classroom.state import Attendee, Presence, RoomState
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import BLACK, DARK, LIGHT, WHITE

URL = "http://192.168.100.200:8000"
INVITATION = Invitation("192.168.100.200", 2222, "abcd-efgh", "SHA256:" + "x" * 43, False, URL)
CLASS = RoomState(tuple(Attendee(number, f"student{number}") for number in range(1, 301)))


def card(size, palette=DARK, ascii_only=False) -> Canvas:
    canvas = Canvas(*size, palette.text)
    draw_card(canvas, INVITATION, CLASS, palette, ascii_only=ascii_only)
    return canvas


def test_the_card_accounts_for_every_student_at_any_size() -> None:
    for size in itertools.product((1, 7, 40, 80, 200), (0, 1, 5, 23, 60)):
        text = card(size).text
        if size[0] >= 80 and size[1] >= 23:
            assert all(value in text for _, value in INVITATION.facts)
            assert f"and {300 - text.count('student')} more" in text


@pytest.mark.parametrize(("size", "scale"), [((80, 23), 1), ((120, 39), 2)])
def test_the_qr_code_holds_the_address_and_the_code(size, scale) -> None:
    canvas, halves = card(size), []
    for chars, inks in zip(canvas.chars, canvas.inks, strict=True):
        cells = [
            (char, ink) for char, ink in zip(chars, inks, strict=True) if ink.bg in (BLACK, WHITE)
        ]
        if cells:
            halves.append([ink.bg == BLACK for _, ink in cells])
            halves.append([(ink.fg if char == "▄" else ink.bg) == BLACK for char, ink in cells])
    expected = [list(row) for row in segno.make_qr(f"{URL}/#abcd-efgh").matrix_iter(border=2)]
    assert [row[::scale] for row in halves[::scale]][: len(expected)] == expected


def test_a_qr_code_that_does_not_fit_is_left_out_whole() -> None:
    for canvas in (card((70, 20), LIGHT), card((80, 23), ascii_only=True)):
        assert "▄" not in canvas.text and "larger window" in canvas.text


def test_hands_come_first_in_the_order_that_they_went_up() -> None:
    state = RoomState((
        Attendee(1, "ada"), Attendee(2, "late", hand=7), Attendee(3, "gone", Presence.AWAY, "x", 1),
        Attendee(4, "zed", Presence.IN_COPY), Attendee(5, "soon hand", hand=3),
        Attendee(6, "offers", offered=True),
    ))  # fmt: skip
    assert [each.number for each in in_order(state)] == [5, 2, 6, 4, 1, 3]
    page = RoomPicture(CLASS.attendees, "", 299, ()).draw(DARK, 80, 24).text
    assert "student300" in page and "of 300" in page
