"""What the server and the stage tell each other about the class. All of it is frozen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from tdtui.questions.answers import Key, Verdict


class Presence(Enum):
    WATCHING = auto()
    IN_COPY = auto()
    AWAY = auto()  # not connected, but with a parked copy


class Attendee(NamedTuple):
    number: int  # from 1, in the order of joining; names may repeat
    name: str
    presence: Presence = Presence.WATCHING
    where: str = ""  # how far their copy has got, whether it is running or parked
    hand: int = 0  # 0 if it is down; otherwise the earlier it went up, the lower
    offered: bool = False


Subject = tuple[Key, str, str]  # what the rounds of one question share


@dataclass(frozen=True, eq=False)
class Round:
    """One asking of a question."""

    key: Key
    text: str
    run: str  # the run and the step that it is about
    number: int = 1

    @property
    def subject(self) -> Subject:
        return self.key, self.text, self.run


class Phase(Enum):
    OPEN = auto()  # answers are being taken
    SPREAD = auto()  # they are on show, but the right one is not
    REVEALED = auto()


class Poll(NamedTuple):
    rounds: tuple[Round, ...]  # the last is the present one
    phase: Phase = Phase.OPEN


class Answer(NamedTuple):
    name: str
    typed: str
    verdict: Verdict


Answers = Mapping[Round, Mapping[int, Answer]]  # by the student's number


@dataclass(frozen=True)
class RoomState:
    attendees: tuple[Attendee, ...] = ()
    answers: Answers = field(default_factory=dict)

    @property
    def connected(self) -> list[Attendee]:
        return [each for each in self.attendees if each.presence is not Presence.AWAY]

    def count(self, presence: Presence) -> int:
        return sum(each.presence is presence for each in self.attendees)
