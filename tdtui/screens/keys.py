"""From what a terminal sends to the keys that were pressed."""

import re
import time
from collections.abc import Callable, Iterator

from textual import events
from textual._xterm_parser import XTermParser  # every driver needs it, and it has no public name
from textual.constants import ESCAPE_DELAY
from textual.message import Message

ESCAPE = "\x1b"
_ESCAPE_KEY = re.compile(r"\x1b(?=[^\[O])")  # one that begins no control sequence
_CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-?]*[@-~]")
_OTHER_LAYOUTS = re.compile(r"^(\x1b\[\d+)(?::\d*)+(?=[;u])")  # which kitty may add to a key's code
_WORD_KEYS = ("\x1bb", "\x1bf", "\x1b\x7f")  # a Mac's Option with Left, Right and Backspace
_MODIFIER = re.compile(r"(left|right)_(shift|control|alt|super|hyper|meta)$|^iso_level|_lock$")


class KeyReader:
    """Textual reads Escape and a key close behind it as Alt with that key, or drops the Escape.

    Nothing here uses Alt, and a slow link delivers keys close together, so this keeps them apart.
    `typing` says whether a text field has the focus.
    """

    def __init__(self, typing: Callable[[], bool] = lambda: False) -> None:
        self._parser, self._typing = XTermParser(), typing
        self._escape_at: float | None = None  # when a last, undecided Escape arrived

    def feed(self, text: str) -> Iterator[Message]:
        if text in _WORD_KEYS and self._escape_at is None and self._typing():
            yield from self._parser.feed(text)
            return
        text = ESCAPE * (self._escape_at is not None) + text
        self._escape_at = time.monotonic() if text.endswith(ESCAPE) else None
        for index, piece in enumerate(_ESCAPE_KEY.split(text)):
            if index:
                yield events.Key("escape", ESCAPE)
            if piece := piece.removesuffix(ESCAPE):
                yield from self._parse(piece)

    def _parse(self, text: str) -> Iterator[Message]:
        """A sequence that Textual's parser fails on is dropped, and the keys after it are kept."""
        for sequence in filter(None, re.split(f"(?={ESCAPE})", text)):
            sequence = _OTHER_LAYOUTS.sub(r"\1", sequence)
            try:
                yield from self._parser.feed(sequence)
            except (ValueError, OverflowError):
                self._parser = XTermParser()
                if rest := _CONTROL_SEQUENCE.match(sequence):
                    yield from self._parse(sequence[rest.end() :])

    def tick(self) -> Iterator[Message]:
        """Call this when nothing has arrived for a while. A lone Escape then counts as the key."""
        yield from self._parser.tick()
        if self._escape_at is not None and time.monotonic() - self._escape_at >= ESCAPE_DELAY:
            self._escape_at = None
            yield events.Key("escape", ESCAPE)


def as_typed(event: events.Key) -> events.Key | None:
    """The key as an older terminal would send it, or None if it would send nothing.

    The kitty keyboard protocol reports Shift by itself, and may report S as Shift with s.
    """
    if _MODIFIER.search(event.key):
        return None
    if match := re.fullmatch(r"shift\+([a-z])", event.key):
        return events.Key(match[1].upper(), match[1].upper())
    return event
