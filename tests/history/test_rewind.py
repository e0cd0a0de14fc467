import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdsim
from tdsim.history import timeline as timelines
from tdsim.history.curve import Curve
from tdsim.records import Episodes
from tests.history.support import LEARNING, finish, picture, start, state_bytes

CHANGES = [
    *({"algo": name} for name in tdsim.METHODS),
    {"algo": "sarsa", "n": 4, "alpha": "1/n"},
    {"algo": "sarsa", "n": 2, "target": "eps:0.05", "gamma": 0.9},
    {"algo": "tree-backup", "n": 3},
    {"algo": "td", "n": 5},
]
DOINGS = st.one_of(
    st.tuples(st.just("step"), st.integers(1, 60)),
    st.tuples(st.just("drive"), st.sampled_from(["up", "right", "down", "left"])),
    st.tuples(st.just("change"), st.sampled_from(CHANGES)),
    st.tuples(st.just("assign"), st.integers(-9, 9)),
)


@settings(max_examples=60)
@given(st.sampled_from(LEARNING), st.lists(DOINGS, min_size=1, max_size=10), st.randoms())
def test_going_back_and_forward_shows_the_same_screen(algo, doings, random):
    session = start("grid", algo=algo)
    timeline, seen = session.timelines[0], {}
    for kind, what in doings:
        if kind == "step":
            finish(session.step(what))
        elif kind == "change":
            session.change(0, what)
            if timeline is not session.timelines[0]:  # at step 0 it is simply a new run
                timeline = session.timelines[0]
        elif kind == "assign":
            timeline.assign("r0c1", None, what)
        elif timeline.simulation.settings.method.task != "planning" and session.drive(what):
            seen.pop(timeline.steps - 1, None)  # Sarsa took that step again
        seen[timeline.steps] = picture(session), state_bytes(timeline.simulation)
    for step in random.sample(sorted(seen), len(seen)):
        finish(session.go_to(step=step))
        assert (picture(session), state_bytes(timeline.simulation)) == seen[step]


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_a_rewound_run_matches_one_that_never_turned_back(algo):
    session = start("four-by-three", algo=algo)
    finish(session.step(900))
    finish(session.step(-400))
    straight = tdsim.Simulation("four-by-three", algo=algo, compiled=False)
    straight.run(steps=499)
    assert session.timelines[0].last == straight.step()
    assert state_bytes(session.timelines[0].simulation) == state_bytes(straight)


def test_episodes_are_found_forward_and_backward():
    ends = np.cumsum(tdsim.Simulation("cliff", compiled=False).run(episodes=30).length)
    session = start("cliff")
    for episode in (30, 7, 8, 1, 19):
        finish(session.go_to(episode=episode))
        assert session.timelines[0].steps == ends[episode - 1]
        assert session.timelines[0].last.terminated
    finish(session.step(3))
    finish(session.back_an_episode())
    assert session.timelines[0].steps == ends[18]
    finish(session.back_an_episode())
    assert session.timelines[0].steps == ends[17]


def test_acting_differently_starts_a_new_future():
    session = start(algo="q-learning")
    for action in ("right", "right", "right"):
        session.drive(action)
    finish(session.step(-2))
    session.drive("down")
    assert session.timelines[0].manual == {0: "right", 1: "down"}
    assert session.timelines[0].simulation.state == "r4c1"


@pytest.mark.parametrize("algo", LEARNING)
def test_driving_is_the_same_as_scripting(algo):
    actions = ["right", "right", "up", "left", "down", "down", "right", "up"]
    session = start(algo=algo)
    for action in actions:
        session.drive(action)
    scripted = tdsim.Simulation("windy", algo=algo, actions=actions, compiled=False)
    scripted.run(steps=len(actions))
    assert state_bytes(session.timelines[0].simulation) == state_bytes(scripted)


def test_running_until_a_state_changes_stops_at_the_first_change():
    steps = tdsim.Simulation("windy").trace(steps=5000)
    first = next(s.number for s in steps for u in s.updates if u.state == "r4c8" and u.new != u.old)
    session = start()
    finish(session.until_change(0, "r4c8"))
    assert session.timelines[0].steps == first > 100


def test_a_run_that_diverges_stops_on_the_step_before():
    choices = {"algo": "td-lambda", "alpha": 1, "lam": 1}
    straight = tdsim.Simulation("windy", compiled=False, **choices)
    with pytest.raises(tdsim.DivergedError):
        straight.run(steps=10**6)
    session = start(**choices)
    with pytest.raises(tdsim.DivergedError, match="diverged"):
        finish(session.step(10**6))
    assert session.timelines[0].steps == straight.steps
    assert "Update" in picture(session)[0]


def test_checkpoints_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(timelines, "MEMORY_BUDGET", 60_000)
    monkeypatch.setattr(timelines, "LONGEST_REPLAY", 1)  # a checkpoint at every step
    session = start()
    finish(session.step(300))
    assert len(session.timelines[0].checkpoints) > 4
    assert sum(point.size for point in session.timelines[0].checkpoints) <= 60_000
    before = picture(session)
    finish(session.go_to(step=3))
    finish(session.go_to(step=300))
    assert picture(session) == before


@given(st.lists(st.integers(1, 900), min_size=1, max_size=8))
def test_the_curve_holds_the_mean_of_each_bucket(sizes):
    rows = np.arange(sum(sizes) * 5.0).reshape(-1, 5) % 97
    curve = Curve()
    for piece in np.split(rows, np.cumsum(sizes)[:-1]):
        curve.add(Episodes(curve.mark.episodes + 1, piece))
    points = curve.points()
    assert points.sizes.sum() > 0.99 * len(rows) - 1
    for end, size, means in zip(points.last_episode, points.sizes, points.means, strict=True):
        assert means[0] == pytest.approx(rows[end - size : end, 0].mean())
        assert means[3] == rows[end - 1, 3]


def test_the_plotted_error_is_that_of_a_run_measured_in_every_episode():
    dense = tdsim.Simulation("random-walk", compiled=False).run(episodes=700).rmse
    session = start("random-walk")
    finish(session.go_to(episode=700))
    points = session.learners()[0].curve
    assert points.means[:, 3].tolist() == dense[points.last_episode - 1].tolist()
