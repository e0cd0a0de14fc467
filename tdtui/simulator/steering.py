"""What arrows and digits mean, for the agent and for the cursor."""

from tdsim.errors import InputError
from tdsim.model.layouts import MOVES, GridLayout
from tdsim.model.world import World
from tdtui.simulator.frame import Learner
from tdtui.terminal.symbols import arrow

KEYPAD = {
    "7": "up-left", "8": "up", "9": "up-right",
    "4": "left", "5": "stay", "6": "right",
    "1": "down-left", "2": "down", "3": "down-right",
}  # fmt: skip
KEYS = ("up", "right", "down", "left", *KEYPAD)


def action_for(world: World, state: str, key: str) -> str:
    """Digits are a keypad where actions are directions, and otherwise count the actions."""
    actions = world.actions(state)
    if len(actions) == 1:
        return actions[0]
    if key.isdigit() and not all(action in MOVES for action in actions):
        if int(key) <= len(actions):
            return actions[int(key) - 1]
    elif (direction := KEYPAD.get(key, key)) in actions:
        return direction
    raise InputError(f"In {state} the actions are {', '.join(actions)}.")


def hints(learner: Learner) -> list[tuple[str, str]]:
    actions = learner.world.actions(learner.state)
    if not all(action in MOVES for action in actions):
        return [(f"1–{min(9, len(actions))}", " ".join(actions[:3]) + " …" * (len(actions) > 3))]
    straight = "".join(
        arrow(action) for action in ("left", "up", "down", "right") if action in actions
    )
    return [(straight, "move"), *[("7 9 1 3", "diagonals")] * ("up-left" in actions)]


def neighbour(world: World, state: str, key: str) -> str:
    """The next state that way, past any walls."""
    index, layout = world.state_index(state), world.layout
    down, right = MOVES[KEYPAD.get(key, key)]
    if not isinstance(layout, GridLayout):
        return world.states[min(max(index + (down or right), 0), len(world.states) - 1)]
    row, column = layout.cells[index].tolist()
    while down or right:
        row, column = row + down, column + right
        if not (0 <= row < layout.shape[0] and 0 <= column < layout.shape[1]):
            break
        if layout.state_at[row, column] >= 0:
            return world.states[layout.state_at.item(row, column)]
    return state
