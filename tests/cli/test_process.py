"""The command as a real process, with real pipes, signals and terminals."""

import os
import signal
import subprocess
import sys

import pytest

TDTUI = [sys.executable, "-m", "tdtui"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or a pseudo-terminal")


def imports_of(*arguments):
    command = [sys.executable, "-X", "importtime", *TDTUI[1:], *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_help_and_short_jobs_import_nothing_heavy():
    heavy = {"textual", "llvmlite", "scipy", "asyncssh", "matplotlib", "gymnasium"}
    for_help = imports_of("--help")
    assert "click" in for_help and not heavy & for_help
    assert not heavy & imports_of("trace", "windy", "--steps", "5")


def test_the_simulator_imports_nothing_posix_only():
    posix = ["fcntl", "termios", "pty", "resource", "tty", "pwd"]
    blocked = f"import sys; sys.modules.update(dict.fromkeys({posix})); "
    modules = "tdtui.cli, tdtui.app, tdtui.editor.mid_run, tdtui.picker.screen"
    modules += ", tdsim.runtime.compiler.machine"
    assert subprocess.run([sys.executable, "-c", f"{blocked}import {modules}"]).returncode == 0


@posix_only
@pytest.mark.parametrize(
    "command", ["trace windy --steps 1e9", "run windy --episodes 50000 --format csv"]
)
def test_a_closed_pipe_ends_it_quietly(command):
    with subprocess.Popen(
        [*TDTUI, *command.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix_only
def test_long_work_shows_progress_and_stops_on_ctrl_c(request):
    from benchmarks.terminal import Terminal

    # A shell that runs the tests in the background has told them to ignore Ctrl+C.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    with Terminal([*TDTUI, "run", "windy", "--episodes", "1000", "--runs", "1e9"]) as terminal:
        terminal.wait_for("Running")
        os.kill(terminal.process.pid, signal.SIGINT)
        assert terminal.wait_for_exit() == 130
        assert "Traceback" not in terminal.text


@posix_only
def test_the_simulator_runs_flat_out_in_a_terminal_and_puts_it_back():
    from benchmarks.terminal import Terminal

    with Terminal([*TDTUI, "windy"]) as terminal:
        terminal.wait_for_bytes(b"Windy")
        terminal.type("f")
        terminal.wait_for("compiled")
        terminal.type("q")
        assert terminal.wait_for_exit() == 0
        assert b"\x1b[?1049l" in terminal.output


@posix_only
def test_without_llvm_the_simulator_runs_on_and_says_so_once():
    from benchmarks.terminal import Terminal

    blocked = "import sys; sys.modules['llvmlite'] = None; from tdtui.__main__ import main; main()"
    with Terminal([sys.executable, "-c", blocked, "windy"]) as terminal:
        terminal.wait_for("Windy")
        terminal.type("f")
        terminal.wait_for("llvmlite would not load")
        terminal.type("r0j900\r")
        terminal.wait_for("(?s)episode 900 .*paused")
        assert "llvmlite" not in terminal.text


@posix_only
@pytest.mark.parametrize(("encoding", "options"), [("ascii", []), ("utf-8", ["--ascii"])])
def test_an_ascii_terminal_gets_only_ascii(encoding, options):
    from benchmarks.terminal import Terminal

    command = [*TDTUI, "windy", "--at", "900", *options]
    with Terminal(command, env={"PYTHONIOENCODING": encoding}) as terminal:
        terminal.wait_for("step 900")
        terminal.type("s")
        terminal.wait_for("Settings")
        assert terminal.output.isascii()
        assert b"\\u" not in terminal.output


def test_a_table_for_an_ascii_stream_is_transliterated():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    table = subprocess.run(
        [*TDTUI, "solve", "cliff"], env=environment, capture_output=True, text=True
    )
    assert "g = 1" in table.stdout


@posix_only
def test_dialogs_keep_the_terminals_own_colours_under_no_color():
    from benchmarks.terminal import Terminal

    with Terminal([*TDTUI, "windy"], env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("Windy")
        terminal.type("s")
        terminal.wait_for("max-steps")
        cells = [cell for row in terminal.screen.buffer.values() for cell in row.values()]
        assert {(cell.fg, cell.bg) for cell in cells} == {("default", "default")}


def test_completion_offers_worlds_and_methods():
    def offered(words):
        place = {"COMP_WORDS": words, "COMP_CWORD": str(len(words.split()) - 1)}
        environment = os.environ | place | {"_TDTUI_COMPLETE": "bash_complete"}
        return subprocess.run(TDTUI, env=environment, capture_output=True, text=True).stdout.split()

    assert offered("tdtui cli") == ["plain,cliff"]
    assert offered("tdtui windy --algo q-le") == ["plain,q-learning"]
    assert offered("tdtui trace maz") == ["plain,maze"]
