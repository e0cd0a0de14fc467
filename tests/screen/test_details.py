"""What the less common keys do, and the state that they must leave behind."""

import tdsim
from tdtui.screens.dialogs import Choice, harmless
from tdtui.simulator import steering
from tdtui.simulator.session import Session
from tdtui.terminal.canvas import clip
from tests.history.support import canvas_of, finish, start
from tests.screen.support import after, play, press, send, settle, simulator


def screen_after(session, keys, **options):
    async def script(pilot):
        await press(pilot, keys)
        return simulator(pilot.app)

    return play(session, script, **options)


def test_control_characters_never_reach_a_dialog():
    text = harmless("a\x1b[2Jb\x07\nc")
    assert all(line.isprintable() for line in text.split("\n")) and text.endswith("\nc")


def test_a_page_turns_by_its_height():
    """12 rows leave 9 for text, and a page keeps one line of the last."""
    assert "lines 9–17 of" in after(start(), "? space", size=(80, 12))
    assert "lines 2–10 of" in after(start(), "? space down b", size=(80, 12))


def test_jumping_and_going_back_by_episodes():
    chain = {"world": "chain", "algo": "td"}  # every episode takes 10 steps
    keys = ("j =3 enter", "j =3 enter E", "j =step_25 enter E", "j =step_25 enter E E")
    assert [screen_after(start(**chain), each).learner.steps for each in keys] == [30, 20, 20, 10]


def test_the_view_keeps_to_what_the_run_still_has():
    traces = start(algo="sarsa-lambda")
    assert screen_after(traces, "space space space ] space").view.update == 0
    assert screen_after(start(versus="q-learning"), "tab m backspace enter").view.focus == 0
    assert screen_after(start(versus="td"), "tab o / =teleport enter").view.focus == 0
    walled = "i right right W right right w enter"  # the cell under the cursor becomes a wall
    assert screen_after(start(), walled).view.cursor is None


def test_a_new_seed_for_one_learner_is_for_both():
    session = start(versus="q-learning")
    session.change(1, session.given_settings()[1] | {"seed": 7})
    assert [each.simulation.settings.seed for each in session.timelines] == [7, 7]


def test_the_options_that_made_a_world_do_not_apply_once_it_is_edited():
    session = Session.start(tdsim.load_world("grid", 3), {}, world_words=["--size", "3"])
    finish(session.step())
    session.change_world(tdsim.world_from_map("S..G"))
    session.reset()
    assert session.world_words == []


def test_digits_are_a_keypad_or_count_the_actions():
    king, gambler = tdsim.load_world("windy-king"), tdsim.load_world("gambler")
    corners = [steering.action_for(king, "r3c0", key) for key in "7913"]
    assert corners == ["up-left", "up-right", "down-left", "down-right"]
    assert steering.action_for(gambler, "50", "3") == "3"


def test_the_cursor_passes_over_walls_and_stops_at_the_edge():
    world = tdsim.world_from_map("S#.G\n....")
    assert [steering.neighbour(world, "r0c0", key) for key in ("right", "up")] == ["r0c2", "r0c0"]


def test_choices_cycle_both_ways_and_a_behaviour_replaces_epsilon():
    methods = list(tdsim.METHODS)
    settings = screen_after(start(algo="sarsa"), "s pageup enter").learner.settings
    assert settings.algo == methods[methods.index("sarsa") - 1]
    keys = "s down down down down down down =random enter"
    settings = screen_after(start(algo="sarsa", epsilon=0.3), keys).learner.settings
    assert dict(settings.given) == {"algo": "sarsa", "behavior": "random"}


def test_a_discount_set_in_the_editor_replaces_the_runs_own():
    assert screen_after(start(gamma=0.9), "W y =0.5 enter enter").learner.settings.gamma == 0.5


def test_ctrl_c_does_not_wait_behind_an_endless_move():
    async def script(pilot):
        for key in ("e", "v", "ctrl+c"):
            send(pilot.app, key)
        await settle(pilot)
        return pilot.app.is_running

    assert not play(start(algo="td", n=50, behavior="up=1", max_steps=10**9), script)


def test_opening_another_world_asks_about_a_painted_one():
    async def script(pilot):
        await press(pilot, "W right w enter o / =teleport enter")
        return isinstance(pilot.app.screen, Choice), simulator(pilot.app).learner.world.title

    asks, title = play(start(), script)
    assert asks and "Windy" in title


def test_a_guests_picker_has_no_files():
    after(start(), "W right w")  # which leaves a recovery copy behind
    assert "unsaved" in after(None, "").lower()
    assert "unsaved" not in after(None, "", guest=True).lower()
    assert "lesson" in after(None, "f", guest=True)  # and not a dialog


def test_a_backup_with_long_numbers_fits_a_narrow_pane():
    """From 0.123456 everywhere, the best move gives 0.9 of that, which is 0.1111."""
    session = start("teleport", "q-learning", algo="value-iteration", init=0.123456)
    finish(session.step())
    assert "0.1111" in canvas_of(session, (80, 24)).text


def test_bars_with_no_room_for_a_number_are_still_drawn():
    canvas = canvas_of(start("random-walk-19", "sarsa", algo="q-learning"), (13, 29), mode="beside")
    assert canvas.text.strip() and clip("", -1) == ""
