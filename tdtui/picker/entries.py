"""What the picker lists: lessons, worlds and figures by the book's chapters, and searching them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial
from pathlib import Path

from tdsim.errors import InputError
from tdsim.figures import FIGURES
from tdsim.worlds.builtin.catalogue import BUILT_IN, CHAPTERS
from tdtui.editor.recovery import RecoveryCopy, abandoned_copies
from tdtui.figures.screen import FigureScreen
from tdtui.lessons import lesson_names, load_lesson
from tdtui.lessons.screen import LessonScreen
from tdtui.screens.drawn import DrawnScreen
from tdtui.simulator.frame import Learner
from tdtui.simulator.session import Session


class Kind(StrEnum):
    LESSON = "lesson"
    WORLD = "world"
    FIGURE = "figure"
    UNSAVED = "unsaved"


@dataclass(frozen=True, eq=False)
class Entry:
    kind: Kind
    chapter: int | None
    name: str
    about: str
    command: str
    open: Callable[[], Session | DrawnScreen]
    preview: Callable[[], Learner] | None = None  # its exact values are drawn
    keywords: str = ""  # searched, but not shown

    @property
    def heading(self) -> str:
        if self.chapter is None:
            return "Worlds that were not saved"
        return f"{self.chapter} {CHAPTERS.get(self.chapter, '')}"


def _preview_of(start: Callable[[], Session]) -> Callable[[], Learner]:
    return cache(lambda: start().learners()[0])


def _lesson(name: str) -> Entry:
    lesson = load_lesson(name)
    return Entry(
        Kind.LESSON, lesson.chapter, name, f"{lesson.title}. {lesson.summary}",
        f"tdtui lesson {name}", partial(LessonScreen, lesson), _preview_of(lesson.scenes[0].start),
        " ".join(scene.title for scene in lesson.scenes),
    )  # fmt: skip


def _world(name: str) -> Entry:
    world, start = BUILT_IN[name], partial(Session.from_name, name)
    command = f"tdtui {name}"
    return Entry(
        Kind.WORLD, world.chapter, name, world.description, command, start, _preview_of(start)
    )


def _figure(name: str) -> Entry:
    figure = FIGURES[name]
    about, command = f"{figure.title}\n\n{figure.summary}", f"tdtui figure {name}"
    return Entry(Kind.FIGURE, figure.chapter, name, about, command, partial(FigureScreen, name))


@cache
def built_in_entries() -> tuple[Entry, ...]:
    found = [*map(_lesson, lesson_names()), *map(_world, BUILT_IN), *map(_figure, FIGURES)]
    return tuple(sorted(found, key=lambda entry: entry.chapter or 0))


def _recover(copy: RecoveryCopy) -> DrawnScreen:
    from tdtui.editor.screen import EditorScreen

    return EditorScreen.recover(copy)


def unsaved_entries() -> tuple[Entry, ...]:
    found = []
    for copy in abandoned_copies():
        try:
            name = copy.read()[1]
        except InputError:
            continue
        about = f"You were painting this world when the program ended. It was meant for {name}."
        opener = partial(_recover, copy)
        found.append(Entry(Kind.UNSAVED, None, Path(name).stem, about, "tdtui edit", opener))
    return tuple(found)


def _plain(text: str) -> str:
    """Without case or punctuation, so that qlearning finds Q-learning."""
    return re.sub(r"[-_'’]", "", text.casefold())


def matching(entries: Sequence[Entry], query: str) -> tuple[Entry, ...]:
    """The entries that have every word of the query."""

    def text(entry: Entry) -> str:
        return _plain(
            " ".join([entry.kind, entry.name, entry.about, entry.keywords, entry.heading])
        )

    words = _plain(query).split()
    return tuple(entry for entry in entries if all(word in text(entry) for word in words))


def best_match(entries: Sequence[Entry], query: str) -> int:
    """The index of the entry whose name is the query, or else has most of the query's words."""
    words = _plain(query).split()

    def closeness(index: int) -> tuple[bool, int]:
        name = _plain(entries[index].name)
        return name in ("".join(words), *words), sum(word in name for word in words)

    return max(range(len(entries)), key=closeness, default=0)
