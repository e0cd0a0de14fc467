"""The editor, used with keys and mouse."""

import threading
from dataclasses import replace

import pytest
from textual import events

from tdsim import load_world, solve
from tdtui.editor import painting
from tdtui.editor import solver as editor_solver
from tdtui.editor.changes import new_world, resize
from tdtui.editor.file import open_for_editing, unnamed_file
from tdtui.editor.picture import EditorPicture
from tdtui.editor.screen import EditorScreen
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK, MONO
from tests.editor.test_editing import drawn
from tests.lessons.driving import drive

SMALL = 'map = """\nS.G\n...\n"""\n'


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.toml").write_text(SMALL)
    return tmp_path / "small.toml"


def editor(name="small.toml"):
    return EditorScreen(*open_for_editing(name, None))


def watch_for_exit(user):
    exits = []
    user.app.exit = lambda *_: exits.append(True)
    return exits


def test_paint_set_rules_try_and_save(path):
    async def script(user):
        await user.sees("The start is worth -2.")
        await user.press("right w")
        await user.sees("The start is worth -4.", "unsaved")
        await user.press("down space")
        await user.sees("Open a way")
        await user.press("u y 7 enter")
        await user.sees("γ must")
        await user.press("backspace . 5 enter up right r 8 enter n [ b ] enter")
        await user.sees("[b]", f"worth {-1 - 0.5 - 0.25 + 8 * 0.125}.")
        await user.press("enter")
        await user.sees("Sarsa", "esc editor")
        await user.press("escape S")
        await user.sees("Saved.")
        assert "unsaved" not in user.text

    drive(editor(), script)
    assert solve(load_world(path)).start_value == pytest.approx(-0.75)
    assert "S#G" in path.read_text() and "G = { reward = 8, terminal = true }" in path.read_text()


def test_a_drag_paints_a_line_or_wind_and_is_one_change():
    screen = EditorScreen(new_world(), unnamed_file(""))

    async def drag(user, button, *spots):
        places = {what: rect for rect, what in screen.draw(80, 24).hotspots}
        kinds = (events.MouseDown, events.MouseMove, events.MouseUp)
        for kind, spot in zip(kinds, (spots[0], spots[-1], spots[-1]), strict=True):
            x, y = places[spot][:2]
            user.app.post_message(kind(None, x, y, 0, 0, button, False, False, False))
            await user.pilot.pause()

    async def script(user):
        await user.sees("worth -7.")
        await drag(user, 1, ("cell", "0 3"), ("cell", "3 3"))
        await user.sees("worth -11.")
        await drag(user, 3, ("cell", "1 3"))
        await user.sees("worth -9.")
        await drag(user, 1, ("wind", "4"), ("wind", "6"))
        assert screen.draft.current.grid.wind == (0, 0, 0, 0, 1, 1, 1, 0)
        await drag(user, 1, ("brush", "h"))
        await drag(user, 1, ("cell", "0 0"))
        assert drawn(screen.draft.current).startswith("H..#")
        await user.press("u u u u")
        assert not screen.draft.unsaved

    drive(screen, script)


@pytest.mark.parametrize("key", ["q", "ctrl+c", "escape"])
def test_unsaved_work_is_never_lost_silently(path, key):
    async def script(user):
        exits = watch_for_exit(user)
        await user.press(f"right w {key} ctrl+c")
        await user.sees("unsaved changes")
        await user.press("k")
        await user.sees("Optimal values")
        assert not exits and path.read_text() == SMALL
        await user.press(f"{key} s")
        await user.until(lambda: exits)

    drive(editor(), script)
    assert "S#G" in path.read_text()


def test_a_failed_save_does_not_quit_and_discarding_does(path):
    async def script(user):
        exits = watch_for_exit(user)
        await user.press("w enter q s x . c s v enter")
        await user.sees("must end in .toml")
        assert not exits
        await user.press("escape q d")
        await user.until(lambda: exits)

    screen = editor("cliff")
    screen.shown = replace(screen.shown, cursor=(0, 0))
    drive(screen, script)
    assert list(path.parent.iterdir()) == [path]


def test_comments_are_dropped_only_when_asked(path):
    path.write_text("# For Tuesday\n" + SMALL)

    async def script(user):
        await user.press("right w S")
        await user.sees("has comments")
        await user.press("n enter")
        await user.sees("Saved.")

    drive(editor(), script)
    assert path.read_text() == "# For Tuesday\n" + SMALL
    assert "S#G" in path.with_stem("small-edited").read_text()


def test_a_guest_cannot_save(path):
    async def script(user):
        for key in ("S", "A", "ctrl+s"):
            await user.press(f"right w {key}")
            await user.sees("cannot be written")
        await user.press("q s")
        await user.sees("Discard it")
        assert "Save" not in user.text

    drive(editor(), script, guest=True)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == SMALL


def test_a_run_goes_on_in_the_edited_world(path):
    screen = SimulatorScreen(Session.start(load_world(path), {"gamma": 0.9}))

    async def script(user):
        await user.press("e")
        await user.until(lambda: screen.learner.episodes == 1)
        learned = screen.learner.tables.v[0]
        await user.press("W right w y . 5 enter escape")
        await user.sees("Go on learning")
        await user.press("u")
        await user.sees("The world has changed")
        assert "r0c1" not in screen.learner.world.states
        assert (screen.learner.tables.v[0], screen.learner.settings.gamma) == (learned, 0.5)
        await user.press("W x enter")
        await user.sees("no start", "mid-run")

    drive(screen, script)


def test_painting_goes_on_while_the_solver_is_busy(monkeypatch):
    release, asked = threading.Event(), []

    def slow_solve(described):
        asked.append(described)
        release.wait()
        return editor_solver.Optimum(described, problem="Answered.")

    monkeypatch.setattr(painting, "find_optimum", slow_solve)
    screen = EditorScreen(resize(new_world(), 300, 300), unnamed_file(""))

    async def script(user):
        await user.until(lambda: asked)
        await user.press("j 2 9 9 , 2 9 7 enter d right right")
        await user.sees("Solving…", "r299c299  wall", "–299 of 300")
        release.set()
        await user.sees("Answered.")
        assert asked[1:] == [screen.draft.current]

    drive(screen, script)


@pytest.mark.parametrize("name", ["windy-stochastic", "teleport", "four-by-three"])
def test_it_draws_at_any_size(name):
    described = open_for_editing(name, None)[0]
    picture = EditorPicture(described, editor_solver.find_optimum(described), cursor=(2, 3))
    for width, height in ((1, 1), (9, 4), (30, 9), (64, 12), (80, 24), (200, 60)):
        for palette in (DARK, MONO):
            canvas = picture.draw(palette, width, height)
            assert [len(row) for row in canvas.chars] == [width] * height
    assert "…" not in picture.draw(DARK, 80, 24).text.split("Rules")[0].replace("reward…", "")


def test_a_world_painted_mid_run_is_not_dropped_unasked(path):
    screen = SimulatorScreen(Session.start(load_world(path), {}))

    async def script(user):
        exits = watch_for_exit(user)
        await user.press("W right w enter")
        await user.sees("The world has changed")
        for keys in ("q", "W q", "o / =cliff enter"):
            await user.press(keys)
            await user.sees("The world you painted is in no file")
            await user.press("k" + " escape" * (keys == "W q"))
            assert not exits and "r0c1" not in screen.learner.world.states
        await user.press("q s enter")
        await user.until(lambda: exits)

    drive(screen, script)
    assert "S#G" in path.with_name("my-small.toml").read_text()


@pytest.mark.parametrize(
    ("first", "keys", "says"),
    [
        ("simulator", "W right w enter 0 y", "does not reproduce the world itself"),
        ("simulator", "W right w S enter enter 0 y", "tdtui my-small.toml"),
        ("editor", "right w enter y", "does not reproduce the world itself"),
        ("editor", "right w S enter y", "This opens the run"),
    ],
)
def test_the_command_line_says_whether_it_has_the_painted_world(path, first, keys, says):
    async def script(user):
        await user.press(keys)
        await user.sees(says)

    drive(editor() if first == "editor" else SimulatorScreen(Session.from_name(path.name)), script)


def test_a_second_try_keeps_the_method(path):
    async def script(user):
        await user.press("enter s t d enter")
        await user.sees("TD(0)")
        await user.press("escape right w enter")
        await user.sees("TD(0)", "editor")

    drive(editor(), script)
