"""The picker: lessons and worlds, with a preview."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.screen import Screen

from tdsim.figures import FIGURES
from tdsim.model.world import World
from tdsim.worlds.loading import load_world, world_names
from tdtui.figures.screen import FigureScreen
from tdtui.lessons import lesson_names, load_lesson
from tdtui.lessons.screen import LessonScreen
from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.session import Session
from tdtui.simulator.views.world import draw_world
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Rect, pad
from tdtui.terminal.hints import Hints, draw_keys
from tdtui.terminal.palette import Palette

LIST_WIDTH = 27


@dataclass(frozen=True, eq=False)
class Entry:
    section: str
    name: str
    about: Callable[[], tuple[str, str]]  # a description, and the command that opens it
    world: Callable[[], World] | None  # to preview
    open: Callable[[], Session | Screen[Any]]


def _world_entry(name: str) -> Entry:
    world = cache(partial(load_world, name))
    return Entry(
        "Worlds", name, lambda: (world().description, f"tdtui {name}"), world,
        lambda: Session.start(world(), {}),
    )  # fmt: skip


def _lesson_entry(name: str) -> Entry:
    def about() -> tuple[str, str]:
        lesson = load_lesson(name)
        return f"{lesson.title}. {lesson.summary}", f"tdtui lesson {name}"

    return Entry(
        "Lessons", name, about, lambda: load_lesson(name).first_world(),
        lambda: LessonScreen(load_lesson(name)),
    )  # fmt: skip


def _figure_entry(name: str) -> Entry:
    about = f"{FIGURES[name].title}\n\n{FIGURES[name].summary}", f"tdtui figure {name}"
    return Entry("Figures", name, lambda: about, None, lambda: FigureScreen(name))


def entries() -> list[Entry]:
    worlds = sorted(world_names(), key=lambda name: "windy" not in name)
    return [
        *map(_lesson_entry, lesson_names()),
        *map(_world_entry, worlds),
        *map(_figure_entry, FIGURES),
    ]


@cache
def _preview(entry: Entry) -> Learner | None:
    return Session.start(entry.world(), {}).learners()[0] if entry.world else None


@dataclass(frozen=True)
class PickerPicture:
    entries: tuple[Entry, ...]
    index: int
    guest: bool

    @property
    def hints(self) -> Hints:
        hints = [("↑↓", "choose"), ("enter", "open"), ("tab", "next section")]
        hints += [("f", "file")] * (not self.guest)
        return (*hints, ("t", "theme"), ("esc", "close"), ("q", "quit"))

    def draw(self, palette: Palette, width: int, height: int) -> Canvas:
        chosen = self.entries[self.index]
        canvas = Canvas(width, height, palette.text)
        tagline = "   Temporal-difference learning, made visible"
        canvas.line(1, 0, [("tdtui", palette.accent.strong()), (tagline, palette.dim)])
        split = LIST_WIDTH if width >= 56 else width
        self._draw_list(canvas.part(0, 1, split, height - 2), palette)
        right = canvas.part(split, 1, width - split, height - 2)
        if right.width:
            description, command = chosen.about()
            preview = _preview(chosen)
            words = right.part(0, 0, right.width, 5 if preview else right.height)
            inside = pane(words, palette, chosen.name, footer=[[(command, palette.accent)]])
            inside.paragraph(0, description, palette.text)
            if preview:
                below = right.part(0, 5, right.width, right.height)
                draw_world(below, preview, View(mode="exact"), palette)
        draw_keys(canvas.part(0, height - 1, width, 1), self.hints, palette)
        return canvas

    def _draw_list(self, canvas: Canvas, palette: Palette) -> None:
        rows = list[int | str]()
        for index, entry in enumerate(self.entries):
            if not index or entry.section != self.entries[index - 1].section:
                rows.append(entry.section)
            rows.append(index)
        room = max(1, canvas.height - 2)
        top = max(0, min(rows.index(self.index) - room // 2, len(rows) - room))
        more = [[("more ↓", palette.dim)]] * (top + room < len(rows))
        inside = pane(
            canvas, palette, "Open", footer=more, aside=[[("more ↑", palette.dim)]] * (top > 0)
        )
        for y, row in enumerate(rows[top : top + room]):
            if isinstance(row, str):
                inside.put(0, y, row, palette.bootstrap.strong())
                continue
            here = row == self.index
            text = pad(("▸ " if here else "  ") + self.entries[row].name, inside.width)
            inside.put(0, y, text, palette.chip(palette.accent) if here else palette.text)
            inside.clickable(Rect(0, y, inside.width, 1), "entry", str(row))


class PickerScreen(DrawnScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
        Binding("tab,right,left", "next_section"),
        Binding("enter,space", "choose"),
        Binding("f", "from_file"),
        Binding("t", "app.switch_theme"),
        Binding("escape", "dismiss"),
        Binding("q", "app.quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._entries, self._index = tuple(entries()), 0

    def picture(self) -> PickerPicture:
        return PickerPicture(self._entries, self._index, self.host.guest)

    def action_move(self, distance: int) -> None:
        self._index = min(max(self._index + distance, 0), len(self._entries) - 1)
        self.redraw()

    def action_next_section(self) -> None:
        sections = [entry.section for entry in self._entries]
        order = list(dict.fromkeys(sections))
        following = order[(order.index(sections[self._index]) + 1) % len(order)]
        self.action_move(sections.index(following) - self._index)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def clicked(self, kind: str, name: str) -> None:
        if kind == "entry" and int(name) == self._index:
            self.action_choose()
        elif kind == "entry":
            self.action_move(int(name) - self._index)

    def action_choose(self) -> None:
        chosen = self._entries[self._index].open()
        if isinstance(chosen, Session):
            self.dismiss(chosen)
        else:  # a lesson or a figure comes back here when it is closed
            self.app.push_screen(chosen)

    def action_from_file(self) -> None:
        from tdtui.screens.dialogs import Prompt

        if not self.host.guest:
            prompt = Prompt(
                "Open", "A world file, a saved run (.tdrun) or gym:ID.", Session.from_name
            )
            self.app.push_screen(prompt, self._opened)

    def _opened(self, session: Session | None) -> None:
        if session:
            self.dismiss(session)


def pick_another(screen: RunScreen) -> None:
    def chosen(session: Session | None) -> None:
        if session:
            screen.before_leaving(partial(screen.switch_to, session))

    screen.playback.pause()
    screen.app.push_screen(PickerScreen(), chosen)
