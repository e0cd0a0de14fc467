"""Asking the class a question, on the stage."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar, Protocol

from textual.binding import Binding, BindingType

from tdtui.classroom.presenter.results import spread_lines
from tdtui.classroom.state import Answer, Phase, Poll, RoomState, Round, Subject
from tdtui.questions.answers import has_short_choices
from tdtui.questions.layout import folded
from tdtui.questions.picture import QuestionPicture
from tdtui.questions.screen import BaseQuestionScreen, Questions
from tdtui.terminal.canvas import Line
from tdtui.terminal.hints import Hints
from tdtui.terminal.palette import Palette

METER_WIDTH = 30


class Presenter(Protocol):
    state: RoomState
    polls: dict[Subject, Poll]  # all that have been asked

    def set_poll(self, poll: Poll | None) -> None: ...

    def action_export_answers(self) -> None: ...


def _count_lines(
    number: int, answered: int, present: int, width: int, palette: Palette
) -> list[Line]:
    present, room = max(present, answered), min(METER_WIDTH, width // 3)
    filled = room * answered // max(1, present)
    meter = [("█" * filled, palette.accent), ("░" * (room - filled), palette.border)]
    count = f"  {f'Round {number}: ' * (number > 1)}{answered:,} of {present:,} have answered"
    return [(), *folded([*meter, (count, palette.title)], width)]


def _round_lines(number: int, width: int, palette: Palette) -> list[Line]:
    return [[(f"Round {number}: answer again.", palette.accent)]] * (number > 1)


class PollScreen(BaseQuestionScreen):
    """`run` says in words which run and step the questions are about."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,pagedown", "go_on"),
        Binding("s", "spread"),
        Binding("a", "again"),
        Binding("X", "app.export_answers"),
    ]

    def __init__(self, presenter: Presenter, run: str, asked: Questions) -> None:
        super().__init__(asked)
        self._presenter = presenter
        self._polls = [self._resumed(Round(each.key, each.text, run)) for each in asked.questions]
        self._shared: tuple[object, QuestionPicture] | None = None

    def _resumed(self, asked: Round) -> Poll:
        """A question that was asked before goes on: with its open round, or with a new one."""
        poll = self._presenter.polls.get(asked.subject, Poll((asked,)))
        return poll if poll.phase is Phase.OPEN else self._again(poll)

    def _again(self, poll: Poll) -> Poll:
        """A round that nobody answered is opened again, and is not counted."""
        rounds = poll.rounds
        if self._answers(poll)[-1]:
            rounds += (replace(rounds[-1], number=len(rounds) + 1),)
        return Poll(rounds)

    @property
    def poll(self) -> Poll:
        return self._polls[self.index]

    def on_mount(self) -> None:
        self._presenter.set_poll(self.poll)

    def on_unmount(self) -> None:
        self._presenter.set_poll(None)

    def _answers(self, poll: Poll) -> list[list[Answer]]:
        answers = self._presenter.state.answers
        return [list(answers.get(asked, {}).values()) for asked in poll.rounds]

    def _hints(self) -> Hints:
        """The last two always stay."""
        phase, answered = self.poll.phase, any(self._answers(self.poll))
        hints = [("a", "ask again")] * (answered or phase is not Phase.OPEN)
        hints += [("s", "spread")] * (answered and phase is Phase.OPEN)
        hints += [("tab", "next question")] * (len(self._polls) > 1)
        hints += [("X", "export")] * bool(self._presenter.state.answers)
        after = "see it" if self.question.steps_ahead else "close"
        return (*hints, ("enter", after if phase is Phase.REVEALED else "reveal"), ("esc", "back"))

    def picture(self) -> QuestionPicture:
        question, poll, rounds = self.question, self.poll, self._answers(self.poll)
        revealed, is_open = poll.phase is Phase.REVEALED, poll.phase is Phase.OPEN
        response: Callable[..., list[Line]] = partial(spread_lines, question.key, rounds, revealed)
        if is_open:
            present = len(self._presenter.state.connected)
            response = partial(_count_lines, len(rounds), len(rounds[-1]), present)
        return QuestionPicture(
            question, response, revealed, is_open or not has_short_choices(question.key),
            self.place, self.asked.world, self._hints(), self.lines_scrolled,
        )  # fmt: skip

    def shared_picture(self) -> QuestionPicture:
        """Without the count, so that answers do not each cost a redraw for every watcher."""
        is_open = self.poll.phase is Phase.OPEN
        moment = (self.poll, None if is_open else self._answers(self.poll))
        if self._shared is None or self._shared[0] != moment:
            picture = replace(self.picture(), place="", hints=(), scroll=0)
            if is_open:
                picture = replace(picture, response=partial(_round_lines, len(self.poll.rounds)))
            self._shared = moment, picture
        return self._shared[1]

    def _change(self, poll: Poll) -> None:
        """The server hears of it first, so no answer is taken once the right one is on its way."""
        self._polls[self.index], self.lines_scrolled = poll, 0
        self._presenter.set_poll(poll)
        self.redraw()

    def action_turn(self, distance: int) -> None:
        self.index = (self.index + distance) % len(self._polls)
        self._change(self.poll)

    def action_go_on(self) -> None:
        if self.poll.phase is Phase.REVEALED:
            self.see_it()
        else:
            self._change(self.poll._replace(phase=Phase.REVEALED))

    def action_spread(self) -> None:
        if self.poll.phase is Phase.OPEN:
            self._change(self.poll._replace(phase=Phase.SPREAD))

    def action_again(self) -> None:
        self._change(self._again(self.poll))
