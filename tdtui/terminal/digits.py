"""Numbers three rows high, or six, to be read from the back of a hall."""

from tdtui.terminal.canvas import Canvas, Ink

ROWS = 3
_CHARACTERS = "0123456789-.e"
_PIXELS = (
    "### .#. ### ### #.# ### ### ### ### ### .. . ...",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# .. . ###",
    "#.# .#. ### .## ### ### ### ..# ### ### ## . ###",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# .. . #..",
    "### ### ### ### ..# ### ### ..# ### ### .. # ###",
)
_GLYPHS = dict(zip(_CHARACTERS, zip(*(row.split() for row in _PIXELS), strict=True), strict=True))
# With its middle column doubled, a 0 is easier to tell from an 8 or a 6.
_BROAD = {
    character: tuple(row[:2] + row[1:] for row in rows) if character not in "1-." else rows
    for character, rows in _GLYPHS.items()
}


def large_width(number: str, scale: int = 1, broad: bool = False) -> int | None:
    """None if it has a character with no large form."""
    glyphs = _BROAD if broad else _GLYPHS
    if not set(number) <= glyphs.keys():
        return None
    return scale * (sum(len(glyphs[character][0]) + 1 for character in number) - 1)


def draw_large(
    canvas: Canvas, x: int, number: str, ink: Ink, scale: int = 1, broad: bool = False
) -> None:
    """A pixel is half a row high, times the scale."""
    glyphs = _BROAD if broad else _GLYPHS
    rows = [".".join(glyphs[character][y] for character in number) for y in range(len(_PIXELS))]
    halves = [row for row in [*rows, "." * len(rows[0])] for _ in range(scale)]
    # A filled background leaves no seams between the columns, as █ does in many fonts.
    solid = (" ", Ink(ink.fg, ink.fg)) if ink.fg else ("█", ink)
    top = ("▄", Ink(ink.bg, ink.fg)) if ink.fg else ("▀", ink)
    spans = {"##": solid, "#.": top, ".#": ("▄", ink), "..": (" ", ink)}
    for y in range(ROWS * scale):
        pairs = zip(halves[2 * y], halves[2 * y + 1], strict=True)
        canvas.line(x, y, [spans[upper + lower] for upper, lower in pairs for _ in range(scale)])
