"""The simulator's actions that open a dialog or a page. Each is named after its action."""

import re
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tdsim.errors import InputError, TdsimError, quoted
from tdsim.experiments.estimators import compare_returns
from tdsim.methods.catalogue import METHODS
from tdsim.methods.explanation import Task
from tdsim.parsing import choice, number, whole_number
from tdsim.runtime.comparison import compared_pair
from tdsim.worlds.options import SAVED_RUN_SUFFIX
from tdtui.export import screen as exports
from tdtui.export.files import write_file
from tdtui.screens.dialogs import Choice, Prompt, ask_for_path
from tdtui.screens.page import PageScreen
from tdtui.simulator.frame import Notice
from tdtui.simulator.panes import pages
from tdtui.simulator.panes.status import learner_names
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session
from tdtui.simulator.settings_panel import SettingsPanel
from tdtui.terminal.symbols import ARROWS


def _ask(screen: SimulatorScreen, dialog: Any, then: Callable[[Any], object]) -> None:
    def answered(answer: Any) -> None:
        if answer is not None:
            then(answer)

    screen.app.push_screen(dialog, answered)


def help(screen: SimulatorScreen) -> None:
    keys = [(action.group, action.shown, action.title) for action in screen.available_actions()]
    screen.app.push_screen(PageScreen("Help", partial(pages.help_lines, keys)))


def whole(screen: SimulatorScreen) -> None:
    content = partial(pages.full_lines, screen.learner, screen.view)
    screen.app.push_screen(PageScreen("In full", content))


def returns(screen: SimulatorScreen) -> None:
    learner = screen.learner
    if learner.planning:
        return screen.tell("Planning samples no returns, so there are none to compare.")
    subject = pages.subject_of(learner, screen.view)
    if subject is None:
        return screen.tell("That state is terminal, so it has no return.")
    page = PageScreen("Compare returns", partial(pages.prose, "Computing from the model…"))

    def compute() -> None:
        content = partial(pages.estimator_lines, compare_returns(learner.tables, *subject))
        screen.soon(page.show, content)

    screen.app.push_screen(page)
    screen.app.call_after_refresh(
        threading.Thread(target=compute, name="returns", daemon=True).start
    )


def command_line(screen: SimulatorScreen) -> None:
    guest = screen.host.guest

    def show(own: tuple[str, list[str]], shared: tuple[str, list[str]]) -> None:
        screen.app.copy_to_clipboard(own[0])
        contents = (partial(pages.command_lines, *each) for each in (own, shared))
        screen.app.push_screen(PageScreen("Command line", *contents))

    def compute(session: Session) -> None:
        screen.soon(show, session.command_line(shared=guest), session.command_line(shared=True))

    screen.playback.do(compute, pause=True)


def jump(screen: SimulatorScreen) -> None:
    def parse(text: str) -> dict[str, int]:
        match = re.fullmatch(r"(e|ep|episode|sweep|s|step)?\s*([\d.,_e]+)", text.lower())
        if match is None:
            raise InputError(f"Type an episode such as 170, or step 8000, not {quoted(text)}.")
        unit = "step" if match[1] in ("s", "step") else "episode"
        return {unit: whole_number(f"The {unit}", match[2].replace(",", ""), 0, 10**15)}

    hint = "An episode's number goes to its end: 170. For a step: step 8000."
    _ask(
        screen,
        Prompt("Jump", hint, parse),
        lambda place: screen.playback.do(lambda session: session.go_to(**place), pause=True),
    )


def assign(screen: SimulatorScreen) -> None:
    state, learner, focus = screen.view.cursor, screen.learner, screen.view.focus
    if state is None:
        return screen.action_inspect()
    actions = learner.world.actions(state)
    if not actions:
        return screen.tell(f"{state} is terminal, so its value is always 0.")

    def parse(text: str) -> tuple[str | None, float]:
        name, _, value = text.replace("=", " ").strip().rpartition(" ")
        name = {glyph: word for word, glyph in ARROWS.items()}.get(name.strip(), name.strip())
        if name and not learner.tables.learns_q:
            raise InputError(f"{learner.settings.algo} learns state values: type only a number.")
        return choice("action", name, actions) if name else None, number(
            "The value", value, -1e12, 1e12
        )

    hint = f"A new value for V({state})."
    if learner.tables.learns_q:
        hint = f"A number sets every Q({state}, ·). For one action: {actions[0]} -5"
    _ask(
        screen,
        Prompt("Set a value", hint, parse),
        lambda new: screen.playback.do(
            lambda s: s.timelines[focus].assign(state, *new), pause=True
        ),
    )


def settings(screen: SimulatorScreen) -> None:
    learners, focus = screen.frame.learners, screen.view.focus
    heading = "Settings"
    if len(learners) > 1:
        heading = f"Settings of the {('left', 'right')[focus]} learner (tab chooses, outside)"

    def apply(choices: dict[str, str], session: Session) -> Notice | None:
        return Notice("The run has started again.") if session.change(focus, choices) else None

    panel = SettingsPanel(screen.learner.world, screen.learner.settings, heading)
    _ask(screen, panel, lambda choices: screen.playback.do(partial(apply, choices)))


def compare(screen: SimulatorScreen) -> None:
    first = screen.frame.learners[0]

    def parse(text: str) -> str:
        if text or len(screen.frame.learners) == 1:
            compared_pair(first.world, first.settings.given, text)
        return text

    def apply(spec: str) -> None:
        screen.playback.do(lambda session: session.compare(spec or None), pause=True)
        screen.look(path=bool(spec) and first.settings.method.task is not Task.PREDICTION, focus=0)

    hint = 'A method and overrides, such as "sarsa n=4". Both start again from one seed.'
    rival = {"td": "mc", "mc": "td", "q-learning": "sarsa"}.get(first.settings.algo, "q-learning")
    if len(screen.frame.learners) > 1:
        hint, rival = f"{hint} Leave it empty to go on with {learner_names([first])[0]} alone.", ""
    _ask(screen, Prompt("Compare with", hint, parse, rival, tuple(METHODS)), apply)


def pick(screen: SimulatorScreen) -> None:
    from tdtui.picker.screen import pick_another

    pick_another(screen)


def edit_world(screen: SimulatorScreen) -> None:
    from tdtui.editor.screen import edit_mid_run

    try:
        edit_mid_run(screen)
    except TdsimError as error:
        screen.tell(str(error), problem=True)


def _stem(screen: SimulatorScreen) -> str:
    world = re.sub(r"[^\w-]+", "-", Path(screen.learner.world.name).stem).strip("-")[:40]
    return f"{world}-{screen.learner.settings.algo}"


def save(screen: SimulatorScreen) -> None:
    def write(path: Path, overwrite: bool, session: Session) -> Notice:
        write_file(path, session.to_bytes(), overwrite=overwrite)
        screen.unsaved_world = None  # the file holds it
        return Notice(f"Saved. To go on from here: tdtui open {path}")

    screen.playback.do(lambda _: None, pause=True)
    ask_for_path(
        screen.app, "Save the run", "The world, all that has been learned, and the past.",
        _stem(screen) + SAVED_RUN_SUFFIX, lambda *place: screen.playback.do(partial(write, *place)),
    )  # fmt: skip


def export(screen: SimulatorScreen) -> None:
    focus, picture, palette = screen.view.focus, screen.draw(*screen.size), screen.palette

    def write(kind: str, path: Path, overwrite: bool, session: Session) -> Notice:
        table = exports.tables_csv if kind == "t" else exports.trace_csv
        text = exports.svg(picture, palette) if kind == "s" else table(session.timelines[focus])
        write_file(path, text.encode(), overwrite=overwrite)
        return Notice(f"Exported to {path}")

    def ask(kind: str) -> None:
        suggestion = _stem(screen) + {"s": ".svg", "t": "-values.csv", "r": "-trace.csv"}[kind]
        ask_for_path(
            screen.app, "Export", options[kind], suggestion,
            lambda *place: screen.playback.do(partial(write, kind, *place)),
        )  # fmt: skip

    options = {
        "s": "The screen, as SVG",
        "t": "The table of values, as CSV",
        "r": f"The trace so far (its last {exports.TRACE_STEPS:,} steps at most), as CSV",
    }
    screen.playback.do(lambda _: None, pause=True)
    _ask(screen, Choice("Export", "What shall be exported?", options), ask)
