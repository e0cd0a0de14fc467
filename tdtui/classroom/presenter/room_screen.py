"""The list of the room: who is watching, who is in a copy and where, and who has a hand up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from textual.binding import Binding, BindingType

from tdtui.classroom.presenter.card import headcount
from tdtui.classroom.state import Attendee, Presence, RoomState
from tdtui.screens.drawn import DrawnScreen
from tdtui.screens.picture import Picture
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Rect, Spot, pad, width_of
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette

WIDEST = 110
ORDER = (Presence.IN_COPY, Presence.WATCHING, Presence.AWAY)


class Presenter(Protocol):
    state: RoomState

    def lower_hand(self, student: Attendee) -> None: ...

    def show_copy_of(self, student: Attendee) -> None: ...


def _hand(student: Attendee) -> int:
    return student.hand * (student.presence is not Presence.AWAY)


def in_order(state: RoomState) -> list[Attendee]:
    """Hands in the order in which they went up, then offers, copies, watchers and the absent."""

    def rank(each: Attendee) -> tuple[object, ...]:
        hand = _hand(each)
        return not hand, hand, not each.offered, ORDER.index(each.presence), each.name.casefold()

    return sorted(state.attendees, key=rank)


def _row(student: Attendee, names: int, chosen: bool, palette: Palette) -> Line:
    doing = {Presence.IN_COPY: "in a copy", Presence.WATCHING: "watching", Presence.AWAY: "away"}
    inks = {Presence.IN_COPY: palette.bootstrap, Presence.WATCHING: palette.text}
    flags = ["hand"] * bool(_hand(student)) + ["offer"] * student.offered
    parked = "parked: " * (student.presence is not Presence.IN_COPY and bool(student.where))
    return [
        (f" {pad(student.name, names)} ", palette.chip(palette.accent) if chosen else palette.text),
        (f" {', '.join(flags):<12}", palette.estimate.strong()),
        (f"{doing[student.presence]:<11}", inks.get(student.presence, palette.dim)),
        (parked + student.where, palette.dim if parked else palette.text),
    ]


@dataclass(frozen=True)
class RoomPicture:
    students: Sequence[Attendee]
    summary: str
    chosen: int  # an index into `students`
    hints: Hints

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        canvas, students = Canvas(width, height, palette.text), self.students
        columns, room = min(width, WIDEST), max(1, height - 3)
        top = self.chosen // room * room
        last = min(top + room, len(students))
        place = f"{top + 1}–{last} of {len(students)}"
        inside = pane(
            canvas.part((width - columns) // 2, 0, columns, height - 1), palette,
            [("The room", palette.accent.strong())], aside=[[(self.summary, palette.reward)]],
            footer=[[(place, palette.dim)]] * (len(students) > room),
        )  # fmt: skip
        names = max((width_of(each.name) for each in students), default=0)
        for y, student in enumerate(students[top:last]):
            inside.line(0, y, _row(student, names, top + y == self.chosen, palette))
            inside.clickable(Rect(0, y, inside.width, 1), Spot.STUDENT, str(student.number))
        if not students:
            inside.put(0, 0, "Nobody has joined yet.", palette.dim)
        draw_keys(canvas.part(0, height - 1, width, 1), self.hints, palette)
        return canvas


class RoomScreen(DrawnScreen):
    """Watchers go on seeing `behind`, the screen that this one covers."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,number_sign", "dismiss"),
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "move(-20)"),
        Binding("pagedown,space", "move(20)"),
        Binding("enter", "show"),
        Binding("h", "lower_hand"),
        Binding("X", "app.export_answers"),
        Binding("t", "app.switch_theme"),
    ]

    def __init__(self, presenter: Presenter, behind: DrawnScreen) -> None:
        super().__init__()
        self._presenter, self._behind = presenter, behind
        self._number = 0  # the chosen student's, so that the choice follows them as the list moves

    def _list(self) -> tuple[list[Attendee], int]:
        students = in_order(self._presenter.state)
        index = next((i for i, each in enumerate(students) if each.number == self._number), 0)
        self._number = students[index].number if students else 0
        return students, index

    def _chosen(self) -> Attendee:
        students, index = self._list()
        return students[index] if students else Attendee(0, "")

    def picture(self) -> RoomPicture:
        state, (students, index), chosen = self._presenter.state, self._list(), self._chosen()
        hints = [("enter", "show their copy")] * chosen.offered
        hints += [("h", "lower hand")] * bool(_hand(chosen)) + [("↑↓", "choose")] * (
            len(students) > 1
        )
        hints += [("X", "export answers")] * bool(state.answers)
        return RoomPicture(students, headcount(state), index, (*hints, ("esc", "close")))

    def shared_picture(self) -> Picture:
        return self._behind.shared_picture()

    def action_move(self, distance: int) -> None:
        students, index = self._list()
        if students:
            self._number = students[max(0, min(index + distance, len(students) - 1))].number
            self.redraw()

    def clicked(self, kind: Spot, name: str) -> None:
        self._number = int(name)
        self.redraw()

    def action_lower_hand(self) -> None:
        self._presenter.lower_hand(self._chosen())
        self._number = 0  # on to the next hand

    def action_show(self) -> None:
        if (chosen := self._chosen()).offered:
            self.dismiss()
            self._presenter.show_copy_of(chosen)
