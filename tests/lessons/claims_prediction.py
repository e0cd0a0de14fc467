"""What the lessons on prediction say."""

import math

import numpy as np
from pytest import approx

from tdsim import Simulation
from tests.lessons.support import claims_of, error_of


def updates_in(steps) -> int:
    return sum(len(step.updates) for step in steps)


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
    s.asks(s.left.truth().values["3"], 0.9**3 * 10, 9, 10)


@claims_of("bootstrapping", 3)
def _(s):
    s.says("α = {}", s.last.updates[0].alpha)
    s.says("is now {}", s.left.values["3"])
    assert s.question().update.new == 10 + 0.5 * (0.9 * 10 - 10)
    s.shows("504.5")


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
    s.asks("Only dynamic programming")


@claims_of("step-sizes", 1)
def _(s):
    rolls = [step.reward for step in s.history()]
    s.says("true value is {}", s.left.truth().v[0])
    s.says("were {}, {}, {} and {}", *rolls)
    s.says("their mean, {}", np.mean(rolls), given=s.left.v[0] == approx(np.mean(rolls)))
    s.asks(np.mean([*rolls, 6]), 2.75 + 3.25 / 4, (2.75 + 6) / 2)
    s.shows("V(roll) by step", "exact 3.5")


@claims_of("step-sizes", 2)
def _(s):
    weighted = sum(step.reward / 2**age for age, step in enumerate(reversed(s.history()), 1))
    s.says("α = {} the latest", s.last.updates[0].alpha, given=s.left.v[0] == weighted)
    s.says("now give {}", weighted)
    s.asks(1 / 2**4, 1 / 4, 1 / 2**3)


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
    root = Simulation("chain", alpha="1/n^0.5").settings.alpha
    s.asks("Only Σα = ∞", given=tuple(root.robbins_monro) == (True, False))


@claims_of("td-prediction", 1)
def _(s):
    world, exact = s.left.world, s.left.truth().values
    rewards = world.outcomes("E", "right")[0].reward, world.outcomes("A", "left")[0].reward
    s.says("pays {} and all else pays {}", *rewards, given=s.left.state == "C")
    s.says("{} at A up to {} at E", exact["A"], exact["E"])
    s.says("starts at {}", s.left.values["A"])
    leftward = s.variant(actions="left,left,left")
    leftward.run(1)
    s.asks(leftward.values["A"], 0.5, 0)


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
    s.shows("every-visit", "V(B) 0.55")
    visited = {step.state for step in s.history(1)}
    s.claims("raised every state", all(s.right.values[state] > 0.5 for state in visited))
    s.says("B, whose {}", s.replayed(1).values["B"], given="B" in visited)
    s.claims("too high", s.left.truth().values["B"] < 0.5)
    twice = s.variant(algo="mc", visits="every", actions="right,left,right,right,right")
    twice.run(1)
    s.asks(twice.values["D"], 0.55, 0.6)


@claims_of("td-prediction", 6)
def _(s):
    s.says("After {} episodes", s.left.episodes)
    s.says("errors are {} and {}", error_of(s.left), error_of(s.right))
    lines = s.figure(40)[0].lines
    td, mc = ([line for line in lines if line.label.startswith(name)] for name in ("TD", "MC"))
    s.claims("TD wins on this walk", max(x.y[-1] for x in td) < min(x.y[-1] for x in mc))
    s.says("{} for TD, and {} for", s.last.updates[0].alpha, s.last_right.updates[0].alpha)
    s.shows("α 0.05", "α 0.02", "every-visit")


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
    s.asks("Only 0 or 1", given=own in (0, 1))


@claims_of("where-td-wins", 4)
def _(s):
    s.says("After {} episodes", s.left.episodes)
    s.says("just {} rewards", s.right.tables.visits[1])
    td, mc = s.figure(150)[0].lines
    s.claims("TD's error is the lower", td.y[-1] < mc.y[-1])
    s.asks(np.var([0, 1]) / 10, 0.25 / 100, 0.25 / math.sqrt(10))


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
    while s.left.tables.visits[1] < 10:
        s.episodes()
    s.asks(s.left.values["2"], 1)


@claims_of("where-td-loses", 3)
def _(s):
    s.says("reward is {}", s.last.reward)
    s.says("α = {}", s.last.updates[0].alpha)
    s.claims("exact in every state", error_of(s.right) == 0)
    s.claims("the last alone", s.left.v.tolist() == [0, 0, 0, 0, 0, 1, 0])
    while error_of(s.left):
        s.episodes()
    s.says("needs {} episodes", s.left.episodes)
    longer = Simulation("chain", size=20, alpha=1)
    longer.run(5)
    s.asks((longer.v == 1).sum(), 20, 2**4)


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
    s.says("has {} everywhere", s.right.v[0], given=np.ptp(s.right.v[:6]) == 0)
