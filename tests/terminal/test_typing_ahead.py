"""Keys that arrive together do what they would have done one at a time."""

import random
import time

import pytest
from textual import events
from textual.widgets import OptionList

import tdsim
from tdtui.editor.policy_screen import PolicyScreen
from tdtui.editor.screen import EditorScreen
from tdtui.screens import keys as keys_module
from tdtui.screens.keys import KeyReader
from tdtui.simulator.actions import ACTIONS
from tdtui.simulator.session import Session
from tests.history.support import start
from tests.screen.support import play, press, send, settle, simulator
from tests.terminal.support import DOWN, ESCAPE, LEFT, PAGE_DOWN, RIGHT, TDTUI, launch, posix_only

SHIFT, CAPS_LOCK = "\x1b[57441;2u", "\x1b[57358u"  # under the kitty keyboard protocol


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["\x1bs\x1b \x1b0\x1b\r"], "escape s escape space escape 0 escape enter"),
        (["\x1b", "b", "\x1b", "\x1b"], "escape b escape escape"),
        (["\x1b\x1b[A\x1bb"], "escape up escape b"),
        (["\x1b", "[6~", "\x1b[", "B\x1bOP"], "pagedown down f1"),
        (["a\x1b[50:64;2;64ub"], "a at b"),  # kitty's @, with the key's other code
        (["a\x1b[99999999ub\x1b[A"], "a b up"),  # no such character
    ],
)
def test_escape_is_kept_apart_from_the_next_key(pieces, expected, monkeypatch):
    monkeypatch.setattr(keys_module, "ESCAPE_DELAY", 0)
    reader = KeyReader()
    found = [event for piece in pieces for event in reader.feed(piece)] + list(reader.tick())
    assert " ".join(event.key for event in found) == expected


def test_a_macs_option_and_left_still_moves_by_a_word_in_a_field():
    assert [event.key for event in KeyReader(lambda: True).feed("\x1bb")] == ["ctrl+left"]


@posix_only
@pytest.mark.parametrize("gap", [0, 0.005])
def test_a_whole_visit_typed_ahead(gap, tmp_path):
    keys = [
        ":", "s", PAGE_DOWN, ESCAPE,  # this once crashed it
        "s", *"q-learning", DOWN, *"0.25", "\r",
        "s", DOWN, DOWN, *"0.9", "\r",  # it must open on the settings just made
        "s", DOWN, "1", ESCAPE,
        "d", RIGHT, ESCAPE,
        "y", ESCAPE, "g", "5", ESCAPE, "?", ESCAPE, "o", ESCAPE,
        "i", LEFT, "\r", *"up 7", "\r", ESCAPE,
        "W", RIGHT, RIGHT, "w", "\r",
        ":", *"save the", "\r", *"visit", "\r", "q",
    ]  # fmt: skip
    with launch([*TDTUI, "windy", "--algo", "sarsa"], cwd=tmp_path) as terminal:
        terminal.wait_for("Windy")
        for piece in keys if gap else ["".join(keys)]:
            terminal.type(piece)
            time.sleep(gap)  # the gap is what is tested, and any longer one would do as well
        assert terminal.wait_for_exit() == 0, terminal.text
    simulation = Session.open(tmp_path / "visit.tdrun").timelines[0].simulation
    given = {name: str(value) for name, value in simulation.settings.given.items()}
    assert given == {"algo": "q-learning", "alpha": "0.25", "epsilon": "0.9"}
    assert simulation.action_values("r3c0") == {"up": 7, "right": -0.25, "down": 0, "left": 0}
    assert "r3c2" not in simulation.world.states


@posix_only
def test_kitty_reports_of_shift_alone_are_not_keys():
    with launch([*TDTUI, "windy"]) as terminal:
        terminal.wait_for("Windy")
        terminal.type("d9")
        terminal.wait_for("the actions are")
        terminal.type(SHIFT + CAPS_LOCK)
        terminal.resize(90, 24)  # it is handled after them, and the message must still be there
        terminal.wait_for("(?s)^[^\\n]{80,} driving .*the actions are")
        terminal.type(SHIFT + "\x1b[119;2u")  # W, from a terminal that does not report the text
        terminal.wait_for("Editor")


@pytest.mark.parametrize("size", [(80, 24), (2, 2)])
def test_the_palette_can_be_paged_before_it_has_been_laid_out(size):
    async def script(pilot):
        for key in ("colon", "s", "pagedown", "pagedown", "pageup"):
            send(pilot.app, key)
        await settle(pilot)
        return pilot.app.screen.query_one(OptionList).highlighted

    assert play(start(), script, size) == 5


# Not those that quit, that run by the clock, or that may search for ever.
LEFT_OUT = ("app.quit", "app.pick", "app.command_palette", "run", "flat_out", "until_change")
KEYS = [action.keys.split(",")[0] for action in ACTIONS if action.name not in LEFT_OUT]
KEYS += ["space", "enter", "escape"] * 4 + ["up", "down", "left", "right", "1", "3"]


def outcome(app):
    screen = simulator(app)
    return (
        [type(each) for each in app.screen_stack],
        [field.value for field in app.screen.query("Input")],
        [e.draft.arrows.tolist() for e in app.screen_stack if isinstance(e, PolicyScreen)],
        [each.draft.current for each in app.screen_stack if isinstance(each, EditorScreen)],
        [(each.steps, each.settings, each.tables.v.tolist()) for each in screen.frame.learners],
        screen.view,
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_keys_do_the_same_together_as_apart(seed, tmp_path, monkeypatch):
    dice = random.Random(seed)
    world = dice.choice(["windy", "cliff", "random-walk", "max-bias", "four-by-three"])
    algo, keys = dice.choice(list(tdsim.METHODS)), dice.choices(KEYS, k=60)
    size = [(20, 5), (33, 9), (61, 15)][seed % 3]

    async def apart(pilot):
        await press(pilot, " ".join(keys))
        return outcome(pilot.app)

    async def together(pilot):
        for key in keys:
            send(pilot.app, key)
        await settle(pilot)
        return outcome(pilot.app)

    results = []
    for script in (apart, together):
        (folder := tmp_path / script.__name__).mkdir()
        monkeypatch.chdir(folder)
        results.append(play(start(world, algo=algo), script, size))
    assert results[0] == results[1]


def test_a_click_waits_for_the_keys_before_it():
    session = start()

    async def script(pilot):
        spots = {what: rect for rect, what in pilot.app.front.draw(80, 24).hotspots}
        x, y, *_ = spots["key", "b"]
        for key in ("space", "space", "question_mark", "escape"):
            send(pilot.app, key)
        for kind in (events.MouseDown, events.MouseUp):
            pilot.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
        await settle(pilot)

    play(session, script)
    assert session.timelines[0].steps == 1
