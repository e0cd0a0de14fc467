"""A run goes on while its exact values are being found."""

import math
import queue
import threading

import numpy as np
import pytest
from pytest import approx

import tdsim
from tdsim.exact import solution
from tdtui.simulator.frame import Frame, View
from tdtui.simulator.picture import draw_simulator
from tdtui.simulator.playback import Playback
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK

SIZE = 72
ERROR_CURVE = View(metric="rmse", panes=("curve",), hidden=("world",))


@pytest.fixture
def go_on(monkeypatch):
    """Solving does not begin until this is set."""
    allowed, solve = threading.Event(), solution._solved
    monkeypatch.setattr(solution, "_solved", lambda *key: allowed.wait(30) and solve(*key))
    yield allowed
    allowed.set()


def large(**settings):
    world = tdsim.world_from_map("\n".join(["S" + "." * 71, *["." * 72] * 70, "." * 71 + "G"]))
    return Session.start(world, {"max_steps": 10, **settings})


def next_frame(frames, wanted):
    while not wanted((frame := frames.get(timeout=30)).learners[0]):
        pass
    return frame


@pytest.mark.parametrize(("algo", "steps"), [("q-learning", 25), ("td", 9)])
def test_steps_are_shown_before_the_exact_values(go_on, algo, steps):
    frames = queue.Queue()
    playback = Playback(large(algo=algo), frames.put, frames.put)
    playback.start()
    playback.do(lambda session: session.step(steps))
    assert next_frame(frames, lambda it: it.steps == steps).learners[0].truth.solution is None
    assert not playback.idle
    go_on.set()
    frame = next_frame(frames, lambda it: it.truth.solution)
    playback.close(wait=None)
    assert frame.learners[0].steps == steps
    shown = draw_simulator(frame, ERROR_CURVE, DARK, 120, 40).text
    assert "RMS error" in shown and "nan" not in shown.lower()


@pytest.mark.parametrize("compiled", [False, True])
def test_control_measures_its_error_once_the_exact_values_are_there(compiled):
    session = large(algo="q-learning", alpha=0)
    (timeline,) = session.timelines
    timeline.simulation._compiled = timeline.simulation._driver._compiled = compiled
    list(session.step(100))
    session.learners()
    list(session.step(100))
    errors = session.learners()[0].curve.means[:, 3]
    distances = [down + across for down in range(SIZE) for across in range(SIZE)][1:]
    assert np.isnan(errors[:10]).all()
    assert errors[10:] == approx([math.sqrt(np.mean(np.square(distances)))] * 10)
    shown = draw_simulator(Frame(session.learners()), ERROR_CURVE, DARK, 120, 40).text
    assert f"last {errors[-1]:.3g}" in shown


def test_prediction_loses_no_point_of_its_error():
    session = large(algo="td", gamma=0.5, alpha=0)
    list(session.step(20))
    # Nearly every state is worth −1 / (1 − γ).
    assert session.learners()[0].curve.means[:, 3] == approx([2, 2], abs=0.01)
