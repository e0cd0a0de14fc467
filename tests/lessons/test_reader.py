"""Instructors' own lesson files, good and bad, and the command that opens them."""

import pickle
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from tdsim.errors import InputError
from tdsim.exact.routes import greedy_route
from tdtui.classroom.copies.place import Place, saved_copy
from tdtui.cli.lesson import lesson as command
from tdtui.lessons import lesson_after, lesson_names, load_lesson
from tdtui.lessons.lesson import Click
from tdtui.lessons.reader import LESSON_KEYS, SCENE_KEYS
from tdtui.questions.lookahead import next_update
from tdtui.simulator.frame import View
from tdtui.simulator.panes.catalogue import PANES

GUIDE = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", GUIDE, re.S)[1]
SCENE = 'world = "grid"\n[[scenes]]\ntitle = "One"\ntext = "Watch."\n'


def written(folder: Path, text: str | bytes) -> Path:
    path = folder / "mine.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def opened(scene):
    session = scene.start()
    list(scene.advance(session))
    return session


def test_the_example_in_the_guide_does_what_it_says(tmp_path):
    first, second = load_lesson(written(tmp_path, EXAMPLE)).scenes
    update = next_update(opened(first).timelines[0]).update
    assert (update.state, update.new) == ("r1c1", 0 + 0.5 * (-1 - 100 - 0))
    routes = [
        greedy_route(each.simulation.world, each.simulation.tables.greedy)
        for each in opened(second).timelines
    ]
    assert [(route.end, len(route.moves)) for route in routes] == [("ends", 6), ("ends", 4)]


def test_the_guide_lists_every_key_and_the_lessons_in_order():
    assert all(f"`{key}`" in GUIDE or re.search(rf"`\[+{key}", GUIDE) for key in LESSON_KEYS)
    assert all(f"`{key}`" in GUIDE for key in (*SCENE_KEYS, *Click, *PANES))
    course = GUIDE.split("## The course")[1].split("## Writing")[0]
    assert re.findall(r"^\| `([\w-]+)`", course, re.M) == lesson_names()


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    clean = load_lesson(written(tmp_path, EXAMPLE))
    other = load_lesson(written(tmp_path, EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig")))
    assert (other.notes, other.scenes[0].text) == (clean.notes, clean.scenes[0].text)
    assert other.scenes[0].world().layout.rows == clean.scenes[0].world().layout.rows


def test_a_world_file_is_found_beside_the_lesson_and_read_only_once(tmp_path):
    (tmp_path / "map.txt").write_text("S..G")
    lesson = load_lesson(written(tmp_path, SCENE.replace("grid", "map.txt")))
    (tmp_path / "map.txt").unlink()
    assert len(lesson.scenes[0].start().world.states) == 4


@pytest.mark.parametrize(
    "target",
    ['"right.txt"', '"""\n>>>G\n^^^^\n"""', '{ "*" = "right", r1c3 = "up" }'],
    ids=["file", "map", "table"],
)
def test_a_policy_is_a_file_beside_the_lesson_or_written_in_it(tmp_path, target):
    (tmp_path / "right.txt").write_text(">>>G\n^^^^")
    settings = f'settings.algo = "policy-evaluation"\nsettings.target = {target}\nepisodes = 5\n'
    text = SCENE.replace("grid", "row") + settings + '[worlds.row]\nmap = "S..G\\n...."'
    (scene,) = load_lesson(written(tmp_path, text)).scenes
    (tmp_path / "right.txt").unlink()
    assert opened(scene).timelines[0].simulation.v[:4].tolist() == [-3, -2, -1, 0]


def test_a_lessons_own_world_is_found_in_any_letter_case(tmp_path):
    text = SCENE.replace("grid", "bridge") + '[worlds.Bridge]\nmap = "S.G"'
    assert len(load_lesson(written(tmp_path, text)).scenes[0].world().states) == 3


LONG = "This line is long enough to have been wrapped by an editor"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("One\ntwo", "One\ntwo"),
        (f"\n  {LONG}\n  and {LONG}\nagain.\n", f"{LONG} and {LONG} again."),
        (f"{LONG}.\nNext.", f"{LONG}.\nNext."),
        (f"{LONG}\n\nNext.", f"{LONG}\nNext."),
        (f"- {LONG}\n- two", f"- {LONG}\n- two"),
    ],
)
def test_a_caption_keeps_the_line_breaks_that_were_meant(tmp_path, typed, shown):
    text = SCENE.replace('"Watch."', f'"""{typed}"""')
    for saved in (text, text.replace("\n", "\r\n")):
        assert load_lesson(written(tmp_path, saved)).scenes[0].text == shown


def test_steps_count_on_from_the_episodes(tmp_path):
    (scene,) = load_lesson(written(tmp_path, SCENE + "episodes = 2\nsteps = 3")).scenes
    simulation = opened(scene).timelines[0].simulation
    assert (simulation.episodes, simulation.t) == (2, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "There are no scenes"),
        ("title = ", "not valid TOML"),
        ("title = “Hello”", "straight quotes"),
        ("title = 'é'".encode("latin-1"), "not UTF-8"),
        ('map = "SG"', "This is a world, not a lesson"),
        ("scenes = [1]", "scene 1: A scene must be a table"),
        ('[[scenes]]\ntitle = "One"\ntext = "Watch."', "scene 1: There is no world"),
        ('world = "grid"\n[[scenes]]\ntitle = "One"', "scene 1: text is missing"),
        (SCENE.replace("Watch.", r"\u001b[2J"), "control character"),
        (SCENE.replace("grid", "clif"), "Did you mean 'cliff'"),
        (SCENE.replace("grid", "lost.txt"), "no such file"),
        (SCENE + "setings = {}", "Did you mean 'settings'"),
        (SCENE + "alpha = 0.5", "alpha is a setting"),
        (SCENE + "settings = { alpha = 7 }", "scene 1: alpha"),
        (SCENE + "settings = { sigma = 0.5 }", "sarsa does not use sigma"),
        (SCENE + "seed = 1\nsettings = { seed = 2 }", "seed is given both"),
        (SCENE + 'versus = "q-lerning"', "Did you mean 'q-learning'"),
        (SCENE + 'actions = ["sideways"]', "Unknown action"),
        (SCENE + "values = { r9c9 = 1 }", "values: Unknown state 'r9c9'"),
        (SCENE + "values = { r3c3 = 1 }", "r3c3 is terminal"),
        (SCENE + 'values = { r0c0 = "high" }', "values: r0c0"),
        (SCENE + 'settings.init = "lost.npy"', "scene 1: settings: "),
        (SCENE + "steps = -1", "steps"),
        (SCENE + 'view = "q1"', "Unknown view"),
        (SCENE + 'inspect = "nowhere"', "inspect: Unknown state"),
        (SCENE + 'figure = "clif"', "Did you mean 'cliff'"),
        (SCENE + 'figure = "cliff"\nreturns = true', "only one of"),
        (SCENE + 'clicks = ["figure"]', "the scene has none"),
        (SCENE + 'hide = ["wrld"]', "Did you mean 'world'"),
        (SCENE + 'panes = ["target"]', "Did you mean 'targets'"),
        (SCENE + 'question = "yes"', "true or false"),
        (SCENE + 'returns = true\nsettings.algo = "value-iteration"', "has no episodes"),
        (SCENE + '[worlds.grid]\nmap = "..G"', "[worlds.grid]: The map has no start"),
        (SCENE + '[worlds.spare]\nmap = "S?G"', "[worlds.spare]"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"mine\.toml: .*{re.escape(message)}"):
        load_lesson(written(tmp_path, text))


def test_names():
    assert load_lesson("Sarsa") is load_lesson("sarsa")
    assert lesson_after(load_lesson("sarsa")).name == "windy"
    assert lesson_after(load_lesson(lesson_names()[-1])) is None
    with pytest.raises(InputError, match="Did you mean 'sarsa'"):
        load_lesson("sarssa")


def test_the_command_lists_and_checks(tmp_path):
    listing = CliRunner().invoke(command).output.splitlines()
    assert [line.split()[0] for line in listing] == lesson_names()
    checked = CliRunner().invoke(command, [str(written(tmp_path, EXAMPLE)), "--check"])
    assert "2. Two routes" in checked.output and not checked.stderr
    wordy = written(tmp_path, SCENE.replace("Watch.", "Watch. " * 40))
    assert "takes 4 lines" in CliRunner().invoke(command, [str(wordy), "--check"]).stderr
    assert "scene" in str(CliRunner().invoke(command, ["sarsa", "--scene", "9"]).exception)


@pytest.mark.parametrize(
    "versus",
    ['"behavior=way in.txt"', '{ behavior = "way in.txt" }', '{ behavior = "< < < < <" }'],
)
def test_a_second_learner_may_have_a_file_or_a_map_of_its_own(tmp_path, versus):
    (way := tmp_path / "way in.txt").write_text("← ← ← ← ←")
    text = SCENE.replace("grid", "random-walk") + "episodes = 1\n"
    text += f'settings = {{ behavior = "RRRRR" }}\nversus = {versus}'
    lesson = load_lesson(written(tmp_path, text))
    way.unlink()  # it has been read
    copied = saved_copy(opened(lesson.scenes[0]), Place(View(), 30, lesson)).place
    assert tmp_path.name.encode() not in copied
    right, left = opened(pickle.loads(copied).lesson.scenes[0]).learners()
    assert [each.last.next_state for each in (right, left)] == ["right-end", "left-end"]
    assert right.steps == left.steps == 3
