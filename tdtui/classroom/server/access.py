"""Who gets in: the class code, personal codes, and the connections that have given neither yet."""

import asyncio
import hashlib
import secrets
import time
from collections import Counter
from collections.abc import Callable, Container, Hashable
from typing import NamedTuple

from tdsim.errors import InputError
from tdtui.classroom.limits import Allowance

ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that a projector makes ambiguous
SHORTEST_PUBLIC_CODE, LONGEST_CODE = 6, 40
TYPOS, TYPOS_A_SECOND = 20, 0.2  # more wrong codes than this are taken for guessing
WRONG_DELAY, GUESSING_DELAY = 0.5, 2.0
PENDING_SECONDS = 120


def new_code() -> str:
    return "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(2))


def _plain(code: str) -> str:
    """Capitals, spaces and hyphens do not matter."""
    return "".join(code.casefold().replace("-", " ").split())


def digest(code: str) -> bytes:
    """Codes are compared in this form, so that the time taken says nothing about them."""
    return hashlib.sha256(_plain(code).encode(errors="replace")).digest()


def checked_code(code: str, *, public: bool) -> str:
    if not (_plain(code) and code.isprintable() and len(code) <= LONGEST_CODE):
        raise InputError(
            f"A class code is 1 to {LONGEST_CODE} printable characters, not counting spaces and "
            "hyphens. Leave out --code to have one made."
        )
    if public and len(_plain(code)) < SHORTEST_PUBLIC_CODE:
        raise InputError(
            f"A class that is open to the network needs a code of at least {SHORTEST_PUBLIC_CODE} "
            "characters. Leave out --code to have one made."
        )
    return code


class CodeCheck:
    """Slows guessing and never bans, because a whole class may share one address.

    While someone is guessing, a right code waits as long as a wrong one. Otherwise a guesser
    could take silence for a no and hang up without waiting.
    """

    def __init__(self, class_code: str, personal_codes: Container[bytes] = ()) -> None:
        self._class_code, self._personal_codes = digest(class_code), personal_codes
        self._typos = Allowance(TYPOS_A_SECOND, TYPOS, time.monotonic())

    async def accepted(self, attempt: str) -> bytes | None:
        """The attempt's digest, if it is the class code or a personal one."""
        wary = self._typos.spend(0, time.monotonic()) < 1
        if wary:
            await asyncio.sleep(GUESSING_DELAY)
        if (code := digest(attempt)) == self._class_code or code in self._personal_codes:
            return code
        self._typos.spend(1, time.monotonic())
        if not wary:
            await asyncio.sleep(WRONG_DELAY)
        return None


class _Pending(NamedTuple):
    address: str
    hang_up: Callable[[], object]
    deadline: asyncio.TimerHandle


class PendingConnections:
    """Those that have not joined yet. A new one is never refused, so idlers keep nobody out."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._pending: dict[Hashable, _Pending] = {}  # the oldest first

    def add(self, who: Hashable, address: str, hang_up: Callable[[], object]) -> None:
        if len(self._pending) >= self._most:
            [(busiest, _)] = Counter(p.address for p in self._pending.values()).most_common(1)
            self._drop(next(key for key, p in self._pending.items() if p.address == busiest))
        deadline = asyncio.get_running_loop().call_later(PENDING_SECONDS, self._drop, who)
        self._pending[who] = _Pending(address, hang_up, deadline)

    def remove(self, who: Hashable) -> None:
        if pending := self._pending.pop(who, None):
            pending.deadline.cancel()

    def drop_all(self) -> None:
        for who in list(self._pending):
            self._drop(who)

    def _drop(self, who: Hashable) -> None:
        if pending := self._pending.get(who):
            self.remove(who)
            pending.hang_up()
