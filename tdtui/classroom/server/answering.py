"""One watcher's side of a question: what they have typed, and what they are told."""

import time

from tdtui.classroom.controls import Controls, Field, Tone
from tdtui.classroom.limits import Allowance
from tdtui.classroom.server.answers import AnswerSheet
from tdtui.classroom.state import Phase
from tdtui.questions.answers import (
    ANSWER_CHARACTERS,
    as_given,
    edited,
    feedback,
    names_of,
    pasted,
    what_to_type,
)

ANSWERS_A_SECOND, ANSWERS_AT_ONCE = 1, 5
EDITING_KEYS = ANSWER_CHARACTERS | {"\x7f", "\b"}


class Answering:
    def __init__(self, sheet: AnswerSheet, student: int, name: str) -> None:
        self._sheet, self._student, self._name = sheet, student, name
        self._allowance = Allowance(ANSWERS_A_SECOND, ANSWERS_AT_ONCE, time.monotonic())
        self.typed = ""

    @property
    def is_open(self) -> bool:
        return self._sheet.open_round is not None

    @property
    def is_awaited(self) -> bool:
        asked = self._sheet.open_round
        return asked is not None and self._sheet.given(self._student, asked) is None

    def press(self, key: str) -> None:
        self.typed = edited(self.typed, key)

    def paste(self, text: str) -> None:
        self.typed = pasted(text)

    def send(self) -> str:
        """Gives the reason if the answer is not taken."""
        if (asked := self._sheet.open_round) is None:
            return "No question is open."
        if asked.key.judge(self.typed) is None:
            self.typed = ""
            return f"Type {what_to_type(asked.key)}, and then send it."
        if self._allowance.spend(0, time.monotonic()) < 1:
            return "That answer came too soon after the last. Send it again in a moment."
        self._allowance.spend(1, time.monotonic())
        typed, self.typed = self.typed, ""
        taken = self._sheet.take(self._student, self._name, typed)
        return "" if taken else "Sorry, this question can take no more answers."

    def controls(self, usual: Controls) -> Controls:
        if (poll := self._sheet.poll) is None:
            return usual
        key = poll.rounds[-1].key
        rounds = poll.rounds[-1:] if poll.phase is Phase.OPEN else reversed(poll.rounds)
        answer = next(filter(None, (self._sheet.given(self._student, r) for r in rounds)), None)
        given = as_given(key, answer.typed) if answer else ""
        if poll.phase is Phase.REVEALED:
            right, text = feedback(key, answer.typed if answer else "")
            tone = Tone.GOOD if right else Tone.BAD if answer else Tone.PLAIN
            return usual._replace(message=text, tone=tone)
        if poll.phase is Phase.SPREAD:
            return usual._replace(message=f"Answers are closed.{f' Yours: {given}' * bool(given)}")
        sent = f"Sent: {given}. You can answer again to change it."
        return usual._replace(
            hints=(("enter", "send"),),
            message=sent if answer and not self.typed else "",
            field=Field.NONE if key.choices else Field.NUMBER,
            choices=names_of(key),
            typed=self.typed,
        )
