"""The settings panel. It shows the settings that the chosen method uses."""

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from tdsim.errors import TdsimError
from tdsim.methods.catalogue import METHODS, SETTINGS
from tdsim.model.world import World
from tdsim.runtime.settings import resolve, usable_by, with_paths
from tdsim.settings.data import Data
from tdsim.settings.values import Settings
from tdtui.screens.dialogs import Dialog, harmless, plain

LISTS = {name: each.suggestions for name, each in SETTINGS.items() if each.suggestions}
LISTS |= {"algo": tuple(METHODS)}


def _shown(text: str) -> str:
    """A table is shown as its file's name, without the folder."""
    return text.short if isinstance(text, Data) else text


class SettingsPanel(Dialog[dict[str, str]]):
    """An empty field means the default, which it shows."""

    DEFAULT_CSS = """
    SettingsPanel Horizontal { height: 1; }
    SettingsPanel .name { width: 14; }
    SettingsPanel Input { width: 1fr; }
    SettingsPanel .hint { margin-top: 1; min-height: 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous"),
        Binding("down", "app.focus_next"),
        Binding("pagedown", "cycle(1)", priority=True),
        Binding("pageup", "cycle(-1)", priority=True),
    ]

    def __init__(self, world: World, settings: Settings, heading: str, folder: Path | None) -> None:
        super().__init__()
        self._folder = folder
        self._world, self._heading, self._settings = world, heading, settings
        given = {"algo": settings.algo, **settings.given}
        self._tables = {  # by setting and text, so that a file is not read again at each key
            (name, _shown(each)): each for name, each in given.items() if isinstance(each, Data)
        }
        self._fields = {
            name: Input(_shown(given.get(name, "")), name=name, compact=True) for name in SETTINGS
        }
        self._hint, self._problem = plain("", "hint"), plain("", "problem")

    def compose(self) -> ComposeResult:
        with self.box(self._heading, "↑↓ move · enter apply · esc cancel"):
            for name, field in self._fields.items():
                label = "method" if name == "algo" else SETTINGS[name].label
                field.cursor_blink = False
                yield Horizontal(plain(f"{label} {SETTINGS[name].letter}", "name"), field)
            yield from (self._hint, self._problem)

    def on_mount(self) -> None:
        self._check()

    def _given(self) -> dict[str, str]:
        typed = {name: field.value.strip() for name, field in self._fields.items()}
        typed = {name: self._tables.get((name, text), text) for name, text in typed.items()}
        given = usable_by(typed["algo"], {name: text for name, text in typed.items() if text})
        if "behavior" in given:  # its field is hidden then
            given.pop("epsilon", None)
        return given

    def _check(self) -> bool:
        problem, used = "", self._settings.method.settings
        try:
            given = self._given()
            used = METHODS[given["algo"]].settings - ({"epsilon"} if "behavior" in given else set())
            self._settings = resolve(self._world, with_paths(given, self._folder))
            for name, value in self._settings.given.items():
                if isinstance(value, Data):
                    self._tables[name, self._fields[name].value.strip()] = value
        except TdsimError as error:
            problem = str(error)
        defaults = self._settings.spelled_out() | {"epsilon": str(self._settings.behavior.epsilon)}
        for name, field in self._fields.items():
            field.placeholder = _shown(defaults.get(name, ""))
            assert isinstance(field.parent, Horizontal)
            field.parent.display = name in used
        self._problem.update(harmless(problem))
        return not problem

    def on_input_changed(self) -> None:
        self._check()

    def on_descendant_focus(self) -> None:
        if name := self.focused and self.focused.name:
            text = (
                "The method. What has been learned is kept."
                if name == "algo"
                else SETTINGS[name].help
            )
            text += " PageDown and PageUp go through the choices." * (name in LISTS)
            self._hint.update(
                text + " Changing it starts the run again." * SETTINGS[name].fixed_for_a_run
            )

    def action_cycle(self, direction: int) -> None:
        field = self.focused
        if isinstance(field, Input) and (values := LISTS.get(field.name or "")):
            present = field.value or field.placeholder
            index = values.index(present) + direction if present in values else 0
            field.value = values[index % len(values)]
            field.select_all()

    def on_input_submitted(self) -> None:
        if self._check():
            self.dismiss(self._given())
