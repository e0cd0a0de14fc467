"""What the lessons on planning and prediction say."""

import math

import numpy as np
from pytest import approx

from tdsim import Simulation, solve
from tests.lessons.support import claims_of


def error_of(simulation) -> float:
    errors = (simulation.v - simulation.truth().v)[~simulation.world.terminal]
    return float(np.sqrt(np.mean(errors**2)))


def updates_in(steps) -> int:
    return sum(len(step.updates) for step in steps)


@claims_of("dynamic-programming", 1)
def _(s):
    world, exact = s.left.world, s.left.truth().values
    outcomes = [world.outcomes("r0c0", action)[0] for action in world.actions("r0c0")]
    ahead = [exact[outcome.next_state] for outcome in outcomes]
    s.says("at {} a step", outcomes[0].reward)
    s.says("Each is {} plus", exact["r0c0"] - np.mean(ahead))
    s.claims("two moves stay put", [o.next_state for o in outcomes].count("r0c0") == 2)
    s.says(
        "reach {}, which makes {}", exact["r0c1"], exact["r0c0"], given=ahead[1] == approx(ahead[2])
    )


@claims_of("dynamic-programming", 2)
def _(s):
    s.says("start from {}", s.left.settings.init)
    assert s.question().update.new == -1 + (-1.25 - 1.25) / 4


@claims_of("dynamic-programming", 3)
def _(s):
    s.says("After {} sweeps", s.left.episodes)
    s.says("reached {}, on its way to {}", s.left.v[0], s.left.truth().v[0])
    changes = [list(s.left.trace(episodes=1))[-1].backup.largest_change for _ in range(50)]
    s.claims("changes less than the last", all(np.diff(changes) < 0))
    s.claims("falls to nothing", s.left.run(400).rmse[-1] < 1e-3)


@claims_of("dynamic-programming", 4)
def _(s):
    s.says("{} sweeps have", s.left.episodes, given=s.last.backup.improved_policy is None)
    s.episodes()
    chosen, best = s.left.tables.greedy, solve("grid").best
    s.claims("already optimal", s.last.backup.improved_policy and not (chosen & ~best).any())
    s.episodes(10)
    s.says("start to {}", s.left.values["r0c0"])


@claims_of("dynamic-programming", 5)
def _(s):
    while s.left.values["r3c0"] != -15:
        s.episodes()
    s.says("after {} sweeps", s.left.episodes)
    s.says("optimal value, {}", solve("windy").start_value)


@claims_of("dynamic-programming", 6)
def _(s):
    (update,) = s.space().updates
    s.claims("one sample", [term.kind for term in update.terms] == ["reward", "V"])
    s.claims("part of the way", 0 < (update.new - update.old) / (update.target - update.old) < 1)


@claims_of("bootstrapping", 1)
def _(s):
    s.says("After {} steps", s.left.t)
    s.claims("learned nothing", not s.left.v.any())
    s.episodes()
    s.claims("come at once", len(s.last.updates) == updates_in(s.history()) > 1)


@claims_of("bootstrapping", 2)
def _(s):
    v = s.left.values
    s.says("V(1) = {}, V(2) = {} and V(3) = {}", v["1"], v["2"], v["3"])
    step = s.space()
    s.says("γ V(2) = {}", step.updates[0].target, given=step.reward == 0)
    s.says("TD error of {}", step.td_error)


@claims_of("bootstrapping", 3)
def _(s):
    s.says("α = {}", s.last.updates[0].alpha)
    s.says("is now {}", s.left.values["3"])
    assert s.question().update.new == 10 + 0.5 * (0.9 * 10 - 10)


@claims_of("bootstrapping", 4)
def _(s):
    s.says("V(1) = {}", s.left.values["1"])
    s.says("true value, {}", s.left.truth().values["2"], given=s.replayed().values["2"] == 9)
    s.says("error and is {}", s.left.values["2"], given=s.left.steps == 2)
    s.episodes(50)
    s.says("settle at {}, {} and {}", *(s.left.values[state] for state in "321"))


@claims_of("bootstrapping", 5)
def _(s):
    walks = [[step.state for step in s.history(learner)] for learner in (0, 1)]
    s.says("same {} steps", len(walks[0]), given=walks[0] == walks[1])
    s.says("made {} updates", updates_in(s.history()))
    s.claims("has made none", updates_in(s.history(1)) == 0)


@claims_of("step-sizes", 1)
def _(s):
    rolls = [step.reward for step in s.history()]
    s.says("true value is {}", s.left.truth().v[0])
    s.says("were {}, {}, {} and {}", *rolls)
    s.says("their mean, {}", np.mean(rolls), given=s.left.v[0] == approx(np.mean(rolls)))


@claims_of("step-sizes", 2)
def _(s):
    weighted = sum(step.reward / 2**age for age, step in enumerate(reversed(s.history()), 1))
    s.says("α = {} the latest", s.last.updates[0].alpha, given=s.left.v[0] == weighted)
    question = s.question()
    assert question.update.new == (weighted + question.step.reward) / 2


def later_estimates(simulation):
    return np.array([step.updates[0].new for step in simulation.trace(steps=500)])


@claims_of("step-sizes", 3)
def _(s):
    s.says("same {} rolls", s.right.steps, given=s.last.reward == s.last_right.reward)
    s.says("stirs from {}", 3.5, given=abs(later_estimates(s.left) - 3.5).max() < 0.1)
    s.says("α = {} it will jitter", s.last_right.updates[0].alpha)
    # A moving average has the variance σ² α / (2 − α).
    assert later_estimates(s.right).std() == approx(math.sqrt(35 / 12 * 0.1 / 1.9), rel=0.3)


@claims_of("step-sizes", 4)
def _(s):
    alphas = np.array([step.updates[0].alpha for step in s.history(1)])
    s.says("only {}", alphas.sum(), given=alphas.sum() == approx(1 / (math.e - 1)))
    s.says("After {} rolls", s.right.steps)
    s.says("frozen at {}", s.right.v[0], given=np.ptp(later_estimates(s.right.copy())) == 0)
    s.says("initial {} still has {}%", s.right.settings.init, round(100 * np.prod(1 - alphas)))


@claims_of("step-sizes", 5)
def _(s):
    s.says("After {} rolls", s.right.steps)
    s.says("is still {}", s.last_right.updates[0].alpha)
    s.claims("still noisy", later_estimates(s.right).std() > 10 * later_estimates(s.left).std())
    rates = ("1/n", "0.1", "exp(-n)", "1/log(n)")
    met = [all(Simulation("chain", alpha=rate).settings.alpha.robbins_monro) for rate in rates]
    s.claims("only 1/n meets both", met == [True, False, False, False])


@claims_of("td-prediction", 1)
def _(s):
    world, exact = s.left.world, s.left.truth().values
    rewards = world.outcomes("E", "right")[0].reward, world.outcomes("A", "left")[0].reward
    s.says("pays {} and all else pays {}", *rewards, given=s.left.state == "C")
    s.says("{} at A up to {} at E", exact["A"], exact["E"])
    s.says("starts at {}", s.left.values["A"])


@claims_of("td-prediction", 2)
def _(s):
    *quiet, _ = s.history()
    s.says("took {} steps", s.left.steps)
    s.says("changed, to {}", s.left.values["E"], given=all(x.td_error == 0 for x in quiet))
    s.says("target was {} + {}", *(term.value for term in quiet[0].updates[0].terms))


@claims_of("td-prediction", 3)
def _(s):
    v, question = s.left.values, s.question()
    s.says("After {} episodes", s.left.episodes)
    s.claims("move inward", v["B"] < 0.5 < v["D"])
    here, there = v[question.step.state], v[question.step.next_state]
    assert question.update.new == approx(here + 0.1 * (there - here))


@claims_of("td-prediction", 4)
def _(s):
    s.says("After {} episodes", s.left.episodes)
    s.says("from {} to {}", error_of(s.replayed()), error_of(s.left))
    s.episodes(300)
    s.claims("keep moving", np.ptp([s.left.values["C"] for _ in s.left.trace(episodes=50)]) > 0.05)


@claims_of("td-prediction", 5)
def _(s):
    visited = {step.state for step in s.history(1)}
    s.claims("raised every state", all(s.right.values[state] > 0.5 for state in visited))
    s.says("B, whose {}", s.replayed(1).values["B"], given="B" in visited)
    s.claims("too high", s.left.truth().values["B"] < 0.5)


@claims_of("td-prediction", 6)
def _(s):
    s.says("After {} episodes", s.left.episodes)
    s.says("is {} and Monte Carlo's is {}", error_of(s.left), error_of(s.right))
    lines = s.figure(40)[0].lines
    td, mc = ([line for line in lines if line.label.startswith(name)] for name in ("TD", "MC"))
    s.claims("TD wins on this walk", max(x.y[-1] for x in td) < min(x.y[-1] for x in mc))
    s.claims("slower but settles lower", td[0].y[10] > td[-1].y[10] and td[0].y[-1] < td[-1].y[-1])


@claims_of("where-td-wins", 1)
def _(s):
    world = s.left.world
    s.says("chance {}", world.start[0])
    s.says("pays {} or {}", *(outcome.reward for outcome in world.outcomes("3", "go")))
    s.says("worth {}", 0.5, given=s.left.truth().v[:3] == approx([0.5] * 3))


@claims_of("where-td-wins", 2)
def _(s):
    s.says("{} episodes have", s.left.episodes, given="2" not in {x.state for x in s.history()})
    s.claims("starts in state 2", s.left.state == "2")
    assert s.question().update.new == approx(sum(step.reward for step in s.history()) / 20)


@claims_of("where-td-wins", 3)
def _(s):
    *tosses, own = [step.reward for step in s.history() if step.state == "3"]
    s.says("V(2) = {}", s.left.values["2"], given=s.left.values["2"] == approx(np.mean(tosses)))
    s.says("of {} coin tosses", len(tosses))
    s.says("its V(2) is {}", s.right.values["2"], given=s.right.values["2"] == own)


@claims_of("where-td-wins", 4)
def _(s):
    s.says("After {} episodes", s.left.episodes)
    s.says("just {} rewards", s.right.tables.visits[1])
    td, mc = s.figure(150)[0].lines
    s.claims("TD's error is the lower (left panel)", td.y[-1] < mc.y[-1])


@claims_of("where-td-loses", 1)
def _(s):
    s.says("always pays {}", *(outcome.reward for outcome in s.left.world.outcomes("3", "go")))
    s.claims("start in state 2", s.history()[0].state == "2")
    s.claims("exact at once", s.right.values["2"] == 1)
    s.says("still {} at the time", s.history()[0].bootstrap.value)
    s.says("its V(2) is {}", s.left.values["2"])


@claims_of("where-td-loses", 2)
def _(s):
    targets = [step.updates[0].target for step in s.history() if step.state == "2"]
    s.says("early {} stays", targets[0])
    s.says("after {} visits V(2) is only {}", len(targets), s.left.values["2"])
    td, mc = s.figure(150)[1].lines
    s.claims("right panel", td.y[-1] > mc.y[-1])


@claims_of("where-td-loses", 3)
def _(s):
    s.says("reward is {}", s.last.reward)
    s.says("α = {}", s.last.updates[0].alpha)
    s.claims("exact in every state", error_of(s.right) == 0)
    s.claims("the last alone", s.left.v.tolist() == [0, 0, 0, 0, 0, 1, 0])
    while error_of(s.left):
        s.episodes()
    s.says("needs {} episodes", s.left.episodes)


@claims_of("where-td-loses", 4)
def _(s):
    update = s.question().update
    s.says("α = {}", update.alpha)
    s.claims("third episode", s.last.episode == 3)
    s.claims("leave state 5", update.state == "5")
    assert update.new == approx(3 * 0.1**2 - 2 * 0.1**3)


@claims_of("where-td-loses", 5)
def _(s):
    s.says("true value is {}", s.left.truth().v[0])
    s.says("are {}, {} and {}", *s.left.v[3:6], given=not s.left.v[:3].any())
    monte_carlo = Simulation(s.left.world, algo="mc")
    monte_carlo.run(3)
    s.says("has {} everywhere", monte_carlo.v[0], given=np.ptp(monte_carlo.v[:6]) == 0)
