"""A question, ready to be shown and answered."""

from dataclasses import dataclass
from enum import StrEnum

from tdtui.questions.answers import Key
from tdtui.screens.page import Content

MOST_CHOICES = 12


class Topic(StrEnum):
    """What can be asked about any run. The values are those of a lesson's `question` key."""

    UPDATE = "update"
    CELL = "cell"
    GREEDY = "greedy"


@dataclass(frozen=True)
class Written:
    """A question that a lesson's author wrote."""

    text: str
    key: Key
    explanation: str = ""


@dataclass(frozen=True, eq=False)
class Question:
    title: str
    text: str
    key: Key
    given: Content  # all that is needed to answer it
    working: Content  # shown with the answer
    steps_ahead: int = 0  # the steps after which the simulator shows the answer
    shows_world: bool = False  # the simulator's picture helps, and does not give the answer away
