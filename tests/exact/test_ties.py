"""The best actions: none that only rounding makes look best, and every true tie."""

import itertools
import random
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import tdsim
from tdsim.exact.bellman import best_actions
from tests.engine.mdps import END, mdp_of
from tests.exact import rational

REWARDS = [[-1], [0, 0, 0, 1], [-1, -1, -2], [-1, 0, 1, "3/10"], [-1, -1, -1, -10, 5]]
PATTERNS = [[-1], [0], [-1, -2], [1, 0, -1]]
GAMMAS = ["0", "1e-20", "1/100", "1/100", "1/10", "1/2", "9/10", "999/1000"]


def check_against_fractions(world, model, gamma, epsilon):
    v, q = rational.best_soft(model, gamma, epsilon)
    target = "random" if epsilon == 1 else f"eps:{float(epsilon)}"
    solution = tdsim.solve(world, target, gamma=float(gamma))
    assert solution.policy == rational.greedy(q)
    assert {state: solution.values[state] for state in v} == approx(v, abs=1e-9)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("seeds", [range(first, first + 30) for first in (0, 30)])
def test_random_processes_behind_long_corridors(seeds):
    for dice in map(random.Random, seeds):
        model = rational.random_model(dice, dice.choice(REWARDS), dice.randint(2, 4))
        model = rational.with_corridors(model, dice, dice.choice(PATTERNS))
        gamma, epsilon = Fraction(dice.choice(GAMMAS)), Fraction(dice.choice([0, 0, "1/10", 1]))
        check_against_fractions(rational.world_of(model), model, gamma, epsilon)


@pytest.mark.usefixtures("either_size")
def test_random_maps_with_slips_holes_and_mud():
    for dice in map(random.Random, range(40)):
        height, width = dice.choice([(2, 9), (3, 5), (1, 20)])
        symbols = dice.choice(["......#", ".......H", "......m", ".......mH#C"])
        cells = [dice.choices(symbols, k=width) for _ in range(height)]
        cells[0][0], cells[-1][-1] = "S", "G"
        world = tdsim.world_from_map(
            "\n".join(map("".join, cells)),
            slip=dice.choice([0, 0, 0.2]),
            step_reward=dice.choice([-1, 0]),
            cells={"m": {"reward": -2}, "G": {"reward": dice.choice([1, -1])}},
        )
        gamma = Fraction(dice.choice(GAMMAS[2:]))
        check_against_fractions(world, rational.model_of(world), gamma, 0)


@pytest.mark.parametrize("gamma", [1e-300, 0.01, 0.1, 0.5, 1 - 1e-15])
@pytest.mark.parametrize(("world", "steps"), [("windy", 15), ("cliff", 13), ("maze", 14)])
def test_the_shortest_way_is_best_at_any_discount(world, steps, gamma):
    assert tdsim.solve(world, gamma=gamma).mean_length == approx(steps)
    assert tdsim.solve(world, "optimal", gamma=gamma).mean_length == approx(steps)


@pytest.mark.parametrize(("size", "gamma"), [(120, 0.9), (300, 0.5), (100, 0.001)])
def test_right_and_down_tie_all_over_a_large_grid(size, gamma):
    best = tdsim.solve("grid", size=size, gamma=gamma).best.reshape(size, size, 4)
    up, right, down, left = best.transpose(2, 0, 1)
    assert right[:, :-1].all() and down[:-1].all()
    assert not (up.any() or left.any() or right[:, -1].any() or down[-1].any())


@pytest.mark.parametrize("slip", [0, 0.2])
def test_values_that_underflow_still_point_to_the_larger_prize(slip):
    """At γ = ½ the prize of 5 on the right is worth a walk that is two cells longer."""
    cells = {"L": {"reward": 1, "terminal": True}, "G": {"reward": 5}}
    row = "L" + "." * 148 + "S" + "." * 149 + "G"
    world = tdsim.world_from_map(row, slip=slip, step_reward=0, cells=cells)
    half = tdsim.solve(world, gamma=0.5).policy
    assert (half["r0c148"], half["r0c149"]) == (["left"], ["right"])
    deep = tdsim.solve(world, gamma=1e-4)
    assert deep.start_value == 0
    assert (deep.policy["r0c149"], deep.policy["r0c150"]) == (["left"], ["right"])


@pytest.mark.parametrize("gamma", [1, 0.9, 0.1, 0.001])
def test_a_slippery_grid_ties_only_on_its_diagonal(gamma):
    best = tdsim.solve("grid", size=21, slip=0.2, gamma=gamma).best
    up, right, down, left = best.reshape(21, 21, 4).transpose(2, 0, 1)
    assert (right == down.T).all() and not (up | left).any()
    assert np.argwhere(right & down).tolist() == [[k, k] for k in range(20)]


def test_sums_of_different_terms_tie_if_they_are_equal():
    mdp = mdp_of(
        ("s", "quit", END, -10.0),
        ("s", "stay", "s", -1.0),
        ("s", "swing", "u", -1.9),
        ("u", "back", "s", 0.0),
    )
    assert tdsim.solve(mdp.world, gamma=0.9).policy["s"] == ["quit", "stay", "swing"]


@pytest.mark.parametrize("heads", [0.55, 0.6, 0.9])
def test_a_favoured_gambler_stakes_one(heads):
    assert set(map(tuple, tdsim.solve("gambler", heads=heads).policy.values())) == {("1",)}


@pytest.mark.parametrize("heads", [0.4, 0.01])
def test_the_gambler_keeps_ties_that_arrive(heads):
    policy = tdsim.solve("gambler", heads=heads).policy
    assert (policy["51"], policy["64"]) == (["1", "49"], ["11", "14", "36"])


def always_ends(model, choice):
    ending = {END}
    for _ in model:
        ending |= {s for s in model if any(to in ending for _, _, to in model[s][choice[s]])}
    return ending >= set(model)


@pytest.mark.usefixtures("either_size")
def test_every_choice_among_the_listed_actions_arrives():
    for dice in map(random.Random, range(100)):
        model = rational.random_model(dice, dice.choice([[0], [0, 0, 0, -1]]), 4)
        for actions in model.values():  # every ending pays, and one is always at hand
            for outcomes in actions.values():
                outcomes[:] = [(p, r + 5 * (to == END), to) for p, r, to in outcomes]
            actions["quit"] = [(1, dice.choice([1, 5]), END)]
        choices = [dict(zip(model, c, strict=True)) for c in itertools.product(*model.values())]
        values = [
            rational.policy_values(model, rational.soft_policy(model, choice, 0), 1)
            for choice in choices
            if always_ends(model, choice)
        ]
        v = {state: max(each[state] for each in values) for state in model}
        tied = rational.greedy(rational.lookahead(model, v, 1))
        listed = tdsim.solve(rational.world_of(model), gamma=1).policy
        assert all(listed[s] and set(listed[s]) <= set(tied[s]) for s in model)
        for choice in choices:
            if all(choice[s] in listed[s] for s in model):
                assert always_ends(model, choice)
        looping = [c for c in choices if not always_ends(model, c)]
        looping = [c for c in looping if all(c[s] in tied[s] for s in model)]
        for state in model:
            assert set(tied[state]) - set(listed[state]) <= {c[state] for c in looping}


def test_a_tie_that_only_leads_towards_a_loop_stays():
    mdp = mdp_of(
        ("s", "short", END, 1.0), ("s", "long", "u"), ("u", "wait", "u"), ("u", "go", END, 1.0)
    )
    assert tdsim.solve(mdp.world).policy == {"s": ["short", "long"], "u": ["go"]}


def test_where_it_is_best_never_to_end_the_loop_stays():
    mdp = mdp_of(
        ("s", "wait", "s"), ("s", "take", "u", 1.0), ("u", "wait", "u"), ("u", "go", END, -1.0)
    )
    assert tdsim.solve(mdp.world).policy == {"s": ["take"], "u": ["wait"]}


@pytest.mark.parametrize("name", tdsim.world_names())
def test_the_largest_entry_of_pi_is_an_optimal_action(name):
    solution = tdsim.solve(name)
    world, first = solution.world, solution.pi.argmax(axis=1)
    live = np.flatnonzero(~world.terminal)
    assert solution.q[live, first[live]] == approx(solution.v[live])
    assert solution.best[live, np.nanargmax(solution.q[live], axis=1)].all()


def test_following_pi_wins_on_the_frozen_lake():
    env, pi = tdsim.to_gymnasium("frozen-lake", max_steps=10_000), tdsim.solve("frozen-lake").pi
    wins = 0
    for seed in range(200):
        (state, _), over = env.reset(seed=seed), False
        while not over:
            state, reward, over, cut_off, _ = env.step(pi[state].argmax())
            assert not cut_off
        wins += reward
    assert wins / 200 == approx(14 / 17, abs=0.08)


def test_estimates_tie_only_by_rounding():
    q = np.array([[-1.11111111111111, -1.1111111111111, -100], [0.1 + 0.2, 0.3, np.nan]])
    assert best_actions(q).tolist() == [[False, True, False], [True, True, False]]
    assert best_actions(np.array([[0.1 + 0.2 - 0.3, 0, -1]])).tolist() == [[True, True, False]]
