"""Keys and clicks act one at a time, in the order in which they were made.

Textual hands a key to whichever widget has the focus when it arrives, and each widget works through
its own queue. Keys that arrive together would overtake one another, or reach a screen that an
earlier key has closed. So each is held here until the one before it has had its whole effect.
"""

import asyncio
import contextlib
from collections import deque
from typing import Any

from textual import events
from textual.app import App, ScreenStackError
from textual.message_pump import MessagePump

from tdtui.screens.drawn import DrawnScreen

Input = events.InputEvent | events.Paste
POLL_SECONDS = 0.002
MOST_ROUNDS = 20  # a run at full speed may never leave every queue empty


class InputQueue:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._held: deque[Input] = deque()
        self._released: Input | None = None
        self._urgent = 0  # how many of the first held events may cut a long move short
        self._working = False
        self.typed_ahead = False  # the event now acting came before the screen said "working"

    @property
    def empty(self) -> bool:
        """Whether all the input so far has had its effect."""
        return not self._working

    def lets_pass(self, event: Input) -> bool:
        """False if it has been kept, to be posted to the app again when its turn comes."""
        if event is self._released:
            return True
        if isinstance(event, events.MouseMove) and not (event.button and self._working):
            return not self._working  # hovering means nothing, so it is not kept
        self._held.append(event)
        if any(isinstance(s, DrawnScreen) and s.interruptible for s in self._app.screen_stack):
            self._urgent = len(self._held)
        self._start()
        return False

    def put_first(self, event: Input) -> None:
        """A click on a hint acts as its key, before whatever was typed after the click."""
        self._held.appendleft(event)
        self._urgent += 1
        self._start()

    def _start(self) -> None:
        if not self._working:
            self._working = True
            self._app.run_worker(self._release_all(), name="input")

    async def _release_all(self) -> None:
        with contextlib.suppress(ScreenStackError):  # the app has ended meanwhile
            while self._held:
                while not self._screen_is_ready():
                    await asyncio.sleep(POLL_SECONDS)
                await self._settle()  # what the screen was waiting for may not be on show yet
                if self._screen_is_ready():
                    self.typed_ahead = not self._urgent
                    self._released, self._urgent = self._held.popleft(), max(0, self._urgent - 1)
                    self._app.post_message(self._released)
                    if not self._held:
                        await self._settle()
        self._working = self.typed_ahead = False

    def _screen_is_ready(self) -> bool:
        screen = self._app.screen
        if not isinstance(screen, DrawnScreen):
            return True
        if screen.ready_for(self._held[0]) or (self._urgent and screen.interruptible):
            return True
        return any(isinstance(each, events.Key) and each.key == "ctrl+c" for each in self._held)

    async def _settle(self) -> None:
        """Returns when every message has been handled, with those that it gave rise to."""
        app = self._app
        for _ in range(MOST_ROUNDS):
            # These two may be in the middle of opening or closing a screen, with nothing queued.
            screen = app.screen
            await _catch_up(screen)
            await _catch_up(app)
            while any(each.node is app.screen and not each.is_finished for each in app.workers):
                await asyncio.sleep(0)  # the command palette is searching
            nodes = [app, *app.screen_stack, *app.screen.walk_children()]
            busy = [node for node in nodes if node.message_queue_size or not node.is_running]
            if not busy and app.screen is screen:
                return
            for node in busy:
                await _catch_up(node)


async def _catch_up(node: MessagePump) -> None:
    """Returns when the node has handled what is in its queue now, or has been removed."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        while not reached.is_set() and node.is_attached:
            await asyncio.sleep(0)
