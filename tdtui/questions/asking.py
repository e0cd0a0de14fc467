"""What `g` does: look ahead in the simulator's run, and open a question about it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tdtui.questions.question import Question, Topic, Written
from tdtui.questions.screen import Questions, QuestionScreen
from tdtui.questions.topics import questions_about
from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session


def ask(
    screen: SimulatorScreen,
    own: Sequence[Topic | Written] = (),
    make_screen: Callable[[Questions], DrawnScreen] = QuestionScreen,
) -> None:
    """Ask about the learner in focus. A lesson's `own` questions come first."""
    focus = screen.view.focus

    def play(steps: int) -> None:
        screen.playback.do(lambda session: session.step(steps), pause=True)

    def show(questions: list[Question]) -> None:
        picture = screen.picture_of_run()
        world = replace(picture, view=replace(picture.view, caption=None, cursor=None))
        screen.app.push_screen(make_screen(Questions(questions, world, play)))

    def look_ahead(session: Session) -> list[Question]:
        return questions_about(session.timelines[min(focus, len(session.timelines) - 1)], own)

    screen.request(look_ahead, show)
