"""Solving the Bellman equations, including the cases at γ = 1 where episodes need not end."""

from dataclasses import replace

import numpy as np

from tdsim.errors import NoExactValuesError
from tdsim.exact.graph import any_action, any_outcome, can_lead_into, steps_to
from tdsim.model.world import BoolArray, FloatArray, IntArray, OutcomeTable, World

TIE = 1e-10  # relative difference below which two actions are equally good
LOOKAHEAD_SWEEPS = 40  # cheap sweeps between linear solves; they cut the solves on large worlds
FINE_ROUNDS = 50  # of policy iteration that may go to values far smaller than the largest


def action_values(world: World, v: FloatArray, gamma: float) -> FloatArray:
    """q(s, a) = Σ p(s′, r|s, a) [r + γ v(s′)] (4.6). NaN where there is no such action."""
    table = world.table
    ahead = np.where(table.ends, 0.0, v[table.next_state])
    terms = table.probability * (table.reward + gamma * ahead)
    q = np.bincount(table.pair, terms, world.action_ids.size).reshape(world.action_ids.shape)
    return np.where(world.available, q, np.nan)


def best_actions(q: FloatArray) -> BoolArray:
    best = np.fmax.reduce(q, axis=1, keepdims=True)
    # Rewards that cancel leave a rounding error that is large beside a best value of 0.
    return np.asarray(q >= best - TIE * abs(best) - 1e-14 * np.fmax.reduce(abs(q), axis=1)[:, None])


def evenly(pairs: BoolArray) -> FloatArray:
    """The policy that takes each of these actions with equal probability."""
    return np.asarray(pairs / np.maximum(pairs.sum(axis=1, keepdims=True), 1))


def never_ending(world: World, policy: FloatArray) -> BoolArray:
    """The states from which the policy has some chance of going on for ever."""
    taken = policy > 0
    exits = any_action(taken & any_outcome(world, world.table.ends)) | world.terminal
    return steps_to(world, steps_to(world, exits, taken) < 0, taken) >= 0


def policy_values(world: World, policy: FloatArray, gamma: float) -> FloatArray:
    """v_π from the linear system (4.4). NaN where, at γ = 1, the rewards may never stop.

    Going on for ever is harmless once no more rewards can come: that is worth 0.
    """
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    table, size = world.table, len(world.states)
    taken = policy > 0
    paid = any_action(taken & any_outcome(world, table.reward != 0))
    finished = world.terminal if (paid | world.terminal).all() else steps_to(world, paid, taken) < 0
    v, unknown = np.zeros(size), ~finished
    if gamma == 1:
        exits = any_action(taken & any_outcome(world, table.ends)) | finished
        undefined = steps_to(world, steps_to(world, exits, taken) < 0, taken) >= 0
        v[undefined], unknown = np.nan, ~finished & ~undefined
    if not unknown.any():
        return v

    origin, chance = table.pair // world.width, policy.ravel()[table.pair] * table.probability
    rewards = np.bincount(origin, chance * table.reward, size)[unknown]
    inner = (chance > 0) & ~table.ends & unknown[origin] & unknown[table.next_state]
    number = np.cumsum(unknown) - 1
    places = (number[origin[inner]], number[table.next_state[inner]])
    moves = csc_array((gamma * chance[inner], places), shape=(len(rewards),) * 2)
    system = eye_array(len(rewards), format="csc") - moves
    try:
        solve = splu(system, relax=1, panel_size=1).solve  # a grid has no dense blocks to gain from
        duration = solve(np.ones(len(rewards)))
    except RuntimeError:
        duration = np.array([np.inf])
    # The expected length of an episode is the system's condition number, near enough.
    if not (duration.min() > 0 and duration.max() < 1e11):
        raise NoExactValuesError(
            "This policy almost never ends: its episodes last over 10¹¹ steps on average, too "
            "long for its values to be computed accurately. Try a smaller gamma."
        )
    first = solve(rewards)
    refined = first + solve(rewards - system @ first)
    gross = solve(np.bincount(origin, chance * abs(table.reward), size)[unknown])
    v[unknown] = np.where(abs(refined) > 1e-14 * gross, refined, 0.0)  # rewards that cancel give 0
    return v


def _free_loops(world: World) -> BoolArray:
    """The pairs with which the agent can avoid all further rewards, good or bad."""
    pairs = world.available & ~any_outcome(world, world.table.reward != 0)
    while (leaks := pairs & can_lead_into(world, ~any_action(pairs))).any():
        pairs &= ~leaks
    return pairs


def _safe_start(world: World, beware: bool) -> tuple[BoolArray, IntArray]:
    """The pairs that keep a return finite, and a policy of them that heads for an end.

    `beware` says that finiteness depends on the choice, as it does only at γ = 1 and ε = 0.
    """
    free = _free_loops(world) if beware else np.zeros_like(world.available)
    stops, safe = free | any_outcome(world, world.table.ends), world.available.copy()
    while True:
        distance = steps_to(world, any_action(safe & stops), safe)
        risky = safe & (can_lead_into(world, distance < 0) | (distance < 0)[:, None])
        if not (beware and risky.any()):
            break
        safe &= ~risky
    table = world.table
    nearer = table.ends | (distance[table.next_state] < distance[table.pair // world.width])
    progress = np.bincount(table.pair, table.probability * nearer).reshape(safe.shape)
    return safe, np.where(safe, progress + 2 * free, -1).argmax(axis=1)


def _with_way_out(world: World) -> World:
    """The same world, with one more action in every state: ending the episode for nothing."""
    live, table = np.flatnonzero(~world.terminal), world.table
    kept = table._replace(pair=table.pair + table.pair // world.width + 1)
    added = np.broadcast_arrays(live * (world.width + 1), live, 0.0, 0.0, True, 1.0)
    return replace(
        world,
        action_ids=np.column_stack([np.where(world.terminal, -1, 0), world.action_ids]),
        table=OutcomeTable._make(map(np.concatenate, zip(kept, added, strict=True))),
    )


def _rounding(gamma: float, idle_rounds: int) -> float:
    """The share of the largest value that is too little to pass for an improvement.

    Discounting makes tiny values meaningful, so at first any gain counts. The bar rises when
    rounds go on changing the policy to no effect, which is what guarantees an end.
    """
    if idle_rounds < FINE_ROUNDS:
        return 1e-13 if gamma == 1 else 0.0
    return 1e-13 * 2.0 ** (idle_rounds - FINE_ROUNDS)


def best_soft_values(world: World, gamma: float, epsilon: float) -> FloatArray:
    """The best values of any ε-soft policy, by policy iteration. With ε = 0 they are v*."""
    safe, choice = _safe_start(world, beware=gamma == 1 and epsilon == 0)
    if (any_outcome(world, world.table.reward > 0) & ~safe).any():
        # A trap is avoided below, but one that pays is not a trap. This raises if there is one.
        best_soft_values(_with_way_out(world), gamma, 0.0)
    states, exploring = np.arange(len(world.states)), epsilon * evenly(world.available)
    finite, highest, idle_rounds = None, np.full(len(states), -np.inf), 0
    while True:
        policy = exploring.copy()
        policy[states, choice] += (1 - epsilon) * ~world.terminal
        exact = v = policy_values(world, policy, gamma)
        if finite is not None and np.isnan(v[finite]).any():
            state = world.states[np.argmax(np.isnan(v) & finite)]
            raise NoExactValuesError(
                f"The optimal values are infinite: from {state} the agent can collect reward for "
                "ever by going round a cycle. Use gamma below 1."
            )
        finite = np.isfinite(v)
        largest = np.abs(v[finite]).max(initial=0)
        idle_rounds += not (v > highest + TIE * largest).any()
        highest, noise = np.fmax(highest, v), largest * _rounding(gamma, idle_rounds)
        for sweep in range(LOOKAHEAD_SWEEPS):
            q = action_values(world, v, gamma)
            allowed = np.where(safe & ~np.isnan(q), q, -np.inf)
            challenger, held = allowed.argmax(axis=1), q[states, choice]
            better = allowed[states, challenger] > held + TIE / 100 * abs(held) + noise
            if not better.any():
                if sweep == 0:
                    return exact
                break
            choice = np.where(better, challenger, choice)
            v = (1 - epsilon) * q[states, choice] + np.nansum(exploring * q, axis=1)
            v = np.where(finite, np.where(world.terminal, 0.0, v), np.nan)
