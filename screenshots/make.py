"""Regenerates the pictures here from the real app: python -m screenshots.make [NAME…]

It needs the `dev` extra, a POSIX system and the DejaVu fonts.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyte
from PIL import Image, ImageDraw, ImageFont

import tdsim
from benchmarks.terminal import Terminal

HERE = Path(__file__).parent
STATE = TemporaryDirectory()  # so that no notice of the user's own unsaved work appears
WIDTH, HEIGHT = 10, 20  # of a character
# Terminals draw these themselves, to the edges of the cell. Each is left, top, right and bottom.
TOPS = {bar: HEIGHT - round(HEIGHT * n / 8) for n, bar in enumerate("▁▂▃▄▅▆▇█", 1)}
BOXES = {
    **{bar: (0, top, WIDTH, HEIGHT) for bar, top in TOPS.items()},
    "▏": (0, 0, 1, HEIGHT), "▎": (0, 0, 2, HEIGHT), "▌": (0, 0, 5, HEIGHT),
    "─": (0, 10, WIDTH, 11), "━": (0, 9, WIDTH, 12),
}  # fmt: skip
DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
SMALL, LARGE = (80, 24), (120, 36)
SARSA = "windy --algo sarsa"
OFF_POLICY = "windy --n 3 --behavior eps:0.3 --target eps:0.1 --alpha 0.3"

# The size, the command, and the keys.
STILLS = {
    "windy": (SMALL, f"{OFF_POLICY} --at 9006", " "),
    "first-steps": (SMALL, SARSA, "    "),
    "learned": (SMALL, SARSA, "j500\rp"),
    "close-up": (SMALL, f"{SARSA} --at 3707", " z"),
    "explained": (SMALL, f"{OFF_POLICY} --at 9006", " aaaaa"),
    "compare": (LARGE, "cliff --algo sarsa --alpha 0.2 --vs q-learning", "j500\r"),
    "tree-backup": (SMALL, "cliff --algo tree-backup --n 3 --target eps:0.3 --at 2000", " tz"),
    "sweep": (LARGE, "small-grid --algo policy-evaluation --order synchronous --at 33", " "),
    "action-values": (LARGE, "four-by-three --algo q-learning", "j300\r  v"),
    "returns": (SMALL, "lesson control-variates --scene 3", "    x"),
    "lesson": (SMALL, "lesson q-learning --scene 1", ""),
    "walk": (LARGE, "random-walk-19 --n 4 --alpha 0.2 --at 1210", " "),
    "figure": (LARGE, "figure n-step", ""),
}
# It opens in the middle of learning, so that its first frame has an update to show.
FILM = (142, 42), f"{OFF_POLICY} --at 10358"
# Keys, how many frames to take after them, and the milliseconds for which each is shown.
RECORDING = [(" ", 1, 3000), *[(" ", 1, 1100)] * 3, ("z", 1, 2500), (" ", 1, 2000), ("z0", 1, 900),
             *[(" ", 1, 600)] * 5, ("r", 12, 120), ("++++", 20, 120), ("r", 1, 300),
             ("j400\r", 1, 900), *[(" ", 1, 600)] * 5, ("p", 1, 2500)]  # fmt: skip


@cache
def font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", 16.6)


def picture(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT))
    draw = ImageDraw.Draw(image)
    cells = [
        (x * WIDTH, y * HEIGHT, screen.buffer[y][x])
        for y in range(screen.lines)
        for x in range(screen.columns)
    ]

    def colour(name: str, default: str) -> str:
        return f"#{name}" if re.fullmatch("[0-9a-f]{6}", name) else default

    def box(x: int, y: int, edges: tuple[int, int, int, int], ink: str) -> None:
        left, top, right, bottom = edges
        draw.rectangle((x + left, y + top, x + right - 1, y + bottom - 1), ink)

    for x, y, cell in cells:
        box(x, y, BOXES["█"], colour(cell.bg, "black"))
    for x, y, cell in cells:
        ink = colour(cell.fg, "white")
        if cell.data in BOXES:
            box(x, y, BOXES[cell.data], ink)
        elif "\u2800" <= cell.data <= "\u28ff":
            for bit, (across, down) in enumerate(DOTS):
                if ord(cell.data) >> bit & 1:
                    box(x + 5 * across, y + 5 * down, (1, 1, 4, 4), ink)
        else:
            draw.text((x, y), cell.data, ink, font(cell.bold))
        if cell.underscore:
            box(x, y, (0, HEIGHT - 1, WIDTH, HEIGHT), ink)
    return image


def settle(terminal: Terminal, quiet: float) -> None:
    """Until nothing has been drawn for this long, or for a few seconds if the run goes on."""
    for _ in range(round(5 / quiet)):
        if not terminal.read_for(quiet):
            return


def opened(arguments: str, size: tuple[int, int]) -> Terminal:
    fresh = {"TDTUI_STATE": STATE.name, "TDTUI_THEME": "dark"}
    terminal = Terminal([sys.executable, "-m", "tdtui", *arguments.split()], size, env=fresh)
    terminal.wait_for("quit|close")
    for _ in range(4 if "figure" in arguments else 1):
        settle(terminal, 2.5)
    return terminal


def type_keys(terminal: Terminal, keys: str) -> None:
    for key in keys:
        terminal.type(key)
        if key not in "r+":
            settle(terminal, 2 if key in "\rx" else 0.4)


def recording() -> Iterator[tuple[Image.Image, int]]:
    with opened(FILM[1], FILM[0]) as terminal:
        for keys, frames, milliseconds in RECORDING:
            type_keys(terminal, keys)
            for _ in range(frames):
                terminal.read_for(0.1)
                while terminal.read(0.005) and not terminal.output.endswith(b"\x1b[0m"):
                    pass  # to the end of a frame
                yield picture(terminal.screen), milliseconds


def save_film() -> None:
    images, durations = zip(*recording(), strict=True)
    samples = images[:: len(images) // 5]
    strip = Image.new("RGB", (images[0].width, images[0].height * len(samples)))
    for place, image in enumerate(samples):
        strip.paste(image, (0, place * image.height))
    colours = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (image.quantize(palette=colours, dither=Image.Dither.NONE) for image in images)
    first.save(HERE / "demo.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def save_plot() -> None:
    cliff = tdsim.Simulation("cliff", algo="q-learning")
    cliff.run(episodes=500)
    cliff.plot().figure.savefig(HERE / "cliff-values.png", bbox_inches="tight")


def save_still(name: str) -> None:
    size, arguments, keys = STILLS[name]
    with opened(arguments, size) as terminal:
        type_keys(terminal, keys)
        picture(terminal.screen).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    jobs = {name: partial(save_still, name) for name in STILLS}
    for name, job in {**jobs, "cliff-values": save_plot, "demo": save_film}.items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            job()
