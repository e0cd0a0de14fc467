"""The keys of a student who is watching."""

from typing import TYPE_CHECKING

from tdtui.classroom.copies.messages import Request, Standing
from tdtui.classroom.server.answering import EDITING_KEYS
from tdtui.classroom.server.keys import Paste, Scroll, WatcherKeys
from tdtui.classroom.terminal import DEPTHS
from tdtui.terminal.hints import Hints

if TYPE_CHECKING:
    from tdtui.classroom.server.student import Student

REQUESTS = {each.value: each for each in Request if each is not Request.BACK} | {
    "\x04": Request.LEAVE,  # Ctrl+D
    "s": Request.TAKE_HOME,
}
MOST_KEYS = 64  # of one message; more are not typing


def class_hints(
    standing: Standing,
    *,
    in_copy: bool,
    has_copy: bool,
    browser: bool,
    copies_allowed: bool,
    asked: bool,
) -> Hints:
    """On a terminal, those towards the end give way first, except for the last two."""
    hand = (Request.HAND.value, "lower hand" if standing.hand else "raise hand")
    leave = (Request.LEAVE.value, "leave")
    of_copy = [
        (Request.OFFER.value, "withdraw offer" if standing.offered else "offer copy"),
        (Request.TAKE_HOME.value, "download" if browser else "take home"),
    ]
    if in_copy:
        return (Request.BACK.value, "back to the stage"), hand, *of_copy
    if asked and browser:  # a thumb that misses an answer must not land on anything else
        return ()
    look = [("t", "theme"), *[("k", "colours"), ("a", "ASCII")] * (not browser)]
    if has_copy:
        again = [(Request.COPY.value, "your copy"), (Request.NEW_COPY.value, "new copy")]
        return (*again, *of_copy, *look, hand, leave)
    return (*[(Request.COPY.value, "your own copy")] * copies_allowed, *look, hand, leave)


class WatcherInput:
    def __init__(self, student: "Student") -> None:
        self._student, self._keys = student, WatcherKeys()

    def feed(self, text: str) -> None:
        student = self._student
        for key in list(self._keys.feed(text))[:MOST_KEYS]:
            if student.connection is None:
                return
            if student.copy.running:  # typed ahead, for the copy
                student.type(key if isinstance(key, str) else "")
            elif isinstance(key, Scroll):
                student.scroll(key.lines)
            elif not (student.answering.is_open and self._answer(key)):
                self._press(key)

    def _answer(self, key: str | Paste) -> bool:
        """False if the key has nothing to do with answering."""
        answering, problem = self._student.answering, ""
        if isinstance(key, Paste):
            answering.paste(key.text)
        elif key in EDITING_KEYS:
            answering.press(key)
        elif key in "\r\n":
            problem = answering.send() if key == "\r" or answering.typed else ""
        elif not (answering.typed or key == " "):  # a stray letter must not end an answer
            return False
        self._student.tell(problem)
        return True

    def _press(self, key: str | Paste) -> None:
        student = self._student
        assert student.connection
        terminal = student.connection.watcher.terminal
        if isinstance(key, str) and key in REQUESTS:
            student.request(REQUESTS[key])
        elif key == "t":
            student.use(terminal._replace(theme="light" if terminal.theme == "dark" else "dark"))
        elif key == "a" and not terminal.browser:
            student.use(terminal._replace(ascii_only=not terminal.ascii_only))
        elif key == "k" and not terminal.browser:
            student.use(terminal := terminal.with_next_depth())
            student.tell(f"Colours: {DEPTHS[terminal.colours]}. Press k for the next.")
        elif key == "\x0c":  # Ctrl+L
            student.use(terminal)
        else:
            student.tell(student.advice_for_a_stray_key())
