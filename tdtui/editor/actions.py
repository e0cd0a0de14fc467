"""Everything that a user can do in the editor. Keys, help and the palette follow from this."""

from itertools import groupby, zip_longest

from tdtui.screens.action import Action
from tdtui.terminal.canvas import Line, pad, wrap
from tdtui.terminal.palette import Palette

ACTIONS = (
    Action("Paint", "brush('x')", "x,full_stop,backspace,delete", "x", "Free cell"),
    Action("Paint", "brush('w')", "w,number_sign", "w", "Wall"),
    Action("Paint", "brush('s')", "s", "s", "Move the start here"),
    Action("Paint", "brush('a')", "a", "a", "Another start"),
    Action("Paint", "brush('g')", "g", "g", "Goal: ends the episode"),
    Action("Paint", "brush('h')", "h", "h", "Hole: ends it at a cost"),
    Action("Paint", "brush('c')", "c", "c", "Cliff: back to the start"),
    Action("Paint", "reward", "r", "r", "Give this cell a reward"),
    Action("Paint", "pick_up", "p", "p", "Make this cell the brush"),
    Action("Paint", "dab", "space", "space", "Paint with the brush"),
    Action("Paint", "pen", "d", "d", "Pen down or up: arrows paint"),
    Action("Paint", "undo", "u,ctrl+z", "u", "Undo"),
    Action("Paint", "redo", "U,ctrl+y", "U", "Redo"),
    Action("Look", "jump", "j", "j", "Go to a cell"),
    Action("Look", "zoom", "v", "v", "Close-up of a large map"),
    Action("Look", "app.switch_theme", "t", "t", "Dark or light theme"),
    Action("Look", "app.command_palette", "colon", ":", "Command palette"),
    Action("Look", "help", "question_mark,f1", "?", "Help"),
    Action("Rules", "wind(1)", "plus,equals_sign", "+", "More wind up this column"),
    Action("Rules", "wind(-1)", "minus,underscore", "-", "Less wind, or downward"),
    Action("Rules", "gusts", "f", "f", "Gusts: wind varies by one"),
    Action("Rules", "moves", "m", "m", "Four, eight or nine moves"),
    Action("Rules", "slip", "l", "l", "Slip"),
    Action("Rules", "step_reward", "e", "e", "Step reward"),
    Action("Rules", "discount", "y", "y", "Discount γ"),
    Action("Rules", "title", "n", "n", "Name"),
    Action("Rules", "size", "z", "z", "Size"),
    Action("Rules", "grow(0, 1)", "right_square_bracket", "]", "Add a column; [ removes one"),
    Action("Rules", "grow(1, 0)", "right_curly_bracket", "}", "Add a row; { removes one"),
    Action("Finish", "use", "enter", "enter", "Run the world in the simulator"),
    Action("Finish", "save", "S,ctrl+s", "S", "Save", touches_files=True),
    Action("Finish", "save(True)", "A", "A", "Save under another name", touches_files=True),
    Action("Finish", "leave", "escape", "esc", "Lift the pen, or close"),
    Action("Finish", "app.quit", "q", "q", "Quit (also Ctrl+C)"),
)
MOVING = {
    "up": "move(-1, 0)", "down": "move(1, 0)", "left": "move(0, -1)", "right": "move(0, 1)",
    "pageup": "page(-1, 0)", "pagedown": "page(1, 0)", "home": "page(0, -1)", "end": "page(0, 1)",
    "left_square_bracket": "grow(0, -1)", "left_curly_bracket": "grow(-1, 0)",
}  # fmt: skip
MOUSE_HELP = "Mouse: drag to paint, right button to clear. Click under a column for wind."


def help_lines(actions: list[Action], more: str, width: int, palette: Palette) -> list[Line]:
    columns: list[list[Line]] = [[], []]
    room = min(width // 2, 44) if width >= 72 else width
    for group, members in groupby(actions, key=lambda action: action.group):
        column = columns[room < width and group in ("Rules", "Finish")]
        column.append([(pad(group, room), palette.title)])
        column += [
            [(pad(a.shown, 6), palette.accent.strong()), (pad(a.title, room - 6), palette.text)]
            for a in members
        ]
    rows = zip_longest(*columns, fillvalue=[(" " * room * (room < width), palette.text)])
    return [
        *([*left, *right] for left, right in rows),
        *([(line, palette.dim)] for line in wrap(more, width)),
    ]
