"""A watcher's input, as keys and pasted text. It may arrive cut at any point."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
LONGEST_PASTE = 200  # characters that are kept of one
_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]{0,32}[ -/]{0,4}|O)?")
_SCROLLS = {"\x1b[A": -1, "\x1bOA": -1, "\x1b[B": 1, "\x1bOB": 1, "\x1b[<64;": -3, "\x1b[<65;": 3}


class Paste(NamedTuple):
    text: str


class Scroll(NamedTuple):
    lines: int


class WatcherKeys:
    def __init__(self) -> None:
        self._unread = ""
        self._pasted: str | None = None

    def feed(self, text: str) -> Iterator[str | Paste | Scroll]:
        text, self._unread, at = self._unread + text, "", 0
        while at < len(text):
            if _UNFINISHED.fullmatch(text, at):
                self._unread = text[at:]
                return
            found = _SEQUENCE.match(text, at)
            key = found[0] if found else text[at]
            at += len(key)
            if self._pasted is not None and key == PASTE_END:
                pasted, self._pasted = self._pasted, None
                yield Paste(pasted)
            elif self._pasted is not None:
                self._pasted = (self._pasted + key)[:LONGEST_PASTE]
            elif key == PASTE_START:
                self._pasted = ""
            elif not key.startswith("\x1b"):
                yield key
            elif lines := _SCROLLS.get(key[:6]):
                yield Scroll(lines)
