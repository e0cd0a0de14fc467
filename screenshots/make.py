"""Regenerates the pictures here from the real app: python -m screenshots.make

It needs the `dev` extra, a POSIX system and the DejaVu fonts.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

import tdsim
from benchmarks.terminal import Terminal

HERE = Path(__file__).parent
WIDTH, HEIGHT = 10, 20  # of a character
BLOCKS = "▁▂▃▄▅▆▇█"
DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
OFF_POLICY = "windy --n 3 --behavior eps:0.3 --target eps:0.1"

# The size, the command, and the keys.
STILLS = {
    "windy": ((80, 24), f"{OFF_POLICY} --alpha 0.3 --at 9006", " "),
    "compare": ((120, 36), "cliff --algo sarsa --alpha 0.2 --vs q-learning", "j500\r"),
    "tree-backup": ((120, 36), f"{OFF_POLICY} --algo tree-backup --at 6003 --theme light", " "),
    "returns": ((80, 24), "lesson control-variates --scene 3", "g"),
    "lesson": ((80, 24), "lesson bootstrapping --scene 2", " "),
    "walk": ((120, 36), "random-walk-19 --n 4 --alpha 0.2 --at 2000", " "),
    "figure": ((120, 36), "figure n-step", ""),
}
# Keys, how many frames to take after them, and the milliseconds for which each is shown.
RECORDING = [("", 1, 1200), *[(" ", 1, 700)] * 5, ("r", 14, 120), ("++++", 22, 120), ("r", 1, 300),
             ("j400\r", 1, 1200), *[(" ", 1, 550)] * 8, ("p", 1, 2500)]  # fmt: skip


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

    for x, y, cell in cells:
        draw.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), colour(cell.bg, "black"))
    for x, y, cell in cells:
        ink = colour(cell.fg, "white")
        if cell.data and cell.data in BLOCKS:
            top = y + HEIGHT - round(HEIGHT * (BLOCKS.index(cell.data) + 1) / 8)
            draw.rectangle((x, top, x + WIDTH - 1, y + HEIGHT - 1), ink)
        elif "\u2800" <= cell.data <= "\u28ff":
            for bit, (across, down) in enumerate(DOTS):
                if ord(cell.data) >> bit & 1:
                    left, top = x + 1 + 5 * across, y + 1 + 5 * down
                    draw.rectangle((left, top, left + 2, top + 2), ink)
        else:
            draw.text((x, y), cell.data, ink, font(cell.bold))
    return image


def opened(arguments: str, size: tuple[int, int]) -> Terminal:
    terminal = Terminal([sys.executable, "-m", "tdtui", *arguments.split()], size)
    terminal.read_for(8 if "figure" in arguments else 2)
    return terminal


def type_keys(terminal: Terminal, keys: str) -> None:
    for key in keys:
        terminal.type(key)
        terminal.read_for({"j": 0.6, "\r": 1.5, "g": 1.5}.get(key, 0.1))


def recording() -> Iterator[tuple[Image.Image, int]]:
    with opened(f"{OFF_POLICY} --alpha 0.3", (120, 40)) as terminal:
        for keys, frames, milliseconds in RECORDING:
            type_keys(terminal, keys)
            for _ in range(frames):
                terminal.read_for(0.1)
                while terminal.read(0.005) and not terminal.output.endswith(b"\x1b[0m"):
                    pass  # to the end of a frame
                yield picture(terminal.screen), milliseconds


if __name__ == "__main__":
    for name, (size, arguments, keys) in STILLS.items():
        with opened(arguments, size) as terminal:
            type_keys(terminal, keys)
            terminal.read_for(0.3)
            picture(terminal.screen).save(HERE / f"{name}.png", optimize=True)
    cliff = tdsim.Simulation("cliff", algo="q-learning")
    cliff.run(episodes=500)
    cliff.plot().figure.savefig(HERE / "cliff-values.png", bbox_inches="tight")
    images, durations = zip(*recording(), strict=True)
    colours = images[-1].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (image.quantize(palette=colours, dither=Image.Dither.NONE) for image in images)
    first.save(HERE / "demo.gif", save_all=True, append_images=rest, duration=durations, loop=0)
