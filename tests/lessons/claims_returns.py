"""What the lessons on Monte Carlo and on traces say."""

import numpy as np
from pytest import approx

from tdsim import solve
from tests.lessons.support import claims_of, error_of


@claims_of("monte-carlo", 1)
def _(s):
    hit, stick = s.history()
    s.claims("16 against an ace, hit", (hit.state, hit.action) == ("hard16vA", "hit"))
    s.claims("to 21, stuck", (stick.state, stick.action) == ("hard21vA", "stick"))
    s.says("won {}", stick.reward)
    s.says("now worth {}", s.left.values[hit.state], given=s.left.values[stick.state] == 1)


@claims_of("monte-carlo", 2)
def _(s):
    hand = s.left.world.state_index("hard20v10")
    s.says("In {} hands", s.left.episodes)
    s.says("hard {} against a ten {} times", 20, s.left.tables.visits[hand])
    s.says("is {}, and the truth is {}", s.left.v[hand], s.left.truth().v[hand])
    s.asks(np.mean([1, -1, 1, 1, -1]), 0.5 - 1.5 / 4, (0.5 - 1) / 2)


@claims_of("monte-carlo", 3)
def _(s):
    left = [s.left.steps - step.t for step in s.history() if step.state == "r0c0"]
    s.says("twice, {} and {} steps", *left)
    s.says("first return, {}", s.left.values["r0c0"])
    s.says("their mean, {}", s.right.values["r0c0"])
    s.asks(-np.mean([9, 4, 2]), -9, -2)


@claims_of("monte-carlo", 4)
def _(s):
    right = (s.left.tables.greedy == solve("blackjack").best).all(axis=1)[:200]
    s.says("After {} hands, {} of these {}", s.left.episodes, right.sum(), len(right))
    exact, tries = solve("blackjack").q, s.left.tables.visits
    wrong = np.flatnonzero(~right)
    excused = (tries[wrong] < np.median(tries[:200])) | (np.ptp(exact[wrong], axis=1) < 0.1)
    s.claims("rare hands or close calls", excused.all())
    s.asks("It may never try that action there again")


@claims_of("monte-carlo", 5)
def _(s):
    update = s.last_right.updates[s.view.update]
    s.says("chance {}", s.last.pi)
    s.says(
        "so ρ = {}", update.rho, given=update.state == s.last.updates[s.view.update].state == "D"
    )
    s.says("ρG = {}", s.right.values["D"])
    s.says("and is {}", s.left.values["D"])
    s.asks(np.average([1, 0], weights=[3, 1]), 3 / 2, 1 / 2)


@claims_of("monte-carlo", 6)
def _(s):
    weighted, ordinary = (each.history().values for each in s.session.timelines)
    s.says("same {} walks", s.left.episodes, given=s.left.steps == s.right.steps)
    s.says("even above {}", 1, given=ordinary.max() > 1)
    s.claims("among the returns", 0 <= weighted.min() <= weighted.max() <= 1)
    s.says("It is {}, and the truth is {}", s.left.values["C"], s.left.truth().values["C"])


@claims_of("traces", 1)
def _(s):
    update = s.last.updates[0]
    _, weights, returns = zip(*update.returns, strict=True)
    s.says("λ = {}", s.left.settings.lam, given=weights == (0.5, 0.25, 0.25))
    s.says("returns {}, {} and {} make {}", *returns, update.target, given=update.state == "C")
    longer = s.variant(actions="left,right,right,right,right", lam=0.8)
    *_, last = longer.trace(episodes=1)
    s.asks(last.updates[0].returns[2].weight, 0.8**2, 0.2 * 0.8**3)


@claims_of("traces", 2)
def _(s):
    def learned(**settings):
        simulation = s.variant(**{"actions": "left," * 9 + "left", "lam": None} | settings)
        simulation.run(1)
        return simulation.v

    s.claims("λ = 0 is TD(0)", learned(lam=0) == approx(learned(algo="td")))
    s.claims("λ = 1 is Monte Carlo", learned(lam=1) == approx(learned(algo="mc")))
    s.says("same {} episodes", s.left.episodes, given=s.left.steps == s.right.steps)
    s.says("λ = {} has an error of {}", s.left.settings.lam, error_of(s.left))
    s.says("and λ = {} has {}", s.right.settings.lam, error_of(s.right))
    best = [np.nanmin(line.y) for line in s.figure(4)[0].lines]
    s.claims("in between does best", min(best) < min(best[0], best[-1]))


@claims_of("traces", 3)
def _(s):
    traces = {update.state: update.trace for update in s.last.updates}
    s.says("TD error, {}", s.last.td_error)
    s.says("E, D and C in the shares {}, {} and {}", *(traces[state] for state in "EDC"))
    *_, last = s.variant(actions="right,left,right").trace(steps=3)
    s.asks(*(update.trace for update in last.updates if update.state == "C"), 1, 1.5, 2)


@claims_of("traces", 4)
def _(s):
    values = (s.left.values[state] for state in "CDE")
    s.says("same values: {}, {} and {}", *values, given=s.left.v == approx(s.right.v))
    views = [
        s.variant(algo=algo, alpha=0.01, actions=None) for algo in ("lambda-return", "td-lambda")
    ]
    for each in views:
        each.run(5)
    s.claims("close, if α is small", 0 < abs(views[0].v - views[1].v).max() < 0.001)


@claims_of("traces", 5)
def _(s):
    visits = [step for step in s.history() if step.state == "D"]
    (trace,) = [update.trace for update in visits[-1].updates if update.state == "D"]
    s.says("three times, so its trace piled up to {}", trace, given=len(visits) == 3)
    s.says("overshoots to {}", s.left.values["D"])
    s.says("above {}", s.left.world.table.reward.max())
    s.says("and has {}", s.right.values["D"])
    s.asks((1 - 0.5) * 0.8 + 1, 0.8 + 1, 1)


@claims_of("traces", 6)
def _(s):
    s.says("same {} steps", s.left.steps, given=s.right.steps == s.left.steps)
    s.claims("just the last action", (s.left.q > 0).sum() == 1)
    raised = np.sort(s.right.q[s.right.q > 0])
    s.says("all {}, each by γλ = {}", len(raised), *set((raised[:-1] / raised[1:]).round(9)))
    shorter = s.variant(algo="sarsa-lambda", **{"lambda": 0.5})
    shorter.run(1)
    s.asks(np.sort(shorter.q[shorter.q > 0])[-2], 0.5 * 0.5, 0.5 * 0.9)
