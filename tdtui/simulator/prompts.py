"""The simulator's dialogs that ask for a place, a value, settings or a second learner."""

import re
from functools import partial

from tdsim.errors import InputError, quoted
from tdsim.methods.catalogue import METHODS
from tdsim.parsing import choice, number, whole_number
from tdsim.runtime.comparison import compared_pair
from tdtui.screens.dialogs import Prompt
from tdtui.simulator.frame import Notice
from tdtui.simulator.panes.status import learner_names
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.session import Session
from tdtui.simulator.settings_panel import SettingsPanel
from tdtui.terminal.symbols import ARROWS


def ask_where_to_jump(screen: RunScreen) -> None:
    def parse(text: str) -> dict[str, int]:
        match = re.fullmatch(r"(e|ep|episode|sweep|s|step)?\s*([\d.,_e]+)", text.lower())
        if match is None:
            raise InputError(f"Type an episode such as 170, or step 8000, not {quoted(text)}.")
        unit = "step" if match[1] in ("s", "step") else "episode"
        return {unit: whole_number(f"The {unit}", match[2].replace(",", ""), 0, 10**15)}

    hint = "An episode's number goes to its end: 170. For a step: step 8000."
    Prompt("Jump", hint, parse).open(
        screen.app, lambda place: screen.playback.do(lambda run: run.go_to(**place), pause=True)
    )


def ask_for_value(screen: RunScreen, state: str) -> None:
    learner, focus = screen.learner, screen.view.focus
    actions = learner.world.actions(state)
    if not actions:
        return screen.tell(f"{state} is terminal, so its value is always 0.")

    def parse(text: str) -> tuple[str | None, float]:
        name, _, value = text.replace("=", " ").strip().rpartition(" ")
        name = {glyph: word for word, glyph in ARROWS.items()}.get(name.strip(), name.strip())
        if name and not learner.tables.learns_q:
            raise InputError(f"{learner.settings.algo} learns state values: type only a number.")
        action = choice("action", name, actions) if name else None
        return action, number("The value", value, -1e12, 1e12)

    hint = f"A new value for V({state})."
    if learner.tables.learns_q:
        hint = f"A number sets every Q({state}, ·). For one action: {actions[0]} -5"

    def apply(new: tuple[str | None, float]) -> None:
        screen.playback.do(lambda session: session.timelines[focus].assign(state, *new), pause=True)

    Prompt("Set a value", hint, parse).open(screen.app, apply)


def ask_for_settings(screen: RunScreen) -> None:
    learners, focus = screen.frame.learners, screen.view.focus
    heading = "Settings"
    if len(learners) > 1:
        heading = f"Settings of the {('left', 'right')[focus]} learner (tab chooses, outside)"

    def apply(given: dict[str, str], session: Session) -> Notice | None:
        return Notice("The run has started again.") if session.change(focus, given) else None

    panel = SettingsPanel(screen.learner.world, screen.learner.settings, heading, screen.app.folder)
    panel.open(screen.app, lambda given: screen.playback.do(partial(apply, given)))


def ask_for_second_learner(screen: RunScreen) -> None:
    first, folder = screen.frame.learners[0], screen.app.folder

    def parse(text: str) -> str:
        if text or len(screen.frame.learners) == 1:
            compared_pair(first.world, first.settings.given, text, folder)
        return text

    def apply(spec: str) -> None:
        def compare(session: Session) -> bool:
            session.compare(spec or None, folder)
            return session.compares_routes

        screen.request(compare, lambda routes: screen.look(path=routes, focus=0))

    hint = 'A method and overrides, such as "sarsa n=4". Both start again from one seed.'
    rival = {"td": "mc", "mc": "td", "q-learning": "sarsa"}.get(first.settings.algo, "q-learning")
    if len(screen.frame.learners) > 1:
        hint, rival = f"{hint} Leave it empty to go on with {learner_names([first])[0]} alone.", ""
    Prompt("Compare with", hint, parse, rival, tuple(METHODS)).open(screen.app, apply)
