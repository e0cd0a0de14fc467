"""What the lessons on dynamic programming and on planning with a learned model say."""

import math

import numpy as np
from pytest import approx

from tdsim import solve
from tests.lessons.support import claims_of


@claims_of("dynamic-programming", 1)
def _(s):
    world, exact = s.left.world, s.left.truth().values
    outcomes = [world.outcomes("r0c1", action)[0] for action in world.actions("r0c1")]
    ahead = [exact[outcome.next_state] for outcome in outcomes]
    s.says("at {} a step", outcomes[0].reward)
    s.says("Each is {} plus", exact["r0c1"] - np.mean(ahead))
    s.says("lead to {}, {}, {} and {}, whose mean is {}", *ahead, np.mean(ahead))
    s.asks(s.left.truth().q[world.state_index("r1c1"), 1], exact["r1c2"], exact["r1c1"])


@claims_of("dynamic-programming", 2)
def _(s):
    s.shows("old V₁", "new V₂", "-1.75")
    s.says("start from {}", s.left.settings.init)
    (first,) = {step.updates[0].new for step in s.history()[:-1]}
    s.says("every value {}, and the second begins with {}", first, s.last.updates[0].new)
    s.asks(s.space().updates[0].new, -1 + (-3 - 1.75) / 4, -1, given=s.last.state == "r0c2")


@claims_of("dynamic-programming", 3)
def _(s):
    in_place = s.right.values
    s.says("are all {}", *set(s.left.v[1:-1]))
    s.says("new {} beside it and is {}", in_place["r0c1"], in_place["r0c2"])
    s.says("has reached {}", in_place["r3c2"])
    s.asks(in_place["r0c1"], in_place["r3c2"])  # the world is the same when turned round


@claims_of("dynamic-programming", 4)
def _(s):
    s.claims("the same values", s.left.v == approx(s.right.v, abs=0.1))
    errors = (s.variant(order=order).run(100).rmse for order in ("in-place", "synchronous"))
    sweeps = (1 + np.argmax(error < 0.1) for error in errors)
    s.says("below {} after {} sweeps, against {}", 0.1, *sweeps)


@claims_of("dynamic-programming", 5)
def _(s):
    s.says("After {} sweeps", s.left.episodes, given=s.last.backup.improved_policy is None)
    s.says("is {}, not {}", s.left.values["r0c3"], solve("small-grid", "random").values["r0c3"])
    around = [s.left.values[state] for state in ("r1c0", "r1c1", "r2c0")]
    s.episodes()
    chosen, best = s.left.tables.greedy, solve("small-grid").best
    s.claims("is optimal", s.last.backup.improved_policy and not (chosen & ~best).any())
    s.asks("Up", given=chosen[4, 0] and around == approx([-2.44, -2.88, -2.94], abs=0.0051))


@claims_of("dynamic-programming", 6)
def _(s):
    s.says("After {} sweeps the start is still", s.left.episodes, given=not s.route().moves)
    while s.left.values["r3c0"] != -15:
        s.episodes()
    s.says("after {} it has its optimal value, {}", s.left.episodes, solve("windy").start_value)


@claims_of("dynamic-programming", 7)
def _(s):
    world, values = s.left.world, s.left.values
    (win,) = [o for o in world.outcomes("50", "50") if o.reward]
    s.says("chance {}, until she has {}", win.probability, int(win.next_state))
    s.says("reaching {}. From {} it is {}", 100, 50, values["50"])
    best = solve(world).best[world.state_index("51")]
    stakes = [int(stake) for stake, ties in zip(world.actions("51"), best, strict=False) if ties]
    s.says("at {}, they are {} and {}", 51, *stakes)
    s.asks(values["25"], 0.5**2, 0.4)


@claims_of("dynamic-programming", 8)
def _(s):
    (update,) = s.last.updates
    s.claims("one sample", [term.kind for term in update.terms] == ["reward", "V"])
    s.claims("part of the way", 0 < (update.new - update.old) / (update.target - update.old) < 1)


def cells_with_value(simulation) -> int:
    return int((simulation.v > 0).sum())


@claims_of("planning", 1)
def _(s):
    s.says("took {} steps", s.left.steps, given=s.last.terminated)
    s.claims("just one value", (s.left.q > 0).sum() == 1)


@claims_of("planning", 2)
def _(s):
    real, *replays = s.last.updates
    shown, again, *_ = [update for update in replays if update.new != update.old]
    s.claims("the same walk", s.left.steps == 398)
    s.says("replays {} at random", len(replays))
    s.claims("one cell back", shown is s.last.updates[s.view.update] and shown.state == "r2c8")
    known = (real.new, shown.new) == (0.5, 0.2375)
    s.asks(again.new, shown.new, (shown.new + 0.5) / 2, given=known)


@claims_of("planning", 3)
def _(s):
    s.says("{} steps into the second", s.left.t, given=s.right.t == s.left.t)
    s.says("in {} cell and Dyna-Q in {}", cells_with_value(s.left), cells_with_value(s.right))
    s.asks("Not at all", given=s.left.steps == s.right.steps)
    s.episodes()
    s.says("in {} steps and in {}", s.last.t + 1, s.last_right.t + 1)


@claims_of("planning", 4)
def _(s):
    world, before = s.left.world, s.left.episodes
    s.says("At step {}", world.later.step)
    s.claims(
        "still lead to the old gap", s.left.action_values("r4c8")["up"] == s.left.values["r4c8"] > 0
    )
    s.episodes()
    s.says("goal at step {}", s.left.steps, given=before > 0)


@claims_of("planning", 5)
def _(s):
    gap = s.left.world.state_index("r3c8")
    s.says("At step {}", s.left.world.later.step)
    s.claims("never been there", s.left.tables.visits[gap] == 0)
    s.says("and has been there {} times", s.right.tables.visits[gap])
    before = s.replayed()
    bumps = any((x.state, x.action) == ("r4c8", "up") for x in before.trace(steps=2999))
    s.claims("says that it is a wall", bumps)
    s.claims("old route works", s.path_length() == 16)
    s.asks("One that makes another route better")


@claims_of("planning", 6)
def _(s):
    update, kappa = s.last.updates[s.view.update], s.left.settings.kappa
    (bonus,) = [term.value for term in update.terms if term.kind == "bonus"]
    tried = [x.number for x in s.history() if (x.state, x.action) == (update.state, update.action)]
    s.claims("adds κ√τ", bonus == approx(kappa * math.sqrt(s.left.steps - max(tried, default=0))))
    s.asks(kappa * math.sqrt(2500), kappa * 2500)


@claims_of("planning", 7)
def _(s):
    changes = [update.new - update.old for update in s.last.updates]
    s.claims("would change most", changes == sorted(changes, reverse=True) and changes[-1] > 0)
    s.claims("back from the goal", s.left.v[s.left.v > 0] == approx(0.95 ** np.arange(4)))
    s.asks(0.95 * 0.8 - 0.2, 0.95 * 0.8, 0.8 - 0.2)


@claims_of("planning", 8)
def _(s):
    s.says("replay {} steps", s.left.settings.planning, given=s.right.settings.planning == 5)
    s.says("{} steps into the second", s.left.t, given=s.left.steps == s.right.steps)
    s.says("in {} cells, and prioritised sweeping in {}", *map(cells_with_value, (s.left, s.right)))
