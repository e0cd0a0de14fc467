"""Tables in the simulator: named in its dialogs, painted, rewound, copied and shown."""

import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tdsim
from tdtui.screens.dialogs import Choice
from tdtui.simulator.command_line import command_line
from tdtui.simulator.session import Session
from tests.screen.support import after, play, press, settle, shown, simulator
from tests.screen.test_guests import SECRET, texts_seen

GRID = tdsim.load_world("grid", 3)
ARROWS = "> > v\n^ > v\n^ > G\n"
ALONG_THE_TOP = "P d d s s"


def start(versus=None, **settings):
    return Session.start(GRID, {"algo": "td", **settings}, versus, folder=Path())


def finish(work):
    for _ in work:
        pass


async def solved(pilot):
    """The painter's text, once the values are those of the arrows on show."""
    await pilot.pause(0)
    for thread in threading.enumerate():
        if thread.name == "background":
            thread.join()
    await pilot.pause(0)
    return shown(pilot.app)


def test_a_painted_route_shows_its_worth_and_is_followed():
    async def script(pilot):
        await press(pilot, ALONG_THE_TOP)
        text = await solved(pilot)
        await press(pilot, "enter b e")
        return text, simulator(pilot.app).learner

    text, learner = play(start(), script)
    assert "From the start it is worth -4; the best policy gets -4." in text
    assert (learner.episodes, learner.steps, learner.settings.on_policy) == (1, 4, True)


def test_a_policy_that_never_ends_keeps_its_arrows_and_says_so():
    async def script(pilot):
        await press(pilot, "P d a")
        return await solved(pilot)

    text = play(start(), script)
    assert "it may never end" in text and "→" in text and "←" in text


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ("d d s s", ["→ → ↓", "* * ↓", "* * G"]),
        ("d d u u U", ["→ * *", "* * *", "* * G"]),
        ("s up plus d", ["→↓ * *", "* * *", "* * G"]),
        ("s d left f right x", ["↓ → →", "→ * →", "→ → G"]),
        ("space space right 2", ["→ ↓ *", "* * *", "* * G"]),
        ("d d c 6", ["* * →", "* * *", "* * G"]),
    ],
)
def test_what_is_painted_is_what_is_saved(keys, rows, saved):
    text = after(start(), f"P {keys} S enter")
    assert "--target policy.txt" in text
    lines = Path("policy.txt").read_text(encoding="utf-8").splitlines()
    assert [" ".join(line.split()) for line in lines] == rows


@pytest.mark.parametrize(
    ("algo", "keys"), [("td", "bte"), ("q-learning", "be"), ("value-iteration", "e")]
)
def test_only_the_uses_that_the_method_has_are_offered(algo, keys):
    async def script(pilot):
        await press(pilot, ALONG_THE_TOP + " enter")
        offered = "".join(pilot.app.screen._replies)
        await press(pilot, "e")
        return offered, simulator(pilot.app).learner.truth.solution.start_value

    assert play(start(algo=algo), script) == (keys, pytest.approx(-4))


@pytest.mark.parametrize("key", ["escape", "q"])
def test_painting_is_not_lost_without_a_question(key):
    assert "Paint a policy" in after(start(), f"P d {key} k")
    assert "Paint a policy" not in after(start(), "P d escape d")


@pytest.mark.parametrize(
    ("keys", "asks"),
    [
        ("", True),
        ("P escape", True),
        ("space P enter t", True),
        ("S enter", False),
        ("P S enter escape", False),
        ("b s =mc enter S enter", True),  # rewound and changed, so the saved run lacks it
    ],
)
def test_a_policy_in_use_is_asked_about_until_a_file_holds_it(keys, asks, saved):
    async def script(pilot):
        await press(pilot, f"space {ALONG_THE_TOP} enter b {keys} q")
        return pilot.app.is_running and isinstance(pilot.app.screen, Choice)

    assert play(start(), script) == asks


def test_the_cursor_follows_the_wind_and_a_second_click_turns_an_arrow():
    async def script(pilot):
        await press(pilot, "P d d d d")  # the wind in column 3 lifts the last move
        painter = pilot.app.screen
        blown_to = painter.shown.cursor
        spots = {name: rect for rect, (_, name) in painter.draw(80, 24).hotspots}
        for _ in range(3):
            await pilot.click(offset=spots["r0c0"][:2])
            await settle(pilot)
        return blown_to, painter.draft.arrows[0].tolist()

    windy = Session.start(tdsim.load_world("windy"), {})
    assert play(windy, script) == ("r2c4", [False, True, False, False])


def test_an_app_that_is_ended_prints_what_was_painted():
    async def script(pilot):
        await press(pilot, "P d d")
        return pilot.app

    assert any("→ → *" in words for words in play(start(), script).parting_words)


def test_watchers_do_not_see_where_a_policy_is_saved(saved):
    own, published = texts_seen(start(), f"P d S ={SECRET} enter")
    assert f"--target {SECRET}" in own and SECRET not in published


def test_rewinding_and_reopening_keep_each_steps_own_policy(saved):
    session = start(init=Path(saved("state,value\nr0c1,8\n")), alpha=0.5)
    finish(session.step(3))
    session.change(0, session.given_settings()[0] | {"behavior": ARROWS})
    finish(session.step(40))
    wanted = session.timelines[0].simulation.v
    Path("table.csv").unlink()
    for each in (session, Session.from_bytes(session.to_bytes(), "A run")):
        finish(each.go_to(step=0))
        assert each.timelines[0].simulation.v.tolist() == [0, 8, 0, 0, 0, 0, 0, 0, 0]
        finish(each.go_to(step=43))
        assert_array_equal(each.timelines[0].simulation.v, wanted)


@pytest.mark.parametrize(
    "keys", ["s down down down down down =p.txt enter", "m =td_behavior=p.txt enter"]
)
@pytest.mark.parametrize("guest", [False, True])
def test_a_dialog_opens_a_file_for_the_host_alone(keys, guest, saved):
    saved(ARROWS, "p.txt")

    async def script(pilot):
        await press(pilot, keys)
        said = " ".join(str(each.content) for each in pilot.app.screen.query("Static"))
        behavior = simulator(pilot.app).frame.learners[-1].settings.behavior
        return str(behavior), "cannot be read from a file here" in said

    assert play(start(), script, guest=guest) == (("random", True) if guest else ("p.txt", False))


def test_no_folder_reaches_a_watcher_or_a_copy(saved, tmp_path):
    (folder := tmp_path / SECRET).mkdir()
    np.save(folder / "v.npy", np.arange(9))
    policy = str(tmp_path / saved(ARROWS, f"{SECRET}/my policy.txt"))
    session = start(f"td init=1 behavior={policy}", init=str(folder / "v.npy"), target=policy)
    assert policy in command_line(session).text
    copy = Session.from_bytes(session.to_bytes(private_paths=True), "A run")
    keys = "space " + " escape ".join("ywasP")
    own, published = texts_seen(session, keys)
    assert SECRET in own and "my policy.txt" in published and SECRET not in published
    assert SECRET not in "".join(texts_seen(copy, keys, guest=True))


def test_a_run_from_ones_own_q_opens_beside_the_exact_one():
    """From the start, the exact q is −4 along a shortest way and −5 into a wall."""

    async def script(pilot):
        while simulator(pilot.app).learner.truth.solution is None:
            await pilot.pause(0.002)
        return shown(pilot.app)

    q = {"r0c0": {"up": -77, "right": -66}}
    text = play(start(algo="q-learning", init=q), script, size=(120, 36))
    row = next(line for line in text.splitlines() if "-77" in line)
    assert "exact q" in text and "-5" in row and "-66" in text
