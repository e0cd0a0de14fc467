"""The frozen pictures that screens publish."""

from concurrent.futures import ThreadPoolExecutor

from tdtui.terminal.palette import DARK, LIGHT
from tests.history.support import start
from tests.screen.support import play, press, shown


def test_every_screen_publishes_a_picture_that_outlives_it():
    pictures, seen = [], []

    async def script(pilot):
        pilot.app.subscribe(pictures.append)
        for keys in (
            "",
            "space",
            "?",
            "down",
            "escape",
            "W",
            "w",
            "u escape",
            "o",
            "/ =chain down enter",
        ):
            await press(pilot, keys)
            seen.append((pictures[-1], shown(pilot.app).splitlines()[1:]))

    play(start(), script)
    with ThreadPoolExecutor(1) as thread:
        for picture, lines in seen:
            assert thread.submit(picture.draw, LIGHT, 33, 11).result().width == 33
            assert picture.draw(DARK, 80, 24).text.splitlines()[1:] == lines
