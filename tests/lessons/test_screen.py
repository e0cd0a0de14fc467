"""Taking a lesson with the keys."""

from itertools import islice

import pytest

from tdsim import Simulation
from tdsim.figures import Figure
from tdsim.history.timeline import Timeline
from tdtui.figures.screen import FigureScreen
from tdtui.lessons import load_lesson
from tdtui.lessons import screen as lesson_module
from tdtui.lessons.ahead import SetUp
from tdtui.lessons.screen import LessonScreen
from tdtui.simulator.session import Session
from tests.lessons.driving import drive
from tests.lessons.test_reader import SCENE, written


def test_scenes_follow_one_another_with_every_control_live():
    screen = LessonScreen(load_lesson("bootstrapping"))

    async def script(user):
        await user.sees("1/5 · Monte Carlo has to wait", "t 60")
        await user.press(",")
        await user.sees("This is the first scene")
        await user.press(". space")
        await user.sees("2/5", "V(3)", "= 504.5")
        await user.press("0")
        await user.until(lambda: screen.learner.steps == 0)
        assert screen.learner.tables.v.tolist() == [1000, 10, 10, 0]
        await user.press("? ")
        await user.sees("Next scene", "Finish the episode")
        await user.press("escape l")
        await user.sees("δ    = R + γ V(S′) − V(S)")
        await user.press("escape . . . .")
        await user.sees("Step sizes 1/5", "episode 4")
        await user.press("e R")
        await user.until(lambda: screen.playback.idle and screen.learner.episodes == 4)

    drive(screen, script)


def test_a_question_is_marked_and_then_played():
    screen = LessonScreen(load_lesson("bootstrapping"), 2)

    async def script(user):
        await user.press("g")
        await user.sees("What is the new V(2)?")
        await user.press("escape")
        assert screen.learner.steps == 1
        await user.press("g")
        await user.sees("What is the new V(2)?")
        await user.press("9 . 9 backspace 5 enter")
        await user.sees("Right: 9.5", "V(2) ← 10 + 0.5·[9 − 10] = 9.5")
        await user.press("enter")
        await user.until(lambda: screen.learner.steps == 2)
        await user.press("g")
        await user.sees("What is the new V(1)?")
        await user.press("7 enter")
        await user.sees("Not 7", "= 10")

    drive(screen, script, guest=True)


def test_g_opens_the_returns_or_the_figure():
    async def script(user):
        await user.press("g")
        await user.sees("Error reduction (7.3)", "0.75444")
        await user.press("escape . . . g")
        await user.until(lambda: isinstance(user.app.screen, FigureScreen))
        await user.press("escape")
        await user.sees("4/4")

    drive(LessonScreen(load_lesson("error-reduction")), script)


def test_a_scene_opens_on_its_view_and_its_text_stays_text(tmp_path):
    extra = 'settings.n = 3\nepisodes = 1\nupdate = 2\ninspect = "r1c1"\nspeed = 5\nview = "visits"'
    screen = LessonScreen(load_lesson(written(tmp_path, SCENE.replace("One", "[b]A[/]") + extra)))

    async def script(user):
        await user.until(lambda: (screen.view.update, screen.view.cursor) == (1, "r1c1"))
        assert (screen.frame.speed, screen.view.mode) == (5, "visits")
        await user.sees("[b]A[/]")
        screen.switch_to(Session.from_name("cliff"))
        await user.sees("Cliff walking")
        assert "Watch." not in user.text

    drive(screen, script)


def test_a_long_set_up_gives_way_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_module, "UNINTERRUPTED", 0.0)
    monkeypatch.setattr("tdtui.simulator.playback.PATIENCE", 0.0)
    screen = LessonScreen(load_lesson(written(tmp_path, SCENE + "episodes = 1_000_000_000")))

    async def script(user):
        await user.until(lambda: screen.interruptible)
        await user.sees("Watch.", "Setting the scene up")
        await user.press("r")
        await user.sees("The scene was not set up yet")

    drive(screen, script)


def test_a_clicker_plays_each_scene_and_then_turns_it(tmp_path):
    first = SCENE + 'steps = 3\nclicks = ["step", "episode"]\n'
    second = SCENE[SCENE.index("[[scenes]]") :] + 'clicks = ["step"]'
    screen = LessonScreen(load_lesson(written(tmp_path, first + second)))

    async def script(user):
        places = []
        for key in ["pagedown"] * 2 + ["pageup"] * 2 + ["pagedown"] * 4 + ["pageup"] * 2:
            await user.press(key)
            await user.until(lambda: screen.playback.idle and screen.frame is screen._newest)
            learner = screen.learner
            places.append((screen.index, "end" if learner.episodes else learner.steps))
        assert places == [
            (0, 4), (0, "end"), (0, 4), (0, 3), (0, 4), (0, "end"), (1, 0), (1, 1), (1, 0), (0, 3),
        ]  # fmt: skip

    drive(screen, script)


def test_a_clicker_also_zooms_walks_runs_and_opens_the_figure(tmp_path):
    clicks = 'clicks = ["close-up", "update", "run", "figure"]\nfigure = "chain"\n'
    text = SCENE + "settings.n = 3\nepisodes = 1\nquestion = true\n" + clicks
    screen = LessonScreen(load_lesson(written(tmp_path, text)))

    async def script(user):
        await user.sees("G question  z close-up  ] next update  r run  g figure", "1 of 3")
        start = screen.learner.steps
        await user.press("pagedown pagedown")
        await user.sees("Close-up", "2 of 3")
        await user.press("pagedown")
        await user.until(lambda: screen.learner.steps > start)
        await user.press("pagedown")
        await user.until(lambda: isinstance(user.app.screen, FigureScreen))
        await user.press("pagedown")
        await user.until(lambda: user.app.screen is screen)
        await user.press("pageup pageup pageup pageup")
        await user.until(lambda: screen.learner.steps == start and not screen.view.close_up)
        await user.press("G")
        await user.sees("What is the new")

    drive(screen, script)


@pytest.mark.parametrize("guest", [False, True])
def test_the_next_scene_and_the_figure_are_ready_before_they_are_asked_for(
    tmp_path, monkeypatch, guest
):
    later = SCENE[SCENE.index("[[scenes]]") :].replace("One", "Two") + "episodes = 3\nsteps = 2"
    lesson = load_lesson(written(tmp_path, SCENE + 'figure = "chain"\n' + later))
    screen = LessonScreen(lesson)

    async def script(user):
        await user.until(lambda: not screen._loading and screen._ahead.finished)
        assert list(screen._ahead.figures) == ["chain"] * (not guest)
        if not guest:
            monkeypatch.setattr(Figure, "stream", None)
            await user.press("g")
            await user.until(lambda: isinstance(user.app.screen, FigureScreen))
            assert user.app.screen.result.done
            await user.press("escape")
        with monkeypatch.context() as patch:
            patch.setattr(Timeline, "hurry", None)
            await user.press(".")
            await user.sees("Two", "episode 4", "t 2")
        await user.press("space R")
        await user.until(lambda: screen.playback.idle and not screen._loading)
        await user.sees("episode 4", "t 2")

    drive(screen, script, guest=guest)


@pytest.mark.parametrize("slices", [0, 1, 5, 10_000])
def test_a_set_up_ends_the_same_however_much_was_done_ahead(tmp_path, slices):
    (scene,) = load_lesson(written(tmp_path, SCENE + "episodes = 3\nsteps = 9")).scenes
    set_up = SetUp(scene)
    ahead = set_up.ahead()
    list(islice(ahead, slices))
    set_up.claim()
    assert not list(ahead)
    list(set_up.remainder())
    straight = Simulation("grid")
    straight.run(3)
    straight.run(steps=9)
    assert set_up.session.timelines[0].simulation.values == straight.values


def test_a_scene_that_fails_ahead_says_so_only_when_it_is_opened(tmp_path):
    bad = '[[scenes]]\ntitle = "Two"\ntext = "."\nworld = "max-bias"\nactions = ["b1"]\nsteps = 1'
    screen = LessonScreen(load_lesson(written(tmp_path, SCENE + bad)))

    async def script(user):
        await user.until(lambda: not screen._loading and screen._ahead.finished)
        assert screen.notice is None
        await user.press(".")
        await user.until(lambda: screen.notice and "b1" in screen.notice.text)

    drive(screen, script)


def test_what_a_scene_hides_can_be_brought_back():
    screen = LessonScreen(load_lesson("step-sizes"), 2)

    async def script(user):
        await user.sees("V(roll) by step")
        assert "Update" not in user.text
        await user.press("A")
        await user.sees("V(S) ←")
        await user.press("A v")
        await user.until(lambda: screen.view.hidden == ("update",))
        screen.switch_to(Session.from_name("cliff"))
        await user.sees("Cliff walking", "Q(S,A) ←")

    drive(screen, script)
