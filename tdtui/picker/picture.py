"""The picker's screen: the list on the left, and a preview on the right."""

from dataclasses import dataclass

from tdtui.picker.entries import Entry, Kind
from tdtui.simulator.frame import View
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.world import draw_world
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Rect, Spot, pad, wrap
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette

LIST_WIDTH, NARROWEST_PREVIEW = 34, 28


@dataclass(frozen=True)
class PickerPicture:
    entries: tuple[Entry, ...]
    chosen: Entry | None
    query: str | None  # None unless a search is being typed
    hints: Hints

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, palette.text)
        tagline = "   Temporal-difference learning, made visible"
        canvas.line(1, 0, [("tdtui", palette.accent.strong()), (tagline, palette.dim)])
        split = LIST_WIDTH if width >= LIST_WIDTH + NARROWEST_PREVIEW else width
        self._draw_list(canvas.part(0, 1, split, height - 2), palette)
        if self.chosen and width > split:
            _draw_preview(canvas.part(split, 1, width - split, height - 2), self.chosen, palette)
        draw_keys(canvas.part(0, height - 1, width, 1), self.hints, palette)
        return canvas

    def _draw_list(self, canvas: Canvas, palette: Palette) -> None:
        rows: list[Entry | str] = []
        for before, entry in zip((None, *self.entries), self.entries, strict=False):
            if before is None or before.chapter != entry.chapter:
                rows.append(entry.heading)
            rows.append(entry)
        room, place = max(1, canvas.height - 2), rows.index(self.chosen) if self.chosen else 0
        top = max(0, min(place - room // 2, len(rows) - room))
        title: str | Line = "Open"
        if self.query is not None:
            title = [("Search ", palette.title), (f"{self.query[-18:]}_", palette.accent.strong())]
        inside = pane(
            canvas, palette, title, aside=[[("more ↑", palette.dim)]] * (top > 0),
            footer=[[("more ↓", palette.dim)]] * (top + room < len(rows)),
        )  # fmt: skip
        if not rows:
            inside.paragraph(0, "Nothing has all of those words.", palette.dim)
        for y, row in enumerate(rows[top : top + room]):
            if isinstance(row, str):
                inside.put(0, y, row, palette.bootstrap.strong())
                continue
            here = row is self.chosen
            name = pad(("▸ " if here else "  ") + row.name, inside.width - len(row.kind) - 1) + " "
            inks = palette.text.strong(row.kind is Kind.LESSON), palette.dim
            inks = (palette.chip(palette.accent),) * 2 if here else inks
            inside.line(0, y, [(name, inks[0]), (row.kind.value, inks[1])])
            inside.clickable(Rect(0, y, inside.width, 1), Spot.ENTRY, str(self.entries.index(row)))


def _draw_preview(canvas: Canvas, entry: Entry, palette: Palette) -> None:
    rows = max(3, len(wrap(entry.about, canvas.width - 4))) + 2 if entry.preview else canvas.height
    words = canvas.part(0, 0, canvas.width, rows)
    inside = pane(words, palette, entry.name, footer=[[(entry.command, palette.accent)]])
    inside.paragraph(0, entry.about, palette.text)
    if entry.preview:
        below = canvas.part(1, rows, canvas.width - 2, canvas.height)
        draw_world(below, Subject(entry.preview(), View(mode="exact"), palette))
