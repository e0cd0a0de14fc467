import asyncio

from textual import events

from tdtui.app import SimulatorApp
from tdtui.simulator.screen import SimulatorScreen

NAMES = {
    " ": "space", "?": "question_mark", "[": "left_square_bracket", "]": "right_square_bracket",
    ".": "full_stop", ",": "comma", ":": "colon", "/": "slash", "-": "minus",
}  # fmt: skip
CHARACTERS = {name: character for character, name in NAMES.items()}


def simulator(app):
    return next((s for s in reversed(app.screen_stack) if isinstance(s, SimulatorScreen)), None)


async def settle(pilot):
    """Wait until every key so far has been carried out and drawn."""
    app = pilot.app

    def busy():
        screen = simulator(app)
        return not app.input.empty or (screen and not screen.playback.idle)

    while app.is_running:
        await pilot.pause(0)
        if not busy():
            return await pilot.pause(0)
        while busy() and app.is_running:
            await asyncio.sleep(0.002)


def send(app, key):
    character = key if len(key) == 1 else CHARACTERS.get(key)
    app.post_message(events.Key(NAMES.get(key, key), character))


async def tap(pilot, key):
    """Unlike `pilot.press`, this does not wait for the processor to fall idle."""
    send(pilot.app, key)
    await pilot.pause(0)


def keys_in(words):
    """Keys by name, with spaces between. =text types the text, and _ in it is a space."""
    for word in words.split():
        yield from word[1:].replace("_", " ") if word.startswith("=") else [word]


async def press(pilot, words):
    await settle(pilot)
    for key in keys_in(words):
        send(pilot.app, key)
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
