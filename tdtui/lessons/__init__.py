"""Lessons by name and from files. To add a built-in one, put a numbered file beside this one."""

import os
from functools import cache
from pathlib import Path

from tdsim.errors import unknown
from tdsim.worlds import checks
from tdtui.lessons.lesson import Lesson, Scene
from tdtui.lessons.reader import read_lesson

__all__ = ["Lesson", "Scene", "lesson_after", "lesson_names", "load_lesson"]


@cache
def _built_in_files() -> dict[str, Path]:
    """The number that begins a file's name gives its place in the course."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem.partition("-")[2]: path for path in paths}


def lesson_names() -> list[str]:
    """In teaching order."""
    return list(_built_in_files())


@cache
def _built_in(name: str) -> Lesson:
    return read_lesson(_built_in_files()[name], name)


def load_lesson(name_or_path: str | os.PathLike[str]) -> Lesson:
    """A built-in name wins over a file of that name.

    A file's scenes are all tried now, so that none fails in class and no file is read later.
    """
    given = os.fspath(name_or_path)
    if isinstance(name_or_path, str):
        if given.strip().lower() in _built_in_files():
            return _built_in(given.strip().lower())
        if not any(mark in given for mark in "./\\") and not os.path.isfile(given):  # noqa: PTH113
            raise unknown("lesson", given, lesson_names())
    with checks.at(given):
        path = Path(os.path.expanduser(checks.text("The path", given)))  # noqa: PTH111 (never raises)
        lesson = read_lesson(path, given)
        lesson.check()
    return lesson


def lesson_after(lesson: Lesson) -> Lesson | None:
    """The next in the course, if this is a built-in lesson and not the last."""
    names = lesson_names()
    if lesson.name not in names[:-1] or lesson is not _built_in(lesson.name):
        return None
    return _built_in(names[names.index(lesson.name) + 1])
