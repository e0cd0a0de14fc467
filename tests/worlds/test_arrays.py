import numpy as np
import pytest

from tdsim import InputError, solve, world_from_arrays

# [state, action, next]. State 2 absorbs; state 1 does not offer action 0.
P = np.array(
    [[[0, 1, 0], [0.5, 0, 0.5]], [[0, 0, 0], [0, 0, 1]], [[0, 0, 1], [0, 0, 1]]], dtype=float
)
R = np.array([[1, 2], [0, 4], [0, 0]], dtype=float)
FULL = np.repeat(R[:, :, None], 3, axis=2)


@pytest.mark.parametrize(
    ("p", "r", "options"),
    [
        (P, R, {}),
        (P, FULL, {}),
        (P.swapaxes(0, 1), R, {}),
        (P.swapaxes(0, 1), FULL.swapaxes(0, 1), {}),
        (P.transpose(2, 0, 1), R.T, {"axes": "next,state,action", "reward_axes": "action,state"}),
    ],
)
def test_every_order_of_axes_gives_the_same_values(p, r, options):
    world = world_from_arrays(p, r, gamma=0.5, **options)
    # In state 0: 1 + 0.5 · 4 = 3 beats v = 2 + 0.25 v = 2.67.
    assert solve(world).values == {"0": 3, "1": 4, "2": 0}
    assert [world.actions(state) for state in world.states] == [("0", "1"), ("1",), ()]


@pytest.mark.parametrize(("axis", "value"), [("state", 1 + 10), ("next", 10 + 100)])
def test_a_reward_for_leaving_or_for_entering(axis, value):
    world = world_from_arrays(
        P, [1, 10, 100], reward_axes=axis, states=["a", "b", "c"], terminal=["c"], start={"a": 1}
    )
    assert solve(world).start_value == pytest.approx(value)


@pytest.mark.parametrize(
    ("p", "r", "options", "message"),
    [
        (np.full((2, 2, 2), 0.5), np.zeros((2, 2)), {}, "which axis"),
        (np.full((2, 2, 2), 0.5), np.zeros((2, 2)), {"axes": "action,state,next"}, "reward_axes"),
        (P, [1, 2, 3], {}, "leaving each state, or for entering"),
        (P, R.T, {}, r"needs \(3, 2\)"),
        (P, R, {"axes": "action,state,next"}, "does not fit"),
        (P * 0.9, R, {}, "state '0', action '0': The probabilities add up to 0.9"),
        (-P, R, {}, "probability must be"),
        (P, R * np.nan, {}, "reward must be"),
        (P, R, {"start": 3}, "from 0 to 2"),
        (P, R, {"start": [0.5, 0.2, 0]}, "add up to 0.7"),
        (P, R, {"terminal": [0]}, "is terminal"),
        (P, R, {"states": ["a"]}, "1 names"),
        ([[1], [1, 2]], R, {}, "rectangular"),
    ],
)
def test_doubtful_arrays_are_refused(p, r, options, message):
    with pytest.raises(InputError, match=message):
        world_from_arrays(p, r, **options)
