"""A QR code on a canvas. It is always black on white, since not every phone reads the reverse."""

from functools import cache

from tdtui.terminal.canvas import Canvas, Ink
from tdtui.terminal.palette import BLACK, WHITE

Modules = tuple[tuple[int, ...], ...]  # rows of squares, 1 for black, with a white margin


@cache
def qr_modules(text: str) -> Modules:
    import segno  # of the web extra

    return tuple(map(tuple, segno.make_qr(text, error="L").matrix_iter(border=2)))


def qr_size(modules: Modules, scale: int) -> tuple[int, int]:
    """Columns and rows. At scale 1 a square is one column wide and half a row high."""
    return len(modules) * scale, (len(modules) * scale + 1) // 2


def draw_qr(canvas: Canvas, modules: Modules, scale: int) -> None:
    def colour(x: int, half_row: int) -> str:
        row = half_row // scale
        return BLACK if row < len(modules) and modules[row][x // scale] else WHITE

    columns, rows = qr_size(modules, scale)
    for y in range(rows):
        for x in range(columns):
            upper, lower = colour(x, 2 * y), colour(x, 2 * y + 1)
            canvas.put(x, y, " " if upper == lower else "▄", Ink(lower, upper))
