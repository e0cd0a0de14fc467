"""Students get the simulator and nothing else."""

import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tdtui.classroom.server.room import tidy_name
from tests.classroom.support import Class, eventually

HOST = "ada@127.0.0.1"


def test_it_listens_on_loopback_only(room: Class) -> None:
    sockets = psutil.Process(room.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_the_code_is_typed_as_the_password_and_a_typo_can_be_corrected(room: Class) -> None:
    window = room.window([*room.client(), HOST], (80, 24))
    window.expect("password:")
    window.press("wrong\r", r"(?s)password:.*password:")
    window.press("OPEN SESAME\r", "Windy gridworld")


@pytest.mark.parametrize("options", [(), ("-oPreferredAuthentications=none,publickey",)])
def test_nobody_gets_in_without_the_code(room: Class, options: tuple[str, ...]) -> None:
    status, said = room.run("-tt", "-oNumberOfPasswordPrompts=1", *options, HOST, code="wrong")
    assert status == 255 and "Permission denied" in said and "Windy" not in said


def test_commands_are_not_run(room: Class) -> None:
    for flag in ("-T", "-tt"):
        status, said = room.run(flag, HOST, f"touch {room.folder}/ran")
        assert status == 1 and "runs no commands" in said
    assert not (room.folder / "ran").exists()


def test_a_client_without_a_terminal_is_told_so(room: Class) -> None:
    assert room.run("-T", HOST) == (1, "The class needs a terminal. Connect with ssh -t.\n")


@pytest.mark.parametrize("words", [("sftp",), ("scp",), ("scp", "-O")])
def test_files_cannot_be_fetched(room: Class, words: tuple[str, ...]) -> None:
    status, _ = room.run(*words[1:], f"{HOST}:{room.folder}/key", "fetched", program=words[0])
    assert status != 0 and not (room.folder / "fetched").exists()


def test_nothing_is_forwarded(room: Class, tmp_path: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as ours:
        target = f"127.0.0.1:{ours.getsockname()[1]}"
        assert room.run("-W", target, HOST)[0] == 255
        for listening in ("127.0.0.1:0", tmp_path / "s"):
            forward = f"-R{listening}:{target}"
            status, said = room.run("-N", "-oExitOnForwardFailure=yes", forward, HOST)
            assert status == 255 and "forwarding failed" in said
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()


def test_a_copy_offers_no_way_to_the_hosts_files(room: Class) -> None:
    student = room.join_with_copy()
    student.press("X", "Files cannot be written")
    student.press("o", "enter open")
    student.press("f\x1b", "space step")  # a prompt would have taken that escape
    student.press(":", "Search for commands")
    student.press("screenshot", "No matches")


CONFINED = """
import os, socket, subprocess, sys, webbrowser
from pathlib import Path
from tdsim.errors import InputError
from tdsim.worlds.loading import load_world
from tdtui.classroom.copies.confinement import forbid_the_host, program_folders

folder, port = Path(sys.argv[1]), int(sys.argv[2])
forbid_the_host([*program_folders(), folder / "readable"])
attempts = {
    "built-in world": lambda: load_world("cliff"),
    "late import": lambda: __import__("tdtui.picker.screen"),
    "read": (folder / "map.txt").read_text,
    "read by a link": (folder / "readable" / "link").read_text,
    "read by dots": (folder / "readable" / ".." / "map.txt").read_text,
    "world file": lambda: load_world(str(folder / "map.txt")),
    "list": lambda: os.listdir(folder),
    "write": lambda: (folder / "readable" / "new").write_text(""),
    "remove": (folder / "map.txt").unlink,
    "gym": lambda: load_world("gym:FrozenLake-v1"),
    "program": lambda: subprocess.run([sys.executable, "-V"]),
    "connect": lambda: socket.socket().connect(("127.0.0.1", port)),
}
for name, attempt in attempts.items():
    try:
        attempt()
        print(name)
    except (PermissionError, InputError):
        pass
"""


def test_a_confined_process_can_use_the_program_and_nothing_else(tmp_path: Path) -> None:
    (tmp_path / "readable").mkdir()
    (tmp_path / "map.txt").write_text("S.G\n")
    (tmp_path / "readable" / "link").symlink_to(tmp_path / "map.txt")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        command = [sys.executable, "-c", CONFINED, str(tmp_path), str(ours.getsockname()[1])]
        succeeded = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2])
    assert succeeded.splitlines() == ["built-in world", "late import"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads another process's limits")
def test_a_real_copy_is_confined_and_makes_its_own_machine_code(room: Class) -> None:
    student = room.join_with_copy(size=(120, 30))
    student.press("stree-backup\r", "Tree backup")  # the fork server has no machine code for it
    student.press("f", "compiled")
    [copy] = room.copies
    assert not copy.children()
    assert copy.rlimit(psutil.RLIMIT_FSIZE) == (0, 0)
    assert copy.rlimit(psutil.RLIMIT_DATA)[1] != psutil.RLIM_INFINITY
    assert {each.family for each in copy.net_connections("all")} == {socket.AF_UNIX}


def test_a_name_is_shown_as_text(taught: Class) -> None:
    taught.join("[@click=quit]x[/]")
    taught.stage.press("@", r"\[@click=quit\]x\[/\]")
    taught.stage.press("@")
    eventually(lambda: "Join the class" not in taught.stage.text)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("\x1b[2Jada\x07", "?[2Jada?"),
        ("a\r\nb", "a b"),
        ("\u202eada", "?ada"),
        ("x" * 500, "x" * 19 + "…"),
        ("  ", "someone"),
        ("Zoë 李", "Zoë 李"),
    ],
)
def test_names_are_made_harmless(given: str, shown: str) -> None:
    assert tidy_name(given) == shown
