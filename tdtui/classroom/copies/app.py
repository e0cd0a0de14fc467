"""A student's own simulator."""

import json
import socket
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.driver import Driver

from tdtui.classroom.band import BandedApp, draw_band
from tdtui.classroom.controls import Field, code_label
from tdtui.classroom.copies.confinement import Meter
from tdtui.classroom.copies.driver import Channel, channel_driver, pretend_to_be
from tdtui.classroom.copies.messages import (
    FromCopy,
    Notice,
    Request,
    Save,
    SavedCopy,
    Standing,
    Status,
    ToCopy,
)
from tdtui.classroom.copies.place import Place, place_of, position_of, reopened, saved_copy
from tdtui.classroom.terminal import Terminal
from tdtui.editor.mid_run import edit_mid_run
from tdtui.editor.policy_screen import PolicyScreen, paint_policy
from tdtui.editor.screen import EditorScreen
from tdtui.questions.answers import names_of
from tdtui.questions.screen import QuestionScreen
from tdtui.screens.action import Action
from tdtui.screens.dialogs import Choice, Reply
from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import Canvas, Line, Rect, Spot, width_of
from tdtui.terminal.hints import Hints, draw_keys

STATUS_SECONDS = 1.0  # between reports of how far a running copy has got
TITLES = {"app.quit": "Back to the stage", "app.save_run": "Take your run home"}
WITHOUT_BUTTONS = {"q", "S", "@", "+", "-", ":", "esc"}  # the page has its own, or no need of one
TYPING_HINTS = (("enter", "accept"), ("esc", "cancel"), ("↑↓", "move"))


class CopyApp(BandedApp):
    QUIT_HINT: ClassVar[str] = "back to the stage"
    ACTIONS: ClassVar[tuple[Action, ...]] = (
        Action("General", "app.class_menu", "at", "@", "Raise a hand, or offer this copy"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [action.binding for action in ACTIONS]

    def __init__(
        self, saved: SavedCopy, terminal: Terminal, channel: Channel, meter: Meter
    ) -> None:
        self._terminal, self._channel, self._meter = terminal, channel, meter
        self._standing, self._status = Standing(), Status()
        self._shown_slowed = self._status_due = False
        pretend_to_be(terminal)
        screen, place = reopened(saved) if saved.run else (None, None)
        self._place = place
        super().__init__(
            None,
            theme=terminal.theme,
            ascii_only=terminal.ascii_only,
            first_screen=screen,
            guest=True,
        )

    def get_driver_class(self) -> type[Driver]:
        return channel_driver(self, self._channel, self._terminal, self._obey)

    def on_ready(self) -> None:
        self.subscribe(lambda _: self._report())
        self.screen_change_signal.subscribe(self, lambda _: self._report())
        if self._place:
            self._go_on_painting(self._place)

    def _go_on_painting(self, place: Place) -> None:
        if place.painting:
            edit_mid_run(self.simulator)
        elif place.arrows is not None:
            paint_policy(self.simulator)
        if isinstance(screen := self.screen, EditorScreen):
            screen.call_after_refresh(screen.change, place.painting)
        elif isinstance(screen, PolicyScreen):
            screen.call_after_refresh(screen.go_on_from, place.arrows)

    # From the server

    def _obey(self, message: ToCopy) -> None:
        match message:
            case Standing() if message != self._standing:
                self._standing = message
                self.redraw_band()
            case Notice(text) if isinstance(self.screen, SimulatorScreen | EditorScreen):
                self.screen.tell(text)
            case Notice(text) if isinstance(self.screen, DrawnScreen):  # with no row for messages
                Choice("From the class", text, [Reply("enter", "Close")]).ask(self)
            case Terminal():  # the server has cleared the window
                self.screen.refresh(layout=True)
            case Save():
                self._save()

    def _save(self) -> None:
        simulators = [each for each in self.drawn_screens if isinstance(each, SimulatorScreen)]
        if not simulators:
            return self._send_saved(SavedCopy())
        place = place_of(simulators[-1])
        for screen in self.drawn_screens:
            if isinstance(screen, EditorScreen) and screen.draft.unsaved:
                place = place._replace(painting=screen.draft.current)
            elif isinstance(screen, PolicyScreen) and screen.draft.changed:
                place = place._replace(arrows=screen.draft.arrows)
        self._send_status()
        simulators[-1].playback.do(partial(self._save_run, place))

    def _save_run(self, place: Place, session: Session) -> None:
        self._send_saved(saved_copy(session, place))

    def _send_saved(self, saved: SavedCopy) -> None:
        self._channel.send(FromCopy.PLACE, saved.place)
        self._channel.send(FromCopy.RUN, saved.run)

    # To the server

    def _request(self, request: Request) -> None:
        self._channel.send(FromCopy.REQUEST, request.encode())

    def _present_status(self) -> Status:
        simulators = [each for each in self.drawn_screens if isinstance(each, SimulatorScreen)]
        where = position_of(simulators[-1]) if simulators else "choosing a world"
        screen = self.screen
        if not self._terminal.browser:
            return Status(where)
        if isinstance(screen, Choice):  # its replies can be tapped
            return Status(where, (("esc", "cancel"),))
        if not isinstance(screen, DrawnScreen):
            return Status(where, TYPING_HINTS, Field.TEXT)
        hints = tuple(hint for hint in screen.picture().hints if hint[1] != self.QUIT_HINT)
        if isinstance(screen, QuestionScreen) and not screen.revealed:
            choices = names_of(screen.question.key)
            return Status(where, hints, Field.NONE if choices else Field.NUMBER, choices)
        shown = {key for key, _ in hints} | WITHOUT_BUTTONS
        others = (each for each in screen.available_actions() if each.shown not in shown)
        return Status(where, (*hints, *((each.shown, each.title) for each in others)))

    def _report(self) -> None:
        """New keys at once, and a new position after a while."""
        if self._present_status()[1:] != self._status[1:] or not self._status.where:
            self._send_status()
        elif not self._status_due:
            self._status_due = True
            self.set_timer(STATUS_SECONDS, self._send_status)

    def _send_status(self) -> None:
        self._status_due, status = False, self._present_status()
        if status != self._status:
            self._status = status
            self._channel.send(FromCopy.STATUS, json.dumps(status).encode())

    # Keys that mean something else in a class

    async def action_quit(self) -> None:
        self._request(Request.BACK)

    def action_save_run(self) -> None:
        self._request(Request.TAKE_HOME)

    def offered(self, action: Action) -> Action | None:
        if action.name in TITLES:
            return action._replace(title=TITLES[action.name])
        return super().offered(action)

    def action_class_menu(self) -> None:
        standing = self._standing
        labels = {
            Request.HAND: "Lower your hand" if standing.hand else "Raise your hand",
            Request.OFFER: "Withdraw your offer"
            if standing.offered
            else "Offer your copy for the stage",
            Request.TAKE_HOME: TITLES["app.save_run"],
        }
        text = (
            f"Your personal code is {standing.code}. If you lose the connection, give it in place "
            "of the class code to get this copy back."
        )
        replies = [
            Reply(key.value, label, partial(self._request, key)) for key, label in labels.items()
        ]
        Choice("You and the class", text, replies).ask(self)

    # The band

    def has_own_row(self, height: int) -> bool:
        return super().has_own_row(height) and not self._terminal.browser

    def _news(self) -> str:
        """What the student must know now, if anything."""
        if self._standing.question:
            return "a question waits on the stage"
        if (slowed := self._meter.slowed) and not self._shown_slowed:
            self._shown_slowed = True
            self.set_timer(1.5, self._look_again)
        return "slowed to your share" * slowed

    def _look_again(self) -> None:
        self._shown_slowed = False
        self.redraw_band()

    def _label(self, width: int) -> Line:
        palette, code = self.palette, self._standing.code
        if news := self._news():
            return [(f" {news} ", palette.chip(palette.accent))]
        return code_label(code, width, palette)

    def draw_shared_row(self, row: Canvas, hints: Hints) -> None:
        if self._terminal.browser:  # which has buttons
            return row.centre(0, self._label(0) if self._news() else [])
        x = row.line(0, 0, self._label(row.width))
        if hints[-1][1] == self.QUIT_HINT:  # the last two always stay
            hints = (*hints[:-1], ("@", "class"), hints[-1])
        draw_keys(row.part(x, 0, row.width - x - 1, 1), hints, self.palette)

    def draw_own_row(self, row: Canvas) -> None:
        palette, standing = self.palette, self._standing
        label = self._label(100)
        state = ["Your hand is up."] * standing.hand + ["Your copy is on offer."] * standing.offered
        note = (f" {' '.join(state) or 'This is your own copy.'}", palette.dim)
        menu = [("@", palette.accent.strong()), (" class", palette.dim)]
        draw_band(row, [([*label, note], menu), (label, menu), (self._label(0), menu)], palette)
        row.clickable(Rect(row.width - width_of(menu) - 1, 0, width_of(menu), 1), Spot.KEY, "@")


def run_copy(connection: socket.socket, meter: Meter) -> None:
    channel = Channel(connection)
    saved, terminal = channel.receive(), channel.receive()
    assert isinstance(saved, SavedCopy) and isinstance(terminal, Terminal)
    if CopyApp(saved, terminal, channel, meter).launch():
        raise RuntimeError("The copy has failed.")
