"""The screen as SVG, and the trace as CSV."""

import html
import io
from collections.abc import Iterator

from tdsim.history.timeline import Timeline
from tdsim.records import Line
from tdtui.export.tables import TRACE_COLUMNS, trace_rows, write_csv
from tdtui.terminal.ansi import runs
from tdtui.terminal.canvas import Canvas, cells
from tdtui.terminal.palette import BLACK, WHITE, Palette
from tdtui.terminal.symbols import BARS

TRACE_STEPS = 10_000
CELL_WIDTH, CELL_HEIGHT = 9.6, 19


def svg(canvas: Canvas, palette: Palette) -> str:
    """Self-contained, unlike Rich's, which fetches a font; and every character keeps its column."""
    paper, pen = palette.text.bg or BLACK, palette.text.fg or WHITE
    width, height = canvas.width * CELL_WIDTH, canvas.height * CELL_HEIGHT
    patches, texts = [f'<rect width="100%" height="100%" fill="{paper}"/>'], []

    def patch(x: int, y: float, columns: int, rows: float, colour: str) -> None:
        patches.append(
            f'<rect x="{x * CELL_WIDTH:g}" y="{y * CELL_HEIGHT:g}" width="{columns * CELL_WIDTH:g}"'
            f' height="{rows * CELL_HEIGHT:g}" fill="{colour}"/>'
        )

    for y in range(canvas.height):
        x = 0
        for text, ink in runs(canvas, y):
            fg, bg, columns = ink.fg or pen, ink.bg or paper, cells(text)
            fg, bg = (bg, fg) if ink.reverse else (fg, bg)
            if bg != paper:
                patch(x, y, len(columns), 1, bg)
            style = (
                ' font-weight="bold"' * ink.bold + ' text-decoration="underline"' * ink.underline
            )
            glyphs = []
            for column, glyph in enumerate(columns, x):
                if glyph.strip() and glyph in BARS:
                    share = BARS.index(glyph) / 8
                    patch(column, y + 1 - share, 1, share, fg)
                elif glyph.strip():
                    glyphs.append(
                        f'<tspan x="{column * CELL_WIDTH:g}">{html.escape(glyph)}</tspan>'
                    )
            if glyphs:
                baseline = (y + 0.78) * CELL_HEIGHT
                texts.append(f'<text y="{baseline:g}" fill="{fg}"{style}>{"".join(glyphs)}</text>')
            x += len(columns)
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="16"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" {font}>'
    return "\n".join(
        [head, '<g shape-rendering="crispEdges">', *patches, "</g>", *texts, "</svg>\n"]
    )


def trace_csv(timeline: Timeline) -> str:
    """The latest steps, replayed. The timeline ends where it began."""
    now, file = timeline.steps, io.StringIO()

    def replay() -> Iterator[Line]:
        for _ in timeline.go_to(now - TRACE_STEPS, recall=0):
            pass
        while timeline.steps < now:
            timeline.step()
            assert timeline.last is not None
            yield timeline.last.as_dict()

    write_csv(file, TRACE_COLUMNS, trace_rows(replay()))
    return file.getvalue()
