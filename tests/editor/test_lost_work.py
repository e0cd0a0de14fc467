"""A painted world, and a file that is being written, are never lost without a word."""

import os
import signal
import sys
import threading

import pytest

from tdtui.editor.recovery import abandoned_copies
from tdtui.simulator import saving
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tests.editor.test_screen import SMALL, editor, watch_for_exit
from tests.lessons.driving import drive
from tests.screen.support import keys_in, send
from tests.terminal.support import RIGHT, launch, posix_only

PAINT = "space W right w enter"  # a wall at r0c1, after step 1
ASKED = "The world you painted is in no file"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.toml").write_text(SMALL)
    return tmp_path


def simulator(name="small.toml"):
    return SimulatorScreen(Session.from_name(name))


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "b 0 S enter",
        "b d down escape space S enter",  # a new future has replaced the change
        "S =run enter b 0 S =run enter y",  # the file that held it has been replaced
        "b W S enter escape",  # what the editor saved was the old world
        "b W down w S enter enter",
        "W down w escape d",  # only the later changes were discarded
        "W down w q d k escape d",
    ],
)
def test_quitting_asks_about_a_world_that_is_in_no_file(keys, folder):
    async def script(user):
        exits = watch_for_exit(user)
        await user.press(f"{PAINT} {keys} q")
        await user.sees(ASKED)
        assert not exits
        await user.press("s =kept enter")
        await user.until(lambda: exits)

    drive(simulator(), script)
    assert "S#G\n...\n" in (folder / "kept.toml").read_text()
    assert not abandoned_copies()


@pytest.mark.parametrize(
    "keys",
    ["S enter", "b S enter", "W S enter escape", "W down w enter S enter", "0 S enter"],
)
def test_a_world_that_is_in_a_file_needs_no_question(keys):
    async def script(user):
        exits = watch_for_exit(user)
        await user.press(f"{PAINT} {keys} q")
        await user.until(lambda: exits)

    drive(simulator(), script)
    assert not abandoned_copies()


def test_a_world_that_came_in_a_saved_run_is_not_lost_by_saving_over_it():
    async def paint_and_save(user):
        await user.press(f"{PAINT} S =run enter")
        await user.sees("Saved.")

    async def rewind_and_save(user):
        await user.press("b 0 S =run enter y q")
        await user.sees(ASKED)

    drive(simulator(), paint_and_save)
    drive(simulator("run"), rewind_and_save)


@pytest.mark.parametrize("quit_key", ["q", "ctrl+c"])
@pytest.mark.parametrize("disk_is_full", [False, True])
def test_quitting_waits_for_a_save_and_stays_if_it_fails(quit_key, disk_is_full, monkeypatch):
    begun, go_on, real = threading.Event(), threading.Event(), saving.write_file

    def slow_write(path, content, overwrite):
        begun.set()
        go_on.wait()
        real(path / "no-room" if disk_is_full else path, content, overwrite=overwrite)

    async def script(user):
        exits = watch_for_exit(user)
        for key in keys_in(f"space S =run enter {quit_key}"):
            send(user.app, key)
        await user.until(lambda: begun.is_set() and (quit_key == "q" or user.app.input.empty))
        assert not exits
        go_on.set()
        await user.until(lambda: user.app.input.empty and (exits or "Cannot write" in user.text))
        assert bool(exits) == os.path.exists("run.tdrun") == (not disk_is_full)  # noqa: PTH110

    monkeypatch.setattr(saving, "write_file", slow_write)
    drive(simulator(), script)


def test_a_recovery_copy_is_offered_until_it_is_saved_or_discarded(folder):
    async def paint(user):
        await user.press("right w")
        assert not abandoned_copies()  # this app still has it

    async def put_off(user):
        await user.sees("was not saved", str(folder / "small.toml"))
        await user.press("d w n")

    async def be_told(user):
        await user.sees("To get it back")

    async def recover(user):
        await user.press("o")
        await user.sees("The start is worth -4.", "unsaved")
        await user.press("S enter y")
        await user.sees("Saved.")

    drive(editor(), paint)
    drive(editor(), put_off)
    drive(simulator(), be_told)
    assert (folder / "small.toml").read_text() == SMALL
    drive(editor(None), recover)
    assert "S#G" in (folder / "small.toml").read_text() and not abandoned_copies()


def test_a_guest_leaves_no_copy_and_undoing_removes_one(state_folder):
    async def paint(user):
        await user.press("right w")

    async def paint_and_undo(user):
        await user.press("right w u")

    drive(editor(), paint, guest=True)
    assert not state_folder.exists()
    drive(editor(), paint_and_undo)
    assert not abandoned_copies()


CRASHING = """
from tdtui.__main__ import main
from tdtui.editor.painting import PaintingScreen
PaintingScreen.action_zoom = lambda self: 1 / 0
main()
"""


@posix_only
@pytest.mark.parametrize(
    ("ending", "status"), [("SIGHUP", 129), ("SIGTERM", 143), ("SIGKILL", -9), ("crash", 1)]
)
def test_work_survives_a_sudden_end_and_the_terminal_is_put_back(ending, status):
    import termios

    with launch([sys.executable, "-c", CRASHING, "edit", "small.toml"]) as terminal:
        terminal.wait_for("Editor")
        terminal.type(RIGHT + "w")
        terminal.wait_for("unsaved")
        if ending == "crash":
            terminal.type("v")
        else:
            terminal.process.send_signal(getattr(signal, ending))
        assert terminal.wait_for_exit() == status
        if ending != "SIGKILL":
            terminal.wait_for_bytes(b"To get it back")
            for mode in (b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1003l", b"\x1b[<u"):
                assert mode in terminal.output
            assert termios.tcgetattr(terminal._fd)[3] & termios.ECHO
    [copy] = abandoned_copies()
    assert copy.read()[0].grid.rows[0] == ("S", "#", "G")


SLOW_TO_SAVE = """
import os, threading
from tdtui.__main__ import main
from tdtui.simulator import playback, saving
closing, close, write = threading.Event(), playback.Playback.close, saving.write_file
playback.Playback.close = lambda *a, **k: (closing.set(), close(*a, **k))
saving.write_file = lambda *a, **k: (closing.wait(), threading.Event().wait(0.7), write(*a, **k))
main()
"""


@posix_only
def test_a_save_is_finished_when_the_terminal_goes():
    """It takes longer than playback is otherwise waited for."""
    with launch([sys.executable, "-c", SLOW_TO_SAVE, "small.toml"]) as terminal:
        terminal.wait_for("small")
        terminal.type("  Srun\r")
        terminal.wait_for("Writing run.tdrun")
        os.dup2(null := os.open(os.devnull, os.O_RDONLY), terminal._fd)  # this hangs up
        os.close(null)
        terminal.process.wait(60)
    assert Session.from_name("run").timelines[0].steps == 2
