"""Caps, broken clients, and stopping."""

import os
import random
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tdtui.classroom.copies.messages import Ending
from tdtui.classroom.limits import TALLEST, WIDEST
from tdtui.classroom.server.log import MOST_UNWRITTEN, Log
from tests.classroom.support import Class, eventually, is_gone


def test_the_caps_on_students_copies_and_cpu_are_polite_and_let_go(open_class) -> None:
    room = open_class("windy", "--max-students", "2", "--max-copies", "1", "--copy-cpu", "5")
    first, second = room.join_with_copy("first"), room.join("second")
    second.press("c", "all the own copies are in use")
    third = room.connect("third")
    assert third.ended() == 1 and "the class is full" in third.text
    first.press("f", "slowed to your share")
    first.press("r", "paused")  # it still answers
    header = second.lines[0]
    eventually(lambda: second.lines[0] != header)
    first.press("\x03", "You have left the class")
    assert first.ended() == 0 and first.restored
    eventually(lambda: not room.copies)
    second.press("c", "back to the stage")
    room.join("third")


def test_a_huge_window_is_drawn_at_the_largest_size(room: Class) -> None:
    student = room.join(size=(WIDEST + 30, TALLEST + 5))
    for keys, last in (("", "q leave"), ("c", "back to the stage"), ("\x1b[48;85;280;0;0t ", "")):
        student.press(keys, last or "step 1 ")
        lines = student.lines
        assert WIDEST - 2 < max(map(len, lines)) <= WIDEST
        assert lines[TALLEST - 1] and not any(lines[TALLEST:])


def test_a_tiny_window_recovers_when_it_grows(room: Class) -> None:
    student = room.join_with_copy()
    student.resize(1, 1)
    student.press(" ")
    student.resize(80, 24)
    student.expect(r"(?s)step 1 .*back to the stage")


HELD = """
import sys, threading, time
from tdtui.classroom.copies.confinement import _hold_every_thread

turns = []
def play():
    while True:
        turns.append(time.sleep(0.001))

sys.setswitchinterval(60)  # so that the other thread runs only when this one lets go
threading.Thread(target=play, daemon=True).start()
while not turns:
    time.sleep(0.001)
before = len(turns)
_hold_every_thread(0.1)
sys.exit(len(turns) != before)
"""


def test_a_copy_that_is_held_up_plays_on_no_thread() -> None:
    assert subprocess.run([sys.executable, "-c", HELD]).returncode == 0


GREEDY = """
import os, sys
from tdtui.classroom.copies.confinement import Meter, set_hard_limits
from tdtui.classroom.limits import Limits

if os.fork():  # as a copy is, so that its peak memory is not inherited from the tests
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
limits, hoard = Limits(copy_memory=32, copy_cpu=10**4), []
os.nice = lambda amount: print("nice", amount, flush=True)  # or a busy machine would starve it
set_hard_limits(limits)
Meter(limits).start()
for _ in range(int(sys.argv[1])):
    hoard.append(b"x" * int(sys.argv[2]) * 2**20)
    sum(range(10**5))
os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the hard limit needs Linux")
def test_memory_is_capped_whether_it_creeps_or_leaps() -> None:
    def hoard(pieces: int, megabytes: int) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-c", GREEDY, str(pieces), str(megabytes)]
        return subprocess.run(
            command, capture_output=True, text=True, cwd=Path(__file__).parents[2]
        )

    modest = hoard(8, 1)
    assert (modest.returncode, modest.stdout) == (0, "nice 19\n")
    assert hoard(200, 1).returncode == Ending.OUT_OF_MEMORY
    assert "MemoryError" in hoard(1, 500).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="changes another process's limits")
def test_a_copy_that_fails_shows_no_traceback_and_can_be_replaced(room: Class) -> None:
    student = room.join_with_copy()
    room.copies[0].kill()
    student.expect("your copy stopped")
    student.press("c", "back to the stage")
    room.copies[0].rlimit(psutil.RLIMIT_DATA, (1, 1))
    student.press("m", "Compare with|Sorry, your copy")
    eventually(lambda: "Sorry, your copy" in student.text or student.press("\r"))
    assert b"Traceback" not in student.output and b"Error" not in student.output


def test_a_dead_fork_server_is_replaced(room: Class) -> None:
    student = room.join_with_copy()
    fork_server, [copy] = room.fork_server, room.copies
    assert fork_server
    fork_server.kill()
    student.press(" ", "step 1 ")
    student.press("q", "c your copy")
    eventually(lambda: is_gone(copy))
    student.press("c", "(?s)step 1 .*back to the stage")


def test_a_killed_client_leaves_no_process(room: Class) -> None:
    student = room.join_with_copy("killed")
    student.press("f", "▶")
    [copy] = room.copies
    student.process.kill()
    room.logged("killed left")
    eventually(lambda: not copy.is_running())


def test_a_stopped_client_holds_nobody_up_and_catches_up(taught: Class) -> None:
    stopped, other = taught.join("stopped"), taught.join("other")
    stopped.process.send_signal(signal.SIGSTOP)
    for episode in (1, 2, 3):
        taught.stage.press("e")
        other.expect(f"episode {episode} .*step [1-9]")
    stopped.process.send_signal(signal.SIGCONT)
    eventually(lambda: stopped.lines == other.lines)


def test_garbage_in_place_of_a_protocol_harms_nobody(room: Class) -> None:
    watcher, noise = room.join(), random.Random(0).randbytes(5000)
    for port in (room.port, int(room.told(r"http://localhost:(\d+)"))):
        for start in (b"", b"SSH-2.0-x\r\n", b"GET / HTTP/1.1\r\n"):
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.sendall(start + noise)
    watcher.press("x", "You are watching")


def test_garbage_keys_do_not_end_a_copy(room: Class) -> None:
    student = room.join_with_copy()
    student.press(b"\xff\xfe\xc3\x00\x1b[<999999;999999;999999M\x1b[99999999999u\xf0\x9f")
    eventually(lambda: student.press("0") or student.press(" ") or "step 1 " in student.text)
    assert "back to the stage" in student.text


def test_a_flood_is_turned_away(room: Class) -> None:
    watcher, command = room.join(), [*room.client(), "-tt", "flood@127.0.0.1"]
    environment = room.environment | room.answering(room.code)
    flood = subprocess.run(command, input=b"x" * 10**6, env=environment, capture_output=True)
    assert flood.returncode == 1 and b"more than the class can take" in flood.stdout
    watcher.press("x", "You are watching")


@pytest.mark.parametrize("how", ["q", signal.SIGINT])
def test_stopping_restores_every_terminal_and_ends_every_process(open_class, how) -> None:
    room = open_class("windy", stage=(80, 24) if how == "q" else None)
    students = [room.join("watcher"), room.join_with_copy("worker")]
    family = [room.fork_server, *room.copies]
    if how == "q":
        room.stage.expect("2 in")
        room.stage.press("qq", "2 students will be disconnected")
        room.stage.press("n", "space step")
        students[0].press("x", "You are watching")
        room.stage.press("\x03", "End the class")
        room.stage.press("y")
    else:
        room.process.send_signal(how)
    # A terminal that is not being read is a stalled one, and the server does not wait for those.
    eventually(
        lambda: not [each for each in students if each.read() or each.process.poll() is None]
    )
    if how == "q":
        assert room.stage.ended() == 0 and room.stage.restored
    else:
        assert room.process.wait() == 0 and "Traceback" not in room.log
    for student in students:
        assert student.ended() == 0 and student.restored
        assert student.lines[0] == "The class has ended."
    assert all(map(is_gone, family))


def test_a_killed_server_leaves_no_process(open_class) -> None:
    room = open_class("windy")
    room.join_with_copy().press("f", "▶")
    family = [room.fork_server, *room.copies]
    os.kill(room.process.pid, signal.SIGKILL)
    eventually(lambda: all(map(is_gone, family)))


def test_closing_the_instructors_terminal_ends_the_class(open_class) -> None:
    room = open_class("windy", "--speed", "30", stage=(80, 24))
    student = room.join_with_copy()
    student.beside, family = (
        None,
        [psutil.Process(room.process.pid), room.fork_server, *room.copies],
    )
    room.stage.hang_up()
    assert student.ended() == 0 and student.restored
    eventually(lambda: all(map(is_gone, family)))


def test_a_log_that_nobody_reads_holds_nothing_up() -> None:
    reading, writing = os.pipe()
    log = Log(writing)
    for number in range(20 * MOST_UNWRITTEN):  # far more than a pipe holds
        log.add(f"student {number} joined")
    with os.fdopen(reading) as lines:
        assert lines.readline().endswith(" student 0 joined\n")
