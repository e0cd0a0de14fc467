import asyncio

from textual import events

from tdtui.app import SimulatorApp
from tdtui.simulator.screen import SimulatorScreen

NAMES = {
    " ": "space",
    "?": "question_mark",
    "[": "left_square_bracket",
    "]": "right_square_bracket",
}


def simulator(app):
    return next((s for s in reversed(app.screen_stack) if isinstance(s, SimulatorScreen)), None)


async def settle(pilot):
    """Wait until every command so far has been carried out and drawn."""
    await pilot.pause(0)
    while (screen := simulator(pilot.app)) and pilot.app.is_running and not screen.playback.idle:
        await asyncio.sleep(0.002)
    await pilot.pause(0)


async def tap(pilot, key):
    """Unlike `pilot.press`, this does not wait for the processor to fall idle."""
    character = key if len(key) == 1 else " " if key == "space" else None
    name = NAMES.get(key, key)
    pilot.app.post_message(events.Key(name, character))
    await pilot.pause(0)


async def press(pilot, keys):
    """Keys by name, with spaces between. =text types the text, and _ in it is a space."""
    await settle(pilot)
    for word in keys.split():
        for key in word[1:].replace("_", " ") if word.startswith("=") else [word]:
            await tap(pilot, key)
            await settle(pilot)


def shown(app):
    return app.screen.draw(*app.size).text


def play(session, script, size=(80, 24), **options):
    """Run `script(pilot)` in the app, and give its result."""

    async def run():
        async with SimulatorApp(session, **options).run_test(size=size) as pilot:
            await settle(pilot)
            return await script(pilot)

    return asyncio.run(run())


def after(session, keys, size=(80, 24), **options):
    """The text on the screen after these keys."""

    async def script(pilot):
        await press(pilot, keys)
        return shown(pilot.app)

    return play(session, script, size, **options)
