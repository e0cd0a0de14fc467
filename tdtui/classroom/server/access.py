"""Who gets in: the class code, and the connections that have not given it yet."""

import asyncio
import hmac
import secrets
import time
from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from tdsim.errors import InputError
from tdtui.classroom.limits import Allowance

ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that a projector makes ambiguous
SHORTEST_PUBLIC_CODE, LONGEST_CODE = 6, 40
TYPOS, TYPOS_A_SECOND = 20, 0.2  # more wrong codes than this are taken for guessing
WRONG_DELAY, GUESSING_DELAY = 0.5, 2.0
LOBBY_SECONDS = 120


def new_code() -> str:
    return "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(2))


def _essence(code: str) -> bytes:
    return "".join(code.casefold().replace("-", " ").split()).encode(errors="replace")


def checked_code(code: str, *, public: bool) -> str:
    if not (_essence(code) and code.isprintable() and len(code) <= LONGEST_CODE):
        raise InputError(
            f"A class code is 1 to {LONGEST_CODE} printable characters, not counting spaces and "
            "hyphens. Leave out --code to have one made."
        )
    if public and len(_essence(code)) < SHORTEST_PUBLIC_CODE:
        raise InputError(
            f"A class that is open to the network needs a code of at least {SHORTEST_PUBLIC_CODE} "
            "characters. Leave out --code to have one made."
        )
    return code


class Doorkeeper:
    """Slows guessing and never bans, because a whole class may share one address.

    While someone is guessing, the right code waits as long as a wrong one. Otherwise a guesser
    could take silence for a no and hang up without waiting.
    """

    def __init__(self, code: str) -> None:
        self._essence = _essence(code)
        self._typos = Allowance(TYPOS_A_SECOND, TYPOS, time.monotonic())

    async def admits(self, attempt: str) -> bool:
        wary = self._typos.spend(0, time.monotonic()) < 1
        if wary:
            await asyncio.sleep(GUESSING_DELAY)
        if hmac.compare_digest(_essence(attempt), self._essence):
            return True
        self._typos.spend(1, time.monotonic())
        if not wary:
            await asyncio.sleep(WRONG_DELAY)
        return False


class _Waiting(NamedTuple):
    address: str
    hang_up: Callable[[], object]
    deadline: asyncio.TimerHandle


class Lobby:
    """Connections without a seat. A newcomer is never refused, so idlers cannot block the door."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._waiting: dict[Hashable, _Waiting] = {}  # the oldest first

    def enter(self, who: Hashable, address: str, hang_up: Callable[[], object]) -> None:
        if len(self._waiting) >= self._room:
            [(busiest, _)] = Counter(w.address for w in self._waiting.values()).most_common(1)
            self._evict(next(key for key, w in self._waiting.items() if w.address == busiest))
        deadline = asyncio.get_running_loop().call_later(LOBBY_SECONDS, self._evict, who)
        self._waiting[who] = _Waiting(address, hang_up, deadline)

    def leave(self, who: Hashable) -> None:
        if waiting := self._waiting.pop(who, None):
            waiting.deadline.cancel()

    def clear(self) -> None:
        for who in list(self._waiting):
            self._evict(who)

    def _evict(self, who: Hashable) -> None:
        if waiting := self._waiting.get(who):
            self.leave(who)
            waiting.hang_up()
