"""After a deliberate change: pytest tests/screen/test_snapshots.py --snapshot-update, and look."""

import pytest

from tdtui.app import SimulatorApp
from tests.history.support import start
from tests.screen.support import press

SMALL, LARGE = (80, 24), (160, 48)
OFF_POLICY = {"n": 3, "behavior": "eps:0.3", "target": "eps:0.1"}
LATER = "j =30 enter space space space space space"
SCENES = {
    "first-frame": (SMALL, {}, ""),
    "off-policy-small": (SMALL, OFF_POLICY, LATER),
    "off-policy-large": (LARGE, OFF_POLICY, LATER),
    "control-variate-light": (LARGE, {**OFF_POLICY, "correction": "control-variate"}, f"t {LATER}"),
    "tree-backup": ((120, 40), {"algo": "tree-backup", "n": 4}, LATER),
    "q-learning-cliff": (SMALL, {"world": "cliff"}, LATER),
    "monte-carlo-walk": (SMALL, {"world": "random-walk", "algo": "mc"}, "e e e ]"),
    "traces": (SMALL, {"algo": "sarsa-lambda"}, LATER),
    "double-q-graph": (SMALL, {"world": "max-bias", "algo": "double-q"}, "j =12 enter"),
    "dyna-maze": (SMALL, {"world": "maze"}, f"{LATER} ]"),
    "value-iteration": (
        (120, 40),
        {"world": "four-by-three", "algo": "value-iteration"},
        "e e space space space",
    ),
    "taxi": (SMALL, {"world": "gym:Taxi"}, LATER),
    "compare": (SMALL, {"world": "cliff", "algo": "sarsa", "versus": "q-learning"}, "j =200 enter"),
    "close-up": (SMALL, {}, f"{LATER} z"),
    "close-up-tree": (SMALL, {"algo": "tree-backup", "n": 3, "target": "eps:0.3"}, f"{LATER} z"),
    "explained": (SMALL, OFF_POLICY, f"{LATER} a a a a a"),
    "phone": ((44, 46), {}, LATER),
    "inspect": (SMALL, {}, f"{LATER} i down"),
    "q-view": (LARGE, {}, f"{LATER} v"),
    "help": (SMALL, {}, "?"),
    "settings": (SMALL, OFF_POLICY, "s"),
}


@pytest.mark.parametrize("scene", SCENES)
def test_screen(scene, snap_compare):
    size, choices, keys = SCENES[scene]

    async def run_before(pilot):
        await press(pilot, keys)

    assert snap_compare(SimulatorApp(start(**choices)), terminal_size=size, run_before=run_before)
