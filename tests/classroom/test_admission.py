"""The code, connections that have not given it, and the host key."""

import asyncio
import re
import socket
from pathlib import Path

import pytest

from tdsim.errors import InputError
from tdtui.classroom.limits import Limits
from tdtui.classroom.server import access
from tdtui.classroom.server.access import CodeCheck, PendingConnections, checked_code, new_code
from tdtui.classroom.server.address import Invitation, name_for_students, web_address
from tdtui.classroom.server.host_key import load_host_key


def test_codes_are_made_afresh() -> None:
    codes = {new_code() for _ in range(100)}
    assert len(codes) == 100
    assert all(re.fullmatch(r"[a-z2-9]{4}-[a-z2-9]{4}", code) for code in codes)


def test_a_short_code_will_do_only_on_loopback() -> None:
    assert checked_code("abc", public=False) == "abc"
    with pytest.raises(InputError, match="at least 6"):
        checked_code("a-b-c-d", public=True)


def test_guessing_slows_every_answer_but_never_bars_the_right_code(monkeypatch) -> None:
    waits: list[float] = []

    async def sleep(seconds: float) -> None:
        waits.append(seconds)

    async def story() -> None:
        monkeypatch.setattr(access.asyncio, "sleep", sleep)
        check = CodeCheck("abcd-efgh")
        assert await check.accepted("ABCDEFGH") and not waits
        assert not await check.accepted("") and waits == [access.WRONG_DELAY]
        for guess in range(1000):
            assert not await check.accepted(str(guess))
        waits.clear()
        assert not await check.accepted("\ud800")
        assert await check.accepted("abcd-efgh")
        assert waits == [access.GUESSING_DELAY] * 2

    asyncio.run(story())


def test_too_many_pending_connections_drop_the_oldest_from_the_busiest_address(monkeypatch) -> None:
    dropped: list[str] = []

    async def story() -> None:
        pending = PendingConnections(3)
        for who in ("a1", "b1", "b2", "c1"):
            pending.add(who, who[0], lambda who=who: dropped.append(who))
        assert dropped == ["b1"]
        pending.remove("a1")
        monkeypatch.setattr(access, "PENDING_SECONDS", 0)
        pending.add("idler", "d", lambda: dropped.append("idler"))
        await asyncio.sleep(0.01)
        assert dropped == ["b1", "idler"]

    asyncio.run(story())


def test_idlers_and_wrong_codes_from_one_address_do_not_lock_it_out(open_class) -> None:
    room = open_class("windy", "--max-students", "2", "--max-copies", "0", code="")
    assert re.fullmatch(r"\w{4}-\w{4}", room.code)
    command = [*room.client(), "guesser@127.0.0.1"]
    guessers = [room.window(command, (80, 24), **room.answering("wrong")) for _ in range(2)]
    assert [guesser.ended() for guesser in guessers] == [255] * 2
    count = Limits(students=2).pending + 1
    idlers = [socket.create_connection(("127.0.0.1", room.port), 60) for _ in range(count)]
    student = room.join()
    with idlers[0].makefile("rb") as oldest:
        assert oldest.read().startswith(b"SSH-2.0")  # and then it was hung up on
    for idler in idlers:
        idler.close()
    assert "own copy" not in student.text
    student.press("c", "own copies are switched off")


def test_the_host_key_is_made_once_and_kept_private(tmp_path: Path) -> None:
    path = tmp_path / "new" / "key"
    assert load_host_key(path).get_fingerprint() == load_host_key(path).get_fingerprint()
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert list(path.parent.iterdir()) == [path]
    path.chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        load_host_key(path)


def test_a_damaged_host_key_is_reported_and_left_alone(tmp_path: Path) -> None:
    path = tmp_path / "key"
    path.touch(0o600)
    path.write_text("notes")
    with pytest.raises(InputError, match="not an SSH private key"):
        load_host_key(path)
    assert path.read_text() == "notes"


def test_an_open_class_tells_students_an_address_that_they_can_use() -> None:
    assert name_for_students("rl.example.edu", "192.0.2.7") == "rl.example.edu"
    invitation = Invitation(
        "2001:db8::7", 22, "a b", "SHA256:x", False, web_address("2001:db8::7", 8000)
    )
    assert invitation.command == "ssh yourname@2001:db8::7"
    assert invitation.link == "http://[2001:db8::7]:8000/#a%20b"
    assert "password" in invitation.advice
