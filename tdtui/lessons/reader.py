"""From a TOML file to a lesson."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError
from tdsim.given.settings import as_steps
from tdsim.history.timeline import Assignment
from tdsim.methods.catalogue import SETTINGS
from tdsim.model.world import World
from tdsim.runtime.comparison import Given, compared_pair, read_versus
from tdsim.runtime.settings import canonical_name, resolve, with_paths
from tdsim.settings.data import Data
from tdsim.settings.values import Settings
from tdsim.worlds import checks
from tdsim.worlds.defaults import plain_defaults
from tdsim.worlds.formats.document import world_from_table
from tdsim.worlds.limits import MAX_FILE_BYTES
from tdsim.worlds.loading import load_world, world_and_settings, world_names
from tdsim.worlds.options import GYM_PREFIX, WORLD_OPTIONS, option_words
from tdtui.lessons.lesson import Click, Lesson, Scene
from tdtui.questions.reader import read_questions
from tdtui.simulator.frame import View
from tdtui.simulator.panes.catalogue import PANES
from tdtui.simulator.panes.metrics import METRICS
from tdtui.simulator.playback import SPEEDS, USUAL_SPEED
from tdtui.simulator.views.modes import MODES

LESSON_KEYS = ("title", "summary", "chapter", "notes", "world", "experience", "worlds", "scenes")
SCENE_KEYS = (
    "title", "text", "world", *WORLD_OPTIONS, "settings", "experience", "versus", "seed",
    "actions", "values",
    "episodes", "steps", "view", "path", "plot", "panes", "hide", "close_up", "watch",
    "inspect", "update", "speed",
    "figure", "returns", "question", "clicks",
)  # fmt: skip
LONGEST_TITLE, LONGEST_TEXT = 60, 600
FURTHEST = 10**9  # episodes or steps
# A long line that ends no sentence, before one that begins no item of a list.
WRAPPED = re.compile(r"^(.{49,}[^.!?:\n])\n(?![-*•] |\d[.)] |\n)", re.MULTILINE)

FindWorld = Callable[[str, Mapping[str, Any]], World]


def read_lesson(path: Path, name: str) -> Lesson:
    """Worlds and settings are not looked into until `Lesson.check` or a scene needs them."""
    document = _parse(path)
    if "scenes" not in map(str.lower, document) and document.keys() & {"map", "transitions"}:
        raise InputError("This is a world, not a lesson. Open it without the word lesson.")
    keys = checks.entries("The file", document, LESSON_KEYS)
    listed = keys.get("scenes")
    if not isinstance(listed, list) or not listed:
        raise InputError("There are no scenes. Begin each one with [[scenes]].")
    own = checks.table("worlds", keys.get("worlds", {}))
    find_world = partial(_find_world, own, path.parent, {})
    scenes = []
    for number, entry in enumerate(listed, 1):
        with checks.at(f"scene {number}"):
            _refuse_loose_settings(checks.table("A scene", entry))
            given = checks.entries("A scene", entry, SCENE_KEYS)
            shared = {name: keys.get(name) for name in ("world", "experience")}
            given = ({} if "world" in given else shared) | given
            scenes.append(_scene(given, find_world, path.parent))
    return Lesson(
        name,
        _line("title", keys.get("title", path.stem[:LONGEST_TITLE]), LONGEST_TITLE),
        checks.prose("summary", keys.get("summary", "")),
        _notes(keys.get("notes", "")),
        tuple(scenes),
        tuple(partial(find_world, name, {}) for name in own),
        parsing.whole_number("chapter", keys["chapter"], 1, 99) if "chapter" in keys else None,
    )


def _parse(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file():
            raise InputError("This is not a file." if path.exists() else "There is no such file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"The file is larger than the limit of {MAX_FILE_BYTES / 1e6:g} MB.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError("This is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except ValueError as error:
        hint = " Use straight quotes, not curly ones." if re.search("= *[“”‘’]", text) else ""
        raise InputError(f"This is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise InputError("Its lists or tables are nested too deeply.") from None


def _line(what: str, value: object, limit: int) -> str:
    if value is None or not (line := checks.prose(what, value)):
        raise InputError(f"{what} is missing.")
    return checks.text(what, line, limit)


def _caption(value: object) -> str:
    """Line breaks are kept, except where a sentence has only been wrapped."""
    _line("text", value, LONGEST_TEXT)
    lines = [" ".join(line.split()) for line in str(value).split("\n")]
    return re.sub("\n+", "\n", WRAPPED.sub(r"\1 ", "\n".join(lines))).strip()


def _notes(value: object) -> str:
    lines = value.expandtabs(4).split("\n") if isinstance(value, str) else [value]
    return "\n".join(checks.text("notes", line).rstrip() for line in lines).strip("\n")


def _find_world(
    own: Mapping[str, Any],
    folder: Path,
    built: dict[str, World],
    name: str,
    options: Mapping[str, Any],
) -> World:
    """Each is built once, however many scenes use it."""
    if (key := repr((name, options))) not in built:
        built[key] = load_world(_source(own, folder, name), **options)
    return built[key]


def _source(own: Mapping[str, Any], folder: Path, name: str) -> World | Path | str:
    """One of the lesson's own worlds, a file beside the lesson, or a name."""
    with suppress(InputError):
        name = parsing.choice("world", name, own)
    if name in own:
        with checks.at(f"[worlds.{name}]"):
            return world_from_table(checks.table("A world", own[name]), name)
    if name.startswith((GYM_PREFIX, "~")):
        return name
    if any(mark in name for mark in "./\\"):
        return folder / name
    return parsing.choice("world", name, [*own, *world_names()])


def _refuse_loose_settings(scene: Mapping[str, Any]) -> None:
    for option in SETTINGS.values():
        if option.label in scene and option.label not in SCENE_KEYS:
            name = option.label
            raise InputError(f"{name} is a setting. Write settings = {{ {name} = … }}.")


def _world_and_keys(
    keys: Mapping[str, Any], find_world: FindWorld, options: Mapping[str, Any], folder: Path
) -> tuple[Callable[[], World], Mapping[str, Any]]:
    """The keys come back with any experience among the settings."""
    settings = dict(checks.table("settings", keys.get("settings", {})))
    steps = settings.get("experience", keys.get("experience"))
    if steps is not None:
        with checks.at("experience"):
            settings["experience"] = as_steps(
                with_paths({"experience": steps}, folder)["experience"]
            )
    keys = {**keys, "settings": settings}
    if keys["world"] is not None:
        return partial(find_world, checks.text("world", keys["world"]), options), keys
    if steps is None:
        raise InputError('There is no world. Give world = "windy", here or above the scenes.')
    return partial(load_world, world_and_settings(None, settings)[0], **options), keys


def _scene(keys: Mapping[str, Any], find_world: FindWorld, folder: Path) -> Scene:
    options = {name: keys[name] for name in WORLD_OPTIONS if name in keys}
    returns = checks.flag("returns", keys.get("returns", False))
    questions = read_questions(keys.get("question", False))
    if returns and "figure" in keys:
        raise InputError("A scene can have only one of figure and returns.")
    speeds = [str(speed) for speed in SPEEDS if speed]
    world, keys = _world_and_keys(keys, find_world, options, folder)
    settings = _settings(keys, world, folder)
    return Scene(
        title=_line("title", keys.get("title"), LONGEST_TITLE),
        text=_caption(keys.get("text")),
        world=world,
        settings=settings,
        versus=_versus(keys["versus"], settings, world, folder) if "versus" in keys else None,
        values=tuple(_values(keys.get("values", {}))),
        episodes=parsing.whole_number("episodes", keys.get("episodes", 0), 0, FURTHEST),
        steps=parsing.whole_number("steps", keys.get("steps", 0), 0, FURTHEST),
        view=_view(keys),
        speed=int(parsing.choice("speed", keys.get("speed", USUAL_SPEED), speeds)),
        figure=_figure(keys["figure"]) if "figure" in keys else None,
        returns=returns,
        questions=questions,
        clicks=_clicks(keys),
        world_words=tuple(option_words(options)),
    )


def _with_tables(
    given: Mapping[str, Any], folder: Path, resolved: Callable[[Given], Settings]
) -> Given:
    """A table or a file is read now, so that the scene can travel to a student's copy."""
    tables = {
        name: value
        for name, value in with_paths(given, folder).items()
        if SETTINGS[canonical_name(name)].names_file
        and (isinstance(value, Path | Mapping | list | Data) or "\n" in str(value))
    }
    settings = plain_defaults({name: given[name] for name in given if name not in tables})
    if tables:
        read = resolved(settings | tables).given
        settings |= {name: read[name] for name in map(canonical_name, tables)}
    return settings


def _versus(given: object, first: Given, world: Callable[[], World], folder: Path) -> Given:
    with checks.at("versus"):
        own = (
            given
            if isinstance(given, Mapping)
            else read_versus(checks.text("The second learner", given))
        )
        return _with_tables(
            own, folder, lambda own: resolve(world(), compared_pair(world(), first, own)[1])
        )


def _settings(keys: Mapping[str, Any], world: Callable[[], World], folder: Path) -> dict[str, Any]:
    with checks.at("settings"):
        given = checks.table("settings", keys.get("settings", {}))
        settings = _with_tables(given, folder, lambda given: resolve(world(), given))
    beside = plain_defaults({key: keys[key] for key in ("seed", "actions") if key in keys})
    if twice := sorted(beside.keys() & settings.keys()):
        raise InputError(f"{twice[0]} is given both in settings and beside them.")
    return settings | beside


def _values(given: object) -> Iterator[Assignment]:
    """A number for a state, or a table of numbers for its actions."""
    for state, entry in checks.table("values", given).items():
        for action, value in entry.items() if isinstance(entry, Mapping) else [(None, entry)]:
            with checks.at("values"):
                yield Assignment(state, action, parsing.number(state, value, -1e12, 1e12))


def _view(keys: Mapping[str, Any]) -> View:
    return View(
        mode=parsing.choice("view", keys.get("view", "values"), MODES),
        metric=parsing.choice("plot", keys["plot"], METRICS) if "plot" in keys else None,
        panes=_panes(keys["panes"]) if "panes" in keys else None,
        hidden=_hidden(keys.get("hide", [])),
        watch=tuple(map(_watched, checks.sequence("watch", keys.get("watch", [])))),
        close_up=checks.flag("close_up", keys.get("close_up", False)),
        path=checks.flag("path", keys.get("path", False)),
        update=parsing.whole_number("update", keys.get("update", 1), 1, FURTHEST) - 1,
        cursor=checks.name("inspect", keys["inspect"]) if "inspect" in keys else None,
    )


def _panes(given: object) -> tuple[str, ...]:
    return tuple(parsing.choice("pane", name, PANES) for name in checks.sequence("panes", given))


def _hidden(given: object) -> tuple[str, ...]:
    names = checks.sequence("hide", given)
    parts = ("world", "update", "rule")
    return tuple(parsing.choice("part to hide", name, parts) for name in names)


def _watched(given: object) -> tuple[str, str | None]:
    """A state, or a list of a state and an action."""
    names = [checks.name("watch", name) for name in (given if isinstance(given, list) else [given])]
    if len(names) not in (1, 2):
        raise InputError('In watch, write a state as "C" and an action value as ["C", "left"].')
    return names[0], names[1] if len(names) > 1 else None


def _clicks(keys: Mapping[str, Any]) -> tuple[Click, ...]:
    given = checks.sequence("clicks", keys.get("clicks", ["figure"] * ("figure" in keys)))
    clicks = tuple(Click(parsing.choice("click", c, [*map(str, Click)])) for c in given)
    if Click.FIGURE in clicks and "figure" not in keys:
        raise InputError("clicks opens a figure, but the scene has none.")
    return clicks


def _figure(name: object) -> str:
    from tdsim.figures import find_figure

    return find_figure(str(name)).name
