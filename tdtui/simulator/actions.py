"""Everything that a user can do in the simulator. Keys, help and the palette follow from this."""

from tdtui.screens.action import Action

ACTIONS = (
    Action("Play", "step", "space,pagedown", "space", "Step (also PageDown)", waits=False),
    Action("Play", "back", "b,pageup", "b", "Step back (also PageUp)", waits=False),
    Action("Play", "episode", "e", "e", "Finish the episode", waits=False),
    Action("Play", "back_episode", "E", "E", "Go back an episode", waits=False),
    Action("Play", "run", "r", "r", "Run or pause", waits=False),
    Action("Play", "flat_out", "f", "f", "Run flat out", waits=False),
    Action("Play", "speed(1)", "plus,equals_sign", "+", "Faster", waits=False),
    Action("Play", "speed(-1)", "minus,underscore", "-", "Slower", waits=False),
    Action("Play", "jump", "j", "j", "Jump to an episode or step"),
    Action("Play", "reset", "0", "0", "Reset to step 0", waits=False),
    Action("Play", "new_seed", "n", "n", "New seed", waits=False),
    Action("Look", "toggle_view('close_up')", "z", "z", "Close-up of the update"),
    Action("Look", "explain", "a", "a", "Explain a pane in plain words"),
    Action("Look", "view(1)", "v", "v", "Next view: Q, π, visits, exact…"),
    Action("Look", "view(-1)", "V", "V", "Previous view"),
    Action("Look", "toggle_view('path')", "p", "p", "Greedy path"),
    Action("Look", "metric", "c", "c", "Plot length, return or error"),
    Action("Look", "walk(1)", "right_square_bracket", "]", "Next update of this step"),
    Action("Look", "walk(-1)", "left_square_bracket", "[", "Previous update of this step"),
    Action("Look", "whole", "w", "w", "Show every term in full"),
    Action("Look", "returns", "x", "x", "Compare return estimators"),
    Action("Look", "app.switch_theme", "t", "t", "Dark or light theme", waits=False),
    Action("Look", "app.ask", "g", "g", "Predict the next update"),
    Action("Inspect", "inspect", "i", "i", "Inspect a state (arrows, mouse)"),
    Action("Inspect", "until_change", "u", "u", "Run until that state changes"),
    Action("Inspect", "assign", "enter", "enter", "Type a value into that state"),
    Action("Inspect", "other_learner", "tab", "tab", "Turn to the other learner"),
    Action("Change", "drive", "d", "d", "Drive: arrows, or digits 1–9"),
    Action("Change", "settings", "s", "s", "Settings and method"),
    Action("Change", "compare", "m", "m", "Match against a second learner"),
    Action("Change", "app.pick", "o", "o", "Open another world or a lesson"),
    Action("Change", "app.edit_world", "W", "W", "Edit this world mid-run"),
    Action("Change", "app.paint_policy", "P", "P", "Paint a policy"),
    Action("General", "help", "question_mark,h,f1", "?", "Help", waits=False),
    Action("General", "app.command_palette", "colon", ":", "Command palette"),
    Action("General", "leave", "escape", "esc", "Stop inspecting or driving"),
    Action("General", "app.quit", "q", "q", "Quit (also Ctrl+C)", waits=False),
    Action("Keep", "app.save_run", "S", "S", "Save the run", touches_files=True),
    Action("Keep", "export", "X", "X", "Export a picture or a table", touches_files=True),
    Action("Keep", "command_line", "y", "y", "Show this run's command line"),
)

USUAL_HINTS = (
    ("space", "step"), ("b", "back"), ("z", "close-up"), ("a", "explain"), ("r", "run"),
    ("e", "episode"), ("v", "view"), ("+/-", "speed"),
    ("f", "flat out"), ("i", "inspect"), ("d", "drive"), ("s", "settings"),
    ("m", "compare"), ("p", "path"), ("x", "returns"), ("0", "reset"), ("n", "seed"),
)  # fmt: skip
INSPECTING_HINTS = (
    ("←↑↓→", "move"), ("u", "until it changes"), ("enter", "set value"), ("esc", "close"),
    ("c", "plot it"), ("space", "step"), ("b", "back"), ("w", "in full"),
)  # fmt: skip
EXPLAINING_HINTS = (("a", "next pane"), ("esc", "close"), ("space", "step"), ("b", "back"))
DRIVING_HINTS = (("esc", "stop driving"), ("b", "back"), ("space", "let it choose"))
