"""Dynamic programming, backup by backup and in the limit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import tdsim
from tests.engine.mdps import TANGLE, mdps
from tests.engine.reference import exact

GAMMAS = st.sampled_from([0.9, 1.0, 0.0])


def backups(mdp, count, gamma, init, **settings):
    """Each step, with the reference's V (for the caller to change) and its q of that state."""
    simulation = tdsim.Simulation(mdp.world, gamma=gamma, init=init, rmse=False, **settings)
    v = {state: init if mdp.actions[state] else 0.0 for state in mdp.states}
    for sweep in range(1, count + 1):
        for state in mdp.live_states:
            step, q = simulation.step(), exact.lookahead(mdp, v, gamma, state)
            assert (step.episode, step.state) == (sweep, state)
            assert {each.action: each.q for each in step.backup.actions} == approx(q)
            for each in step.backup.actions:
                parts = [o.probability * (o.reward + gamma * ahead) for o, ahead in each.outcomes]
                assert sum(parts) == approx(each.q)
            yield step, v, q
    assert simulation.values == approx(v)


def assign(step, v, new):
    (update,) = step.updates
    assert (update.state, update.action) == (step.state, None)
    assert (update.old, update.target, update.new) == approx((v[step.state], new, new))
    assert step.td_error == approx(new - v[step.state])
    v[step.state] = new


@given(mdp=mdps(), gamma=GAMMAS)
def test_value_iteration_backs_up_the_best_action(mdp, gamma):
    for step, v, q in backups(mdp, 4, gamma, 0.7, algo="value-iteration"):
        assign(step, v, max(q.values()))


@given(mdp=mdps(), gamma=GAMMAS)
def test_policy_evaluation_backs_up_the_mean(mdp, gamma):
    text = ",".join(f"{action}={i}" for i, action in enumerate(mdp.world.action_names, 1))
    pi = exact.fixed_policy(mdp, text)
    for step, v, q in backups(mdp, 4, gamma, 0.7, algo="policy-evaluation", target=text):
        assert {each.action: each.pi for each in step.backup.actions} == approx(pi[step.state])
        assign(step, v, sum(pi[step.state][action] * q[action] for action in q))


@given(mdp=mdps(), gamma=GAMMAS)
def test_policy_iteration_evaluates_until_settled_and_then_improves(mdp, gamma):
    pi, evaluations, change = exact.fixed_policy(mdp, "random"), 0, 0.0
    for step, v, q in backups(mdp, 12, gamma, 0.7, algo="policy-iteration", sweeps=3):
        if step.t == 0:
            improving = evaluations == 3 or (evaluations > 0 and change < 1e-6)
            evaluations, change = 0 if improving else evaluations + 1, 0.0
        if improving:
            assert step.updates == ()
            pi[step.state] = dict(zip(q, step.backup.improved_policy, strict=True))
        mean = sum(pi[step.state][action] * q[action] for action in q)
        if improving:
            assert mean == approx(max(q.values()))
        else:
            change = max(change, abs(mean - v[step.state]))
            assert step.backup.largest_change == approx(change)
            assign(step, v, mean)


@pytest.mark.parametrize("algo", ["value-iteration", "policy-iteration"])
@given(mdp=mdps(most_states=3))
def test_iteration_reaches_the_optimal_values(algo, mdp):
    simulation = tdsim.Simulation(mdp.world, algo=algo, gamma=0.6, rmse=False, compiled=False)
    simulation.run(episodes=150)
    assert simulation.values == approx(exact.best_values(mdp, 0.6), abs=1e-6)


def test_policy_evaluation_reaches_the_values_of_the_policy():
    simulation = tdsim.Simulation(TANGLE.world, algo="policy-evaluation", compiled=False)
    assert simulation.run(episodes=100).rmse[-1] < 1e-9
    expected = exact.policy_values(TANGLE, exact.fixed_policy(TANGLE, "random"), 1)
    assert simulation.values == approx(expected)


@pytest.mark.parametrize("algo", ["value-iteration", "policy-iteration"])
def test_iteration_finds_the_shortest_way_along_the_cliff(algo):
    simulation = tdsim.Simulation("cliff", algo=algo, compiled=False)
    simulation.run(episodes=600 if algo == "policy-iteration" else 20)
    assert simulation.values["r3c0"] == approx(-13)


def test_synchronous_sweeps_give_figure_4_1():
    world = tdsim.world_from_map("G...\n....\n.S..\n...G")
    simulation = tdsim.Simulation(world, algo="policy-evaluation", order="synchronous", gamma=1)
    figure = {
        1: [-1, -1, -1],
        2: [-1.75, -2, -2],
        3: [-2.4375, -2.9375, -3],
        10: [-6.138, -8.3524, -8.9673],
    }
    for sweeps, row in figure.items():
        simulation.run(episodes=sweeps - simulation.episodes)
        assert [simulation.values[f"r0c{c}"] for c in (1, 2, 3)] == approx(row, abs=5e-5)


@given(mdp=mdps(), gamma=GAMMAS)
def test_a_synchronous_sweep_reads_only_the_sweep_before(mdp, gamma):
    simulation = tdsim.Simulation(
        mdp.world, algo="value-iteration", order="synchronous", gamma=gamma, init=0.7, rmse=False
    )
    v = {state: 0.7 if mdp.actions[state] else 0.0 for state in mdp.states}
    for _ in range(3):
        simulation.run(episodes=1)
        assert simulation._runner.tables.previous[:, 0].tolist() == approx(list(v.values()))
        v = v | {s: max(exact.lookahead(mdp, v, gamma, s).values()) for s in mdp.live_states}
        assert simulation.values == approx(v)


@pytest.mark.parametrize("compiled", [False, True])
def test_running_pauses_at_the_sweep_that_changes_nothing(compiled):
    simulation = tdsim.Simulation("grid", algo="value-iteration", compiled=compiled)
    while not simulation.converged:
        simulation._runner.advance()
    assert (simulation.episodes, simulation.t) == (7, 0)  # the start is six steps from the goal
    simulation.set_value("r0c0", 5)
    assert not simulation.converged


def test_policy_iteration_has_converged_only_with_a_stable_policy_and_settled_values():
    simulation = tdsim.Simulation("four-by-three", algo="policy-iteration", sweeps=2)
    while not (step := simulation.step()).backup.converged:
        pass
    assert simulation.converged and step.backup.policy_changes == 0
    assert simulation.v == approx(tdsim.solve("four-by-three").v, abs=1e-5)


def test_a_trace_gives_the_improved_policy():
    simulation = tdsim.Simulation("grid", size=2, algo="policy-iteration", sweeps=1)
    steps = [step.as_dict() for step in simulation.trace(episodes=2)]
    assert not any("policy" in step for step in steps[:3])
    assert steps[4]["policy"] == {"up": 0, "right": 0, "down": 1, "left": 0}  # r0c1, above the goal
