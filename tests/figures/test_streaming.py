"""Partial results, stopping, memory, and what sweeps can measure."""

import re
import threading
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import tdsim
from tdsim.experiments.series import Trial
from tdsim.experiments.study import Study, combinations
from tdsim.figures import FIGURES, find_figure

WALK = tdsim.load_world("random-walk")


@pytest.fixture
def every_result(monkeypatch):
    monkeypatch.setattr("tdsim.figures.figure.REFRESH_SECONDS", 0)


def test_results_sharpen_and_only_the_last_is_final(every_result):
    results = list(FIGURES["walk-td-vs-mc"].stream(runs=4, compiled=False))
    assert [result.done for result in results] == [False] * (len(results) - 1) + [True]
    runs = np.array([[line.runs for line in result.legend] for result in results])
    assert (np.diff(runs, axis=0) >= 0).all()
    assert (runs[0].tolist(), runs[-1].tolist()) == ([0] * 7, [4] * 7)


def test_rounds_reach_every_setting_before_any_finishes():
    settings = combinations(WALK, {"alpha": [0.1, 0.2, 0.3]}, {})
    study = Study([Trial(WALK, s, 100, 10**9) for s in settings], compiled=True, in_rounds=True)
    for _ in study.play():
        if len(study.results()) == 3:
            break
    assert max(curves.runs for curves in study.results().values()) < 1000


@pytest.mark.parametrize("name", ["walk-td-vs-mc", "n-step", "blocking-maze"])
def test_the_data_depends_on_the_seed_alone(name):
    first, *others = (
        FIGURES[name].compute(runs=30, seed=3, jobs=jobs, compiled=True).as_dict()
        for jobs in (1, 2, 7)
    )
    assert others == [first, first]
    assert FIGURES[name].compute(runs=30, seed=4).as_dict()["panels"] != first["panels"]


def test_interpreting_gives_the_same_data():
    slow, fast = (FIGURES["walk-td-vs-mc"].compute(runs=3, compiled=c) for c in (False, True))
    assert slow.as_dict() == fast.as_dict()


@pytest.mark.parametrize("name", ["windy", "blackjack"])
@pytest.mark.parametrize("how", ["event", "close"])
def test_stopping_leaves_no_thread(name, how, every_result):
    before, cancelled = set(threading.enumerate()), threading.Event()
    results = FIGURES[name].stream(runs=10**9, compiled=False, cancelled=cancelled)
    assert not any(next(results).done for _ in range(4))
    cancelled.set() if how == "event" else results.close()
    assert list(results) == []
    assert set(threading.enumerate()) <= before


def test_memory_does_not_grow_with_runs():
    def peak(runs: int) -> int:
        tracemalloc.start()
        tdsim.sweep(WALK, {"alpha": [0.1, 0.2]}, episodes=100, runs=runs, jobs=1, compiled=True)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(60_000) < 60_000 * 2 * 100 * 4 * 8 / 15  # keeping the logs would take 384 MB


def test_watched_values_are_those_of_the_simulation():
    curves = tdsim.experiment(WALK, episodes=12, watch=["B", "E"], compiled=False)
    simulation = tdsim.Simulation(WALK, compiled=False)
    for episode in range(12):
        assert curves.length[episode] == simulation.episode().length
        assert [curves.values[s][episode] for s in "BE"] == [simulation.values[s] for s in "BE"]
    with pytest.raises(tdsim.InputError, match="Unknown state"):
        tdsim.experiment(WALK, episodes=1, watch=["Z"])


def test_pooling_gives_the_standard_error_of_each_runs_mean():
    options = {"episodes": 10, "compiled": False}
    one, two = (tdsim.experiment(WALK, runs=runs, **options) for runs in (1, 2))
    pooled = tdsim.experiment(WALK, runs=2, pooled=True, **options)
    assert pooled.rmse == approx([two.rmse.mean()])
    # The standard error of two numbers is their distance from their mean.
    assert pooled.rmse_se == approx([abs(one.rmse.mean() - two.rmse.mean())])
    assert pooled.steps == two.steps


def test_a_figure_is_found_by_the_number_that_its_caption_gives():
    for figure in FIGURES.values():
        if number := re.match(r"Figure (\d+\.\d+)", figure.caption):
            assert find_figure(number[1]) is figure


def test_an_unknown_figure_names_the_nearest():
    with pytest.raises(tdsim.InputError, match="Did you mean 'n-step'"):
        find_figure("nstep")
