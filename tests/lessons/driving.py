"""Runs a screen in a real app, and presses keys as a user would."""

import asyncio
from collections.abc import Awaitable, Callable

from tdtui.app import SimulatorApp
from tdtui.screens.drawn import DrawnScreen
from tests.screen.support import keys_in, send


class User:
    def __init__(self, pilot) -> None:
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self) -> str:
        """Of the drawn screen in front, or of a dialog's words."""
        screen = self.app.screen
        if isinstance(screen, DrawnScreen):
            return screen.draw(*self.app.size).text
        return "\n".join(str(widget.content) for widget in screen.query("Static"))

    async def press(self, keys: str) -> None:
        """All at once, as if typed ahead. It returns when they have acted."""
        for key in keys_in(keys):
            send(self.app, key)
        await self.pilot.pause(0)
        await self.until(lambda: self.app.input.empty or not self.app.is_running)

    async def until(self, condition: Callable[[], object]) -> None:
        for _ in range(15000):
            if condition():
                return
            await asyncio.sleep(0.002)
        raise AssertionError(f"It never happened. The screen:\n{self.text}")

    async def sees(self, *texts: str) -> None:
        await self.until(lambda: all(text in self.text for text in texts))


def drive(screen, script: Callable[[User], Awaitable[None]], *, guest: bool = False) -> None:
    async def run() -> None:
        app = SimulatorApp(None, first_screen=screen, guest=guest)
        async with app.run_test(size=(80, 24)) as pilot:
            await script(User(pilot))

    asyncio.run(run())
