import csv
import re
import shlex
import threading
from xml.etree import ElementTree

import pytest

import tdsim
from tdsim.experiments.estimators import compare_returns
from tdtui.cli import run_command
from tdtui.cli import simulator as simulator_cli
from tdtui.simulator import playback, reports
from tdtui.simulator.actions import ACTIONS
from tdtui.simulator.command_line import command_line
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tests.history.support import finish, picture, start, state_bytes
from tests.screen.support import after, keys_in, play, press, send, settle, shown, simulator, tap


def test_the_first_update_is_shown_with_its_numbers():
    text = after(start(algo="sarsa", actions="right"), "space")
    assert "Q(r3c0,→) ← 0 + 0.5·[-1 + 1·0 − 0 ] = -0.5" in " ".join(text.split())


def test_all_three_panes_have_live_numbers_off_policy():
    """With Q = 0 every action ties, so π = b = ¼; three steps pay −3."""
    session = start(n=3, behavior="eps:0.3", target="eps:0.1", actions="right,right,down,down")
    words = " ".join(after(session, "space space space").split())
    for expected in ("TD error", "= δ -1", "n-step return", "= G₀:₃ -3", "Importance ratio"):
        assert expected in words
    assert words.count("0.25/0.25 = 1") == 3
    assert "= ρ₁:₃ 1" in words
    assert "Q(r3c0,→) ← 0 + 0.5·1·[-3 − 0 ] = -1.5" in words


def test_panes_say_why_they_wait():
    assert "Waiting: 2 of 3 rewards" in after(start(n=3), "space space")
    assert "Waiting for the episode to end" in after(start(algo="mc"), "space")
    assert re.search("Importance ratio ─* none", after(start("cliff"), "space"))


def test_back_reset_and_new_seed():
    same = [
        ("space pagedown space b pageup", "space"),
        ("e e 0", ""),
        ("e e e E", "j 2 enter"),
        ("j =step_3 enter", "space space space"),
    ]

    async def script(pilot):
        for ways in same:
            texts = []
            for keys in ways:
                await press(pilot, f"0 {keys}")
                texts.append(shown(pilot.app))
            assert texts[0] == texts[1]
        await press(pilot, "n e")
        return shown(pilot.app)

    assert play(start("grid"), script) == after(start("grid", seed=1), "e")


def test_running_goes_on_until_paused():
    async def script(pilot):
        screen = simulator(pilot.app)
        await press(pilot, "f")
        while screen.learner.steps < 500:
            await pilot.pause(0.02)
        await press(pilot, "r")
        return screen.frame

    frame = play(start(), script)
    straight = tdsim.Simulation("windy")
    straight.run(steps=frame.learners[0].steps)
    assert frame.activity == "paused"
    assert frame.learners[0].tables.v.tolist() == straight.v.tolist()


def test_keys_answer_in_an_episode_that_never_ends(monkeypatch):
    monkeypatch.setattr(playback, "PATIENCE", 0)

    async def script(pilot):
        screen = simulator(pilot.app)
        await tap(pilot, "e")
        while not screen.interruptible:
            await pilot.pause(0.02)
        await tap(pilot, "r")
        await settle(pilot)
        assert screen.frame.activity == "paused"
        assert "cut the last move short" in shown(pilot.app)
        await press(pilot, "0")
        return screen.learner.steps

    assert play(start(algo="td", n=50, behavior="up=1", max_steps=10**9), script) == 0


def test_a_long_move_is_not_cut_short_by_opening_or_looking(monkeypatch):
    monkeypatch.setattr(playback, "PATIENCE", 0)

    async def script(pilot):
        screen = simulator(pilot.app)
        opened_at = screen.learner.steps
        screen.playback.do(lambda session: session.go_to(step=9000))
        screen.action_speed(1)
        screen.action_inspect()
        await settle(pilot)
        return opened_at, screen.learner.steps, screen.frame.speed

    assert play(start(), script, start_at=3000) == (3000, 9000, 100)


def test_keys_typed_ahead_wait_for_a_long_move(monkeypatch):
    monkeypatch.setattr(playback, "PATIENCE", 0)

    async def script(pilot):
        for key in keys_in("j =step_3000 enter space v space"):
            send(pilot.app, key)
        await settle(pilot)
        return simulator(pilot.app).learner.steps

    assert play(start(), script) == 3002


def test_closing_the_comparison_of_returns_abandons_it(monkeypatch):
    begun, go_on = [], threading.Event()

    def slow_comparison(*arguments, **options):
        begun.append(threading.current_thread())
        go_on.wait()
        return compare_returns(*arguments, **options)

    async def script(pilot):
        await press(pilot, "x")
        while not begun:
            await pilot.pause(0.002)
        await press(pilot, "escape x escape x escape x escape")
        go_on.set()

    monkeypatch.setattr(reports, "compare_returns", slow_comparison)
    play(start(), script)
    for thread in threading.enumerate():
        if thread.name == "background":
            thread.join()
    assert len(begun) == 1


def test_divergence_is_reported_and_the_run_stays_usable():
    text = after(start(algo="td-lambda", alpha=1, lam=1), "j =step_1000000 enter")
    assert "The values diverged" in text


def test_driving_with_arrows_and_diagonals():
    session = start("windy-king", algo="q-learning")
    after(session, "d right 9 3 down")
    assert session.timelines[0].simulation.state == "r3c3"  # the wind undoes the last move
    assert "the actions are" in after(start(), "d 9")


def test_settings_apply_live_and_bad_ones_are_refused():
    session = start(algo="q-learning", actions="right,right")

    async def script(pilot):
        await press(pilot, "space s down 2 enter")
        problem = str(pilot.app.screen.query_one(".problem").content)
        await press(pilot, "backspace =0.25 enter space")
        return problem

    assert "alpha must be a number from 0 to 1" in play(session, script)
    assert [f.changes[0][3] for f in session.timelines[0].recent] == [-0.5, -0.25]


def test_a_typed_value_lands_in_the_cell_under_the_cursor():
    session = start()
    text = after(session, "i right up enter =left_-12.5 enter")
    assert session.timelines[0].simulation.action_values("r2c1")["left"] == -12.5
    assert "-12.5" in text


def test_a_click_inspects_a_cell():
    async def script(pilot):
        spots = {name: rect for rect, (_, name) in pilot.app.front.draw(80, 24).hotspots}
        await pilot.click(offset=spots["r1c2"][:2])
        await settle(pilot)
        return simulator(pilot.app).view.cursor

    assert play(start(), script) == "r1c2"


def test_the_updates_of_one_step_can_be_walked_through():
    assert "V(1)" in after(start("chain", algo="mc"), "e")
    text = after(start("chain", algo="mc"), "e ] ] ] [")
    assert "3 of 10" in text
    assert "V(3)" in text


def test_the_screen_follows_a_resize():
    async def script(pilot):
        await press(pilot, "space")
        await pilot.resize_terminal(160, 48)
        await settle(pilot)
        return pilot.app.screen.canvas.text

    assert play(start(), script) == after(start(), "space", (160, 48))


def test_every_action_is_in_the_help_and_the_palette():
    async def script(pilot):
        commands = [command.title for command in pilot.app.get_system_commands(pilot.app.screen)]
        await press(pilot, "?")
        return commands, shown(pilot.app)

    commands, text = play(start(), script, (80, 50))
    assert commands == [action.title for action in ACTIONS]
    assert all(action.title in text for action in ACTIONS)


def test_saving_asks_before_it_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "windy-sarsa.tdrun"
    assert "Saved" in after(start(), "space S enter")
    after(start(), "space space S enter escape")
    assert Session.open(path).timelines[0].steps == 1
    after(start(), "space space S enter y")
    assert Session.open(path).timelines[0].steps == 2


def test_exports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    after(start(algo="q-learning", actions="right,up"), "space space X s enter X t enter X r enter")
    picture_text = "".join(ElementTree.parse("windy-q-learning.svg").getroot().itertext())
    assert "Importanceratio" in picture_text
    values = csv.DictReader((tmp_path / "windy-q-learning-values.csv").read_text().splitlines())
    learned = [(row["state"], row["action"]) for row in values if float(row["value"]) == -0.5]
    assert learned == [("r3c0", "right"), ("r3c1", "up")]
    trace = csv.DictReader((tmp_path / "windy-q-learning-trace.csv").read_text().splitlines())
    assert [(row["next_state"], row["new"]) for row in trace] == [
        ("r3c1", "-0.5"),
        ("r2c1", "-0.5"),
    ]


def test_exports_for_slides(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    after(start("chain"), "e X p enter X c enter")
    assert {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()} == {
        "chain-td.pdf": b"%PDF",
        "chain-td-curve.pdf": b"%PDF",
    }


def test_a_guest_cannot_write_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "cannot be written" in after(start(), "S enter escape X", guest=True)
    assert not list(tmp_path.iterdir())


def test_the_command_line_reproduces_the_run(monkeypatch):
    session = start("cliff", "sarsa n=4", algo="q-learning", alpha="1/n", seed=5)
    session.drive("up")
    session.drive("right")
    finish(session.step(77))
    command, gaps = command_line(session)
    opened = []

    def show(twin, theme, ascii_only, start_at):
        finish(twin.go_to(step=start_at))
        opened.append(twin)

    monkeypatch.setattr(simulator_cli, "show", show)
    assert (run_command(shlex.split(command)[1:]), gaps) == (0, [])
    for ours, theirs in zip(session.timelines, opened[0].timelines, strict=True):
        assert state_bytes(ours.simulation) == state_bytes(theirs.simulation)
    assert picture(opened[0]) == picture(session)
    session.change(0, {"algo": "q-learning", "seed": 5})
    assert command_line(session).gaps == ["changes made during the run"]


@pytest.mark.parametrize("keys", ["f", "plus plus plus r"])
@pytest.mark.parametrize("versus", [None, "value-iteration gamma=0.5"])
def test_dynamic_programming_stops_when_it_has_converged(keys, versus):
    """News moves one state a sweep along a chain of 10, and the 11th sweep changes nothing."""

    async def script(pilot):
        screen, notices = simulator(pilot.app), []
        for again in (keys, "r"):
            await press(pilot, again)
            while not screen.notice:
                await pilot.pause(0.002)
            notices.append(screen.notice.text)
        return notices, screen.frame.activity, {each.steps for each in screen.frame.learners}

    notice = "The values have converged, so the run has stopped after sweep 11."
    session = start("chain", versus, algo="value-iteration")
    assert play(session, script) == ([notice] * 2, "paused", {110})


@pytest.mark.parametrize(
    ("world", "versus"), [("cliff", "sarsa"), ("cliff", "td"), ("chain", "mc")]
)
def test_a_second_learner_shows_paths_by_one_rule_however_it_came(world, versus):
    async def script(pilot):
        await press(pilot, f"m ={versus} enter")
        return simulator(pilot.app).view.path

    from_the_command_line = SimulatorScreen(start(world, versus)).view.path
    assert play(start(world), script) == from_the_command_line == (versus == "sarsa")
