"""Everything that a user can do in the simulator. Keys, help and the palette follow from this."""

from typing import NamedTuple

from textual.binding import Binding


class Action(NamedTuple):
    group: str
    name: str  # a Textual action of the simulator screen
    keys: str  # as Textual names them
    shown: str  # as people do
    title: str
    touches_files: bool = False

    @property
    def binding(self) -> Binding:
        return Binding(self.keys, self.name, self.title, show=False, key_display=self.shown)


ACTIONS = (
    Action("Play", "step", "space,pagedown", "space", "Step (also PageDown)"),
    Action("Play", "back", "b,pageup", "b", "Step back (also PageUp)"),
    Action("Play", "episode", "e", "e", "Finish the episode"),
    Action("Play", "back_episode", "E", "E", "Go back an episode"),
    Action("Play", "run", "r", "r", "Run or pause"),
    Action("Play", "flat_out", "f", "f", "Run flat out"),
    Action("Play", "speed(1)", "plus,equals_sign", "+", "Faster"),
    Action("Play", "speed(-1)", "minus,underscore", "-", "Slower"),
    Action("Play", "jump", "j", "j", "Jump to an episode or step"),
    Action("Play", "reset", "0", "0", "Reset to step 0"),
    Action("Play", "new_seed", "n", "n", "New seed"),
    Action("Look", "view(1)", "v", "v", "Next view: Q, π, visits, exact…"),
    Action("Look", "view(-1)", "V", "V", "Previous view"),
    Action("Look", "toggle_view('path')", "p", "p", "Greedy path"),
    Action("Look", "metric", "c", "c", "Plot length, return or error"),
    Action("Look", "walk(1)", "right_square_bracket", "]", "Next update of this step"),
    Action("Look", "walk(-1)", "left_square_bracket", "[", "Previous update of this step"),
    Action("Look", "whole", "w", "w", "Show every term in full"),
    Action("Look", "returns", "x", "x", "Compare return estimators"),
    Action("Look", "app.switch_theme", "t", "t", "Dark or light theme"),
    Action("Inspect", "inspect", "i", "i", "Inspect a state (arrows, mouse)"),
    Action("Inspect", "until_change", "u", "u", "Run until that state changes"),
    Action("Inspect", "assign", "enter", "enter", "Type a value into that state"),
    Action("Inspect", "other_learner", "tab", "tab", "Turn to the other learner"),
    Action("Change", "drive", "d", "d", "Drive: arrows, or digits 1–9"),
    Action("Change", "settings", "s", "s", "Settings and method"),
    Action("Change", "compare", "m", "m", "Match against a second learner"),
    Action("Change", "pick", "o", "o", "Open another world or a lesson"),
    Action("Change", "edit_world", "W", "W", "Edit this world mid-run"),
    Action("General", "help", "question_mark,h,f1", "?", "Help"),
    Action("General", "app.command_palette", "colon", ":", "Command palette"),
    Action("General", "leave", "escape", "esc", "Stop inspecting or driving"),
    Action("General", "app.quit", "q", "q", "Quit (also Ctrl+C)"),
    Action("Keep", "save", "S", "S", "Save the run", touches_files=True),
    Action("Keep", "export", "X", "X", "Export as SVG or CSV", touches_files=True),
    Action("Keep", "command_line", "y", "y", "Show this run's command line"),
)

_ALWAYS = (("?", "help"), ("q", "quit"))
USUAL_HINTS = (
    ("space", "step"), ("b", "back"), ("e", "episode"), ("r", "run"), ("+/-", "speed"),
    ("v", "view"), ("f", "flat out"), ("i", "inspect"), ("d", "drive"), ("s", "settings"),
    ("m", "compare"), ("p", "path"), ("x", "returns"), ("0", "reset"), ("n", "seed"), *_ALWAYS,
)  # fmt: skip
INSPECTING_HINTS = (
    ("←↑↓→", "move"), ("u", "until it changes"), ("enter", "set value"), ("esc", "close"),
    ("space", "step"), ("b", "back"), ("w", "in full"), *_ALWAYS,
)  # fmt: skip
DRIVING_HINTS = (("esc", "stop driving"), ("b", "back"), ("space", "let it choose"), *_ALWAYS)
