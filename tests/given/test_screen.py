"""Given steps and batch passes in the simulator."""

import shlex

import pytest

from tdsim import METHODS
from tdtui.cli import run_command
from tdtui.cli import simulator as simulator_cli
from tdtui.lessons import load_lesson
from tdtui.simulator.command_line import command_line
from tdtui.simulator.panes.catalogue import PANES
from tests.given.support import PREDICTOR, ROOMS
from tests.given.test_learning import session_of
from tests.history.support import LEARNING, canvas_of, finish, start
from tests.screen.support import after

CUT_SHORT = "episode,state,action,reward,next_state\n1,C,left,0,B\n2,E,right,1,\n3,C,left,0,B\n"
BATCHED = [name for name, method in METHODS.items() if "batch" in method.settings]


def words(text):
    return " ".join(text.split())


def test_the_steps_are_listed_and_the_run_stops_at_their_end():
    text = words(after(session_of(ROOMS), "space space space space", (120, 40)))
    assert "line 5, step 4 of 6" in text and "3 hall, east, -1, stairs, exit, -4" in text
    session = session_of(ROOMS, "mc")
    assert "finished" in after(session, "e e e e space b space")
    assert [each.steps for each in session.timelines] == [6, 6]
    finish(session.go_to(step=0))
    for _ in range(9):
        finish(session.run(None))
    assert session.converged


def test_a_pass_shows_its_arithmetic():
    text = words(after(session_of(PREDICTOR, batch=True), "e " * 7 + "space space ]", (120, 40)))
    for expected in ("episode 8 pass 1", "V(B) 8 0.75 0.8571 0.75", "8 targets of V(B)"):
        assert expected in text


@pytest.mark.parametrize("keys", ["space w escape x escape i u escape d g", "e e e g w escape E y"])
@pytest.mark.parametrize("batch", [False, True])
def test_every_page_opens(keys, batch):
    assert after(session_of(ROOMS, batch=batch, algo="sarsa"), keys)


@pytest.mark.parametrize(
    ("algo", "batch"), [*((a, False) for a in LEARNING), *((a, True) for a in BATCHED)]
)
def test_every_step_of_every_method_can_be_drawn(algo, batch):
    session = start("random-walk", experience=CUT_SHORT, algo=algo, batch=batch, behavior="random")
    for _ in range(7 if batch else 4):
        canvas_of(session, (120, 40))
        for name in PANES if batch and algo in ("td", "mc-control") else ():
            canvas_of(session, (80, 24), panes=(name,), explained=name)
        canvas_of(session, (80, 24), close_up=True, explained="diagram")
        canvas_of(session, (60, 20), cursor="C")
        finish(session.step())


def test_the_command_line_opens_the_same_run(file, monkeypatch):
    opened = []
    monkeypatch.setattr(simulator_cli, "show", lambda session, *_: opened.append(session))
    command = ["tdtui", "--experience", str(file(ROOMS)), "--batch", "--vs", "mc"]
    run_command(command[1:])
    assert command_line(opened[0]) == (shlex.join(command), [])
    assert "steps.csv" not in command_line(opened[0], shared=True).text


def test_a_lesson_holds_its_episodes_or_names_a_file_beside_it(file):
    file(ROOMS)
    scene = '[[scenes]]\ntitle = "t"\ntext = "t"\n'
    text = f'{scene}experience = "steps.csv"\n{scene}world = "random-walk"\nexperience = "E, 1"\n'
    first, second = (each.start() for each in load_lesson(str(file(text, "l.toml"))).scenes)
    assert first.world.states == ("hall", "lab", "stairs", "out")
    finish(second.step(5))
    assert second.timelines[0].simulation.values["E"] == 0.55
