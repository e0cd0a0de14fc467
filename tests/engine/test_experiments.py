"""Means over runs, and sweeps."""

import copy

import numpy as np
import pytest
from pytest import approx

import tdsim
from tdsim.experiments.curves import Tally
from tests.engine.mdps import TANGLE
from tests.engine.support import VARIANTS, busy_settings, variant_id

every_method = pytest.mark.parametrize("variant", VARIANTS, ids=variant_id)
CURVES = ("length", "return_", "reward", "rmse")


def fresh_run(index: int, episodes: int, **settings) -> tdsim.Episodes:
    """One run of an experiment, by a simulation that has never played another."""
    simulation = tdsim.Simulation(TANGLE.world, **settings)
    simulation._run.agent.dice.seed(simulation.settings.seed, index)
    simulation._run.begin_episode()
    return simulation.run(episodes)


@every_method
def test_one_run_is_the_simulation_of_that_seed(variant):
    settings = busy_settings(variant) | {"seed": 5, "rmse": True, "compiled": False}
    curves = tdsim.experiment(TANGLE.world, episodes=20, **settings)
    episodes = tdsim.Simulation(TANGLE.world, **settings).run(20)
    for name in CURVES:
        assert getattr(curves, name).tolist() == getattr(episodes, name).tolist()
    assert not curves.length_se.any()


@every_method
def test_curves_are_the_mean_and_standard_error_of_independent_runs(variant):
    settings = busy_settings(variant) | {"seed": 5, "rmse": True, "compiled": False}
    curves = tdsim.experiment(TANGLE.world, episodes=10, runs=9, jobs=1, **settings)
    runs = [fresh_run(index, 10, **settings) for index in range(9)]
    for name in CURVES:
        values = np.array([getattr(run, name) for run in runs])
        assert getattr(curves, name) == approx(values.mean(axis=0))
        assert curves.columns[f"{name.rstrip('_')}_se"] == approx(values.std(axis=0, ddof=1) / 3)
    assert curves.steps == sum(run.length.sum() for run in runs)
    assert curves.truncated == sum(run.truncated for run in runs)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("gamma", [1, 0.9])
def test_curves_are_whole_when_the_log_keeps_few_columns(gamma, compiled):
    settings = {"algo": "sarsa", "gamma": gamma, "max_steps": 3, "rmse": False}
    curves = tdsim.experiment(TANGLE.world, episodes=10, runs=9, compiled=compiled, **settings)
    runs = [fresh_run(index, 10, compiled=False, **settings) for index in range(9)]
    for name in ("length", "return_", "reward"):
        assert getattr(curves, name) == approx(np.mean([getattr(r, name) for r in runs], axis=0))
    assert 0 < curves.truncated == sum(run.truncated for run in runs)


@pytest.mark.parametrize(("episodes", "runs"), [(1, 3000), (40, 500)])
def test_the_number_of_jobs_changes_no_bit(episodes, runs):
    settings = busy_settings({"algo": "td"}) | {"episodes": episodes, "runs": runs}
    first, *others = (
        tdsim.experiment(TANGLE.world, jobs=jobs, compiled=True, **settings).as_dict()
        for jobs in (1, 2, 7)
    )
    assert others == [first, first]
    assert min(first["return_se"]) > 0


@pytest.mark.parametrize("sizes", [(1, 1, 1, 1, 1, 1), (2, 3, 1)])
def test_a_long_curve_is_tallied_whole(sizes):
    rows = np.random.default_rng(0).normal(size=(6, 9000, 5))
    tally = Tally((9000, 5), with_error=False)
    for block in np.split(rows.copy(), np.cumsum(sizes)[:-1]):
        tally.add(block, 0)
    curves = tally.curves(tdsim.Simulation("windy").settings, "")
    assert curves.length == approx(rows[:, :, 0].mean(axis=0))
    assert curves.length_se == approx(rows[:, :, 0].std(axis=0, ddof=1) / 6**0.5)


@every_method
def test_an_experiment_counts_updates_when_the_step_size_needs_them(variant):
    settings = busy_settings(variant) | {"rmse": True, "compiled": False}
    if "alpha" in tdsim.METHODS[settings["algo"]].settings:
        settings["alpha"] = "1/n"
    curves = tdsim.experiment(TANGLE.world, episodes=20, **settings)
    assert curves.rmse.tolist() == tdsim.Simulation(TANGLE.world, **settings).run(20).rmse.tolist()


def test_a_small_spread_around_a_large_mean_is_not_lost():
    rows = 1e9 + np.random.default_rng(0).normal(0, 1e-3, (100, 3, 5))
    tally = Tally((3, 5), with_error=False)
    for block in np.array_split(rows.copy(), 7):
        tally.add(block, 0)
    curves = tally.curves(tdsim.Simulation("windy").settings, "")
    assert curves.length_se == approx(rows[:, :, 0].std(axis=0, ddof=1) / 10)


def test_a_sweep_is_an_experiment_for_each_combination():
    options = {"episodes": 5, "runs": 3, "compiled": False}
    swept = tdsim.sweep("random-walk", {"n": [1, 4], "alpha": [0.1, "1/n"]}, **options)
    assert [curves.as_dict() for curves in swept] == [
        tdsim.experiment("random-walk", n=n, alpha=alpha, **options).as_dict()
        for n in (1, 4)
        for alpha in (0.1, "1/n")
    ]


def test_swept_methods_take_only_the_settings_that_they_use():
    over = {"algo": ["sarsa", "q-learning"], "n": [1, 2]}
    swept = tdsim.sweep("grid", over, episodes=1, compiled=False)
    assert [curves.settings.title for curves in swept] == ["Sarsa", "2-step Sarsa", "Q-learning"]
    with pytest.raises(tdsim.InputError, match="does not use sigma"):
        tdsim.sweep("grid", over, episodes=1, sigma=0.5)


def test_the_error_is_measured_for_prediction_and_on_request():
    options = {"episodes": 1, "compiled": False}
    assert "rmse" in tdsim.experiment("grid", algo="td", **options).as_dict()
    assert "rmse" not in tdsim.experiment("grid", algo="sarsa", **options).as_dict()
    assert "rmse" in tdsim.experiment("grid", algo="sarsa", rmse=True, **options).as_dict()


def test_progress_only_goes_forward():
    seen = []
    tdsim.sweep("chain", {"n": [1, 2]}, episodes=5, runs=8, compiled=False, progress=seen.append)
    assert seen == sorted(seen)
    assert 0 <= seen[0] < seen[-1] <= 1


def test_an_interrupt_stops_a_run_that_would_never_end():
    def interrupt(_: float) -> None:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tdsim.experiment(
            "windy", behavior="left=1", max_steps=10**9,
            episodes=1000, compiled=False, progress=interrupt,
        )  # fmt: skip


def test_a_deep_copy_is_a_copy_and_a_world_can_be_changed_by_name():
    simulation = tdsim.Simulation("windy")
    twin = copy.deepcopy(simulation)
    twin.change(world="windy-king")
    twin.step()
    assert (twin.world.width, simulation.world.width, simulation.steps) == (8, 4, 0)


def test_a_single_value_may_stand_for_a_sweep_of_one():
    (curves,) = tdsim.sweep("grid", {"algo": "sarsa", "n": 4}, episodes=1, compiled=False)
    assert (curves.settings.algo, curves.settings.n) == ("sarsa", 4)


def test_a_sweep_names_the_setting_that_diverged():
    settings = {"algo": "td-lambda", "lam": 1, "episodes": 50, "runs": 3, "compiled": False}
    with pytest.raises(tdsim.DivergedError, match=r"in run \d of .*--alpha 1\b"):
        tdsim.sweep("random-walk-19", {"alpha": [0.01, 1]}, **settings)


@pytest.mark.parametrize("algo", ["q-learning", "sarsa", "double-q", "mc-control"])
@pytest.mark.parametrize("world", ["cliff", "max-bias", "gambler"])
def test_the_ranks_that_an_experiment_keeps_change_no_choice(world, algo):
    """A simulation keeps none. These worlds have few, unequal and many actions."""
    settings = {"algo": algo, "max_steps": 60, "seed": 3, "compiled": False}
    episodes = tdsim.Simulation(world, **settings).run(25)
    curves = tdsim.experiment(world, episodes=25, **settings)
    assert curves.length.tolist() == episodes.length.tolist()
    assert curves.reward.tolist() == episodes.reward.tolist()


@pytest.mark.parametrize("room", [2 * 7, 2 * 50, 2 * 1000])
def test_pooled_groups_are_the_means_of_the_whole_curve(room, monkeypatch):
    """Also when a run is longer than the log, and is summed in pieces."""
    options = {"algo": "q-learning", "size": 3, "episodes": 50, "runs": 3, "compiled": False}
    whole = tdsim.experiment("grid", gamma=1, **options)
    monkeypatch.setattr("tdsim.experiments.series.BLOCK_NUMBERS", room)
    pooled = tdsim.experiment("grid", gamma=1, pooled=[1, 7, 8, 30], **options)
    assert pooled.length == approx([g.mean() for g in np.split(whole.length, [1, 7, 8, 30])])
    assert pooled.length_se[[0, 2]] == approx(whole.length_se[[0, 7]])
    assert pooled.steps == whole.steps


def test_pooled_groups_are_labelled_with_their_episodes():
    curves = tdsim.experiment("chain", size=2, episodes=60, pooled=[10, 50])
    spans = curves.to_frame()[["first_episode", "last_episode"]]
    assert spans.to_numpy().tolist() == [[1, 10], [11, 50], [51, 60]]
    assert curves.plot().lines[0].get_xdata().tolist() == [5.5, 30.5, 55.5]
    assert "of 60 episodes" in repr(curves)
