"""What the lessons on control say."""

import numpy as np
from pytest import approx

from tdsim import Simulation, solve
from tdsim.exact.routes import greedy_route
from tests.lessons.support import claims_of


def rows_on(world, route) -> list[int]:
    return [world.layout.cells[state][0] for state, _ in route.moves]


@claims_of("sarsa", 1)
def _(s):
    before = s.left.q
    s.space()
    s.claims("just one of them", np.nansum(abs(s.left.q - before) > 0) == 1)


@claims_of("sarsa", 2)
def _(s):
    chances = sorted(s.left.tables.policy_at(np.array([0]))[0])
    s.says("ε = {}", s.left.settings.as_dict()["epsilon"])
    s.says("{} for a single best action, and {} for each", chances[-1], chances[0])
    tied = s.replayed()
    tied.change(epsilon=0.2)
    for action in ("up", "left"):
        tied.set_value("r0c0", -1, action)
    s.asks(tied.tables.policy_at(np.array([0])).max(), 0.8 / 2, 0.8 + 0.05)


@claims_of("sarsa", 3)
def _(s):
    question = s.question()
    step = question.step
    old = s.left.action_values(step.state)[step.action]
    ahead = s.left.action_values(step.next_state)[step.next_action]
    assert question.update.new == approx(old + 0.5 * (-1 + ahead - old))
    s.claims("really take", s.space(2).action == step.next_action)


@claims_of("sarsa", 4)
def _(s):
    s.claims("soon finds the goal", solve("grid", "random").start_value > -60)
    s.says("After {} episodes", s.right.episodes)
    s.says("shortest path, of {} steps", s.path_length(), given=s.path_length(1) == 6)
    soft = s.left.truth().start_value
    s.asks("The values of the best policy that explores as much", given=-7 < soft < -6)


@claims_of("sarsa", 5)
def _(s):
    s.says("In {} steps", s.right.steps)
    s.says("finished {} episodes and Monte Carlo only {}", s.left.episodes, s.right.episodes)
    s.says("one cell {} times", s.right.tables.visits.max())


@claims_of("windy", 1)
def _(s):
    s.says("{} steps at {} each", s.path_length(), s.left.world.outcomes("r3c0", "up")[0].reward)
    columns = [s.left.world.layout.cells[state][1] for state, _ in s.route().moves]
    s.claims("goes past the goal", max(columns) > 7)
    s.asks(s.left.world.outcomes("r3c6", "right")[0].next_state)


@claims_of("windy", 2)
def _(s):
    s.says("of its {} steps", s.left.t)
    s.says("spent {}%", round(sum(x.state.startswith("r0") for x in s.history()) / 10))
    s.claims("moves at random", {step.b for step in s.history()} == {0.25})
    s.says("averages {} steps", round(-solve("windy", "random").start_value))


@claims_of("windy", 3)
def _(s):
    s.asks("Those that it has not tried", given=np.nanmax(s.left.q) == 0)
    s.claims("has not seen the goal", s.left.episodes == 0)
    s.claims("loses value", all(x.updates[0].new < 0 for x in s.history()))
    s.episodes()
    s.says("after {} steps", s.left.steps)


@claims_of("windy", 4)
def _(s):
    s.says("{} episodes have taken {} steps", s.left.episodes, s.left.steps)
    s.says("of {} steps", s.path_length(), given=solve("windy").start_value == -s.path_length())


@claims_of("windy", 5)
def _(s):
    s.says("after {} steps is a loop", s.left.steps, given=s.route().end == "loops")
    s.episodes()
    s.claims("reach the goal", s.last.terminated)
    others = [Simulation("windy", seed=seed, compiled=False) for seed in range(1, 6)]
    for other in others:
        other.run(steps=8000)
    ends = [greedy_route(other.world, other._runner.tables.greedy).end for other in others]
    s.claims("That is common", ends.count("loops") >= 2)


@claims_of("windy", 6)
def _(s):
    s.claims("point at each other", [len(s.route(learner).loop) for learner in (0, 1)] == [2, 2])
    s.space(100)
    s.claims("soon breaks out", s.left.episodes > 0)
    s.claims("never comes", {step.state for step in s.history(1)} == {"r0c0", "r0c1"})


@claims_of("windy", 7)
def _(s):
    s.claims("never ends", not s.left.world.terminal.any())
    s.claims("no trouble to TD", all(x.updates for x in Simulation("teleport").trace(steps=199)))
    s.claims("cut the run off", s.last.truncated and not any(x.updates for x in s.history()[:-1]))
    s.says("at step {}", s.left.steps)
    every_visit = Simulation("teleport", algo="mc", visits="every")
    nearest = 200 - max(u.time for u in list(every_visit.trace(episodes=1))[-1].updates)
    s.says("at least {} before", nearest)
    s.says("below {}", 0.001, given=0.9**nearest < 0.001 < 0.9 ** (nearest - 1))
    s.asks(next(k for k in range(99) if 0.5**k < 0.001), 9)


@claims_of("q-learning", 1)
def _(s):
    s.shows("-101", "-100", "-11", "A′")
    s.asks(-1 + s.left.action_values("r2c1")["right"], s.last.updates[0].target, -11)
    s.says("next action: {}", s.last.updates[0].target, given=s.last.next_action == "down")
    s.says("whatever happens: {}", s.last_right.updates[0].target)
    s.claims("off the cliff", s.space().reward == s.last_right.reward == -100)
    s.asks("Both")


@claims_of("q-learning", 2)
def _(s):
    question = s.question()
    step = question.step
    s.claims("needs no next action", step.next_action is None)
    best = max(s.left.action_values(step.next_state).values())
    assert question.update.new == approx((question.update.old - 1 + best) / 2)


@claims_of("q-learning", 3)
def _(s):
    world = s.left.world
    s.says("After {} episodes", s.right.episodes)
    s.says("path, {} steps", s.path_length(1), given=solve("cliff").start_value == -13)
    s.claims("along the edge", min(rows_on(world, s.route(1))) == 2)
    s.says("Sarsa's takes {}", s.path_length())
    s.says("can cost {}", world.outcomes("r2c5", "down")[0].reward)
    s.asks(
        s.right.tables.policy_at(np.array([world.state_index("r2c5")]), behavior=True)[0, 2],
        0.1,
        0.1 / 3,
    )


@claims_of("q-learning", 4)
def _(s):
    sarsa, q_learning = (s.replayed(learner).run(500).reward[-100:] for learner in (0, 1))
    s.says("ε = {}", s.right.settings.as_dict()["epsilon"])
    s.claims("keeps falling off", (q_learning < -100).sum() > 10)
    s.says("last {} episodes", len(sarsa))
    s.says("was {}, and Sarsa's was {}", round(q_learning.mean()), round(sarsa.mean()))
    s.asks("Q-learning", given=(s.path_length(1), s.path_length()) == (13, 17))


@claims_of("q-learning", 5)
def _(s):
    world, best = s.left.world, s.left.truth()
    s.says("ε = {}", s.left.settings.as_dict()["epsilon"])
    s.claims("the middle row", min(rows_on(world, greedy_route(world, best.best))) == 1)
    s.says("worth {}", best.start_value)
    s.claims("finds it", s.path_length() == 15 and min(rows_on(world, s.route())) == 1)
    s.says("start's {} estimates going up, truly {}", s.left.values["r3c0"], best.q[36, 0])


@claims_of("q-learning", 6)
def _(s):
    s.claims("were random", {step.b for step in s.history()} == {0.25})
    s.claims("the optimal path", s.path_length() == 6)
    s.says("optimal value, {}", round(s.left.v[0], 2))


@claims_of("q-learning", 7)
def _(s):
    true_left = s.left.truth().q[0, 0]
    s.says("loses {}", -true_left)
    s.claims("looks like a gain", s.left.values["B"] > 0)
    s.claims("above its true value", s.left.action_values("A")["left"] > 0 > true_left)
    _, single, double = s.figure(30)[0].lines
    s.claims("avoids the trap", single.y[20:80].mean() > 2 * double.y[20:80].mean())
    s.asks(np.mean([max(a, b) for a in (-1, 1) for b in (-1, 1)]), 0, 1)
    s.shows(*(f"b{number} " for number in range(1, 11)))
