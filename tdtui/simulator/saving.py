"""Saving the run, and exporting pictures, the values or the trace."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from tdsim.files import write_file
from tdsim.history.timeline import Timeline
from tdsim.model.world import World
from tdsim.pictures.drawing import IMAGE_FORMATS, image
from tdsim.settings.values import Settings
from tdsim.worlds.options import SAVED_RUN_SUFFIX
from tdtui.export import results
from tdtui.export.destination import format_of
from tdtui.export.screen import TRACE_STEPS, svg, trace_csv
from tdtui.screens.dialogs import NO_FILES, Choice, Reply, ask_for_path, report_not_saved
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.session import Session

Result = TypeVar("Result")
Content = Callable[[list[Timeline], Path], bytes]

PICTURES = (*IMAGE_FORMATS, "tex", "gif")
PICTURE_HINT = "End it in .pdf, .png or .svg; .tex for a table; or .gif for a film of the run."
CURVE_HINT = "End it in .pdf, .png or .svg."
TABLE_HINT = "End it in .csv, or .npy for NumPy. --init reads either back."


class SavedRun(NamedTuple):
    path: Path
    replaced_a_file: bool
    worlds: list[World]  # those that the file holds
    settings: list[Settings]  # all that the file holds
    opened_with: World  # the latest world of the run as it was opened


def _stem(screen: RunScreen) -> str:
    world = re.sub(r"[^\w-]+", "-", Path(screen.learner.world.name).stem).strip("-")[:40]
    return f"{world}-{screen.learner.settings.algo}"


def _ask_and_write(
    screen: RunScreen,
    heading: str,
    hint: str,
    suggestion: str,
    write: Callable[[Path, bool, Session], Result],
    then: Callable[[Result], object],
) -> None:
    """The screen cannot be left until the file is written, and is not left if that fails."""

    def begin(path: Path, overwrite: bool) -> None:
        screen.files_being_written += 1
        screen.tell(f"Writing {path}…")
        screen.request(partial(write, path, overwrite), done, partial(failed, path))

    def done(result: Result) -> None:
        screen.files_being_written -= 1
        then(result)
        leave, screen.after_writing = screen.after_writing, None
        if leave:
            leave()

    def failed(path: Path, problem: str) -> None:
        screen.files_being_written -= 1
        screen.after_writing = screen.notice = None
        screen.redraw()
        again = partial(ask_for_path, screen.app, heading, hint, str(path), begin)
        report_not_saved(screen.app, problem, again)

    ask_for_path(screen.app, heading, hint, suggestion, begin)


def save_run(screen: RunScreen, then: Callable[[SavedRun], object]) -> None:
    if screen.app.guest:
        return screen.tell(NO_FILES, problem=True)

    def write(path: Path, overwrite: bool, session: Session) -> SavedRun:
        write_file(path, session.to_bytes(), overwrite=overwrite)
        return SavedRun(
            path, overwrite, session.worlds(), session.all_settings(), session.opened_with
        )

    def saved(run: SavedRun) -> None:
        screen.tell(f"Saved. To go on from here: tdtui open {run.path}")
        then(run)

    screen.playback.pause()
    hint = "The world, all that has been learned, and the steps so far."
    _ask_and_write(screen, "Save the run", hint, _stem(screen) + SAVED_RUN_SUFFIX, write, saved)


def export(screen: RunScreen) -> None:
    if screen.app.guest:
        return screen.tell(NO_FILES, problem=True)
    focus, palette = screen.view.focus, screen.palette
    canvas = screen.picture().draw(palette, *screen.size)

    def reply(key: str, label: str, ending: str, content: Content, hint: str = "") -> Reply:
        def write(path: Path, overwrite: bool, session: Session) -> str:
            write_file(path, content(session.timelines, path), overwrite=overwrite)
            return f"Exported to {path}"

        name = _stem(screen) + ending
        ask = partial(_ask_and_write, screen, "Export", hint or label, name, write, screen.tell)
        return Reply(key, label, ask)

    def picture(timelines: list[Timeline], path: Path) -> bytes:
        if (kind := format_of(path, PICTURES, "A picture")) == "gif":
            return results.film_file(timelines[focus])
        return results.learned_file(timelines[focus].simulation, kind)

    def curve(timelines: list[Timeline], path: Path) -> bytes:
        return image(results.timeline_chart(timelines), format_of(path, IMAGE_FORMATS, "A curve"))

    def values(timelines: list[Timeline], path: Path) -> bytes:
        kind = "npy" if path.suffix.lower() == ".npy" else "csv"
        return results.learned_file(timelines[focus].simulation, kind)

    trace = f"The last {TRACE_STEPS:,} steps at most, as CSV"
    replies = [
        reply("p", "A picture of the values, for a slide", ".pdf", picture, PICTURE_HINT),
        reply("c", "The learning curve, for a slide", "-curve.pdf", curve, CURVE_HINT),
        reply("s", "The screen, as SVG", ".svg", lambda *_: svg(canvas, palette).encode()),
        reply("t", "The table of values, as CSV", "-values.csv", values, TABLE_HINT),
        reply("r", trace, "-trace.csv", lambda each, _: trace_csv(each[focus]).encode()),
    ]
    screen.playback.pause()
    Choice("Export", "What do you want to export?", replies).ask(screen.app)
