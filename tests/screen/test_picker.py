"""Finding a lesson, a world or a figure."""

import pytest

from tdsim import world_names
from tdsim.figures import FIGURES
from tdsim.worlds.builtin.catalogue import CHAPTERS
from tdtui.lessons import lesson_names
from tdtui.picker.entries import best_match, built_in_entries, matching
from tests.editor.test_screen import editor
from tests.lessons.driving import drive
from tests.screen.support import play, press, shown, simulator


def test_everything_is_listed_under_a_chapter_in_the_books_order():
    entries = built_in_entries()
    assert sorted(e.name for e in entries) == sorted([*lesson_names(), *world_names(), *FIGURES])
    chapters = [entry.chapter for entry in entries]
    assert chapters == sorted(chapters) and set(chapters) <= CHAPTERS.keys()


@pytest.mark.parametrize(
    ("query", "command"),
    [
        ("cliff", "tdtui cliff"),
        ("CLIFF figure", "tdtui figure cliff"),
        ("qlearning", "tdtui lesson q-learning"),
        ("random walk", "tdtui random-walk"),
        ("example 6.5", "tdtui windy"),
        ("figure 7.2", "tdtui figure n-step"),
    ],
)
def test_a_search_goes_to_the_likeliest_entry(query, command):
    found = matching(built_in_entries(), query)
    assert found[best_match(found, query)].command == command


def test_letters_are_text_while_searching():
    async def script(pilot):
        await press(pilot, "/ =qftj enter tab down")
        assert "Nothing has all" in shown(pilot.app)
        await press(pilot, "escape tab")
        assert pilot.app.front.picture().chosen.chapter == 4
        await press(pilot, "/ =four-by-threx backspace enter")
        return simulator(pilot.app).learner.world.name, pilot.app.theme_name

    assert play(None, script) == ("four-by-three", "dark")


def test_a_lessons_preview_has_the_values_of_its_first_scene():
    """Those of the random policy, as in Figure 4.1."""
    entry = next(e for e in built_in_entries() if e.name == "dynamic-programming")
    assert entry.preview().truth.solution.values["r0c3"] == pytest.approx(-22)


def test_a_world_left_unsaved_is_listed_but_not_for_others():
    async def paint(user):
        await user.press("w")

    async def script(pilot):
        await press(pilot, "pageup")
        picker = pilot.app.front
        assert "my-cliff" in shown(pilot.app)
        assert "my-cliff" not in picker.shared_picture().draw(pilot.app.palette, 80, 24).text
        await press(pilot, "enter escape d")
        assert pilot.app.front is picker and "my-cliff" not in shown(pilot.app)

    async def as_a_guest(pilot):
        assert "my-cliff" not in shown(pilot.app)

    drive(editor("cliff"), paint)
    play(None, as_a_guest, guest=True)
    play(None, script)
