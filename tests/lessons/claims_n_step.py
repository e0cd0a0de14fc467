"""What the lessons on n-step and off-policy returns say."""

import numpy as np
from pytest import approx

from tdsim import Simulation, solve
from tests.lessons.support import claims_of, error_of


@claims_of("n-step", 1)
def _(s):
    s.says("n = {}", s.left.settings.n)
    s.claims("nothing has changed", s.left.steps == 2 and not s.left.v.any())
    (update,) = s.space().updates
    s.says("waits for {} rewards", sum(term.kind == "reward" for term in update.terms))
    s.says("start is updated from {} steps", update.horizon, given=update.state == "r0c0")
    s.asks(update.target + update.terms[-1].weight * -10, -2.71 - 9, -13, update.target)


@claims_of("n-step", 2)
def _(s):
    question = s.question()
    s.says("one {}-step", s.left.settings.n)
    ahead = s.left.values[question.step.next_state]
    assert question.update.target == approx(-1 - 0.9 - 0.81 + 0.729 * ahead)


@claims_of("n-step", 3)
def _(s):
    updates = s.last.updates
    s.says("leaves {} updates", len(updates))
    s.claims("oldest first", [update.time for update in updates] == [3, 4, 5])
    s.claims("nothing to bootstrap", [u.target for u in updates] == approx([-2.71, -1.9, -1]))
    longer = s.variant(n=4, actions="right,left,right,left,right,right,right,down,down,down")
    made = [len(step.updates) for step in longer.trace(episodes=1)]
    s.asks(sum(made), 7, given=made == [0] * 3 + [1] * 6 + [4])


@claims_of("n-step", 4)
def _(s):
    s.says("same {} steps", s.left.steps, given=s.right.steps == s.left.steps)
    s.claims("just the last action", (s.left.q > 0).sum() == 1)
    s.says("{}-step Sarsa", s.right.settings.n)
    s.says("the last {},", (s.right.q > 0).sum())


@claims_of("n-step", 5)
def _(s):
    s.says("After {} episodes", s.left.episodes)
    s.says("n = {} has an error of {}", s.left.settings.n, error_of(s.left))

    def best_error(n, alphas):
        def error(alpha, seed):
            simulation = Simulation(s.left.world, n=n, alpha=alpha, seed=seed, compiled=False)
            return simulation.run(10).rmse.mean()

        return min(np.mean([error(alpha, seed) for seed in range(8)]) for alpha in alphas)

    extremes = best_error(1, (0.8, 0.9)), best_error(64, (0.05, 0.1))
    s.claims("beats both extremes", best_error(4, (0.4,)) < min(extremes))


@claims_of("error-reduction", 1)
def _(s):
    found, _ = s.returns()
    s.says("here is {}, and the worst is wrong by {}", found.current, found.worst_error_now)
    s.says("γ = {}", s.left.settings.gamma)
    s.says("at most {}", found.bound, given=found.bound == approx(0.9 * found.worst_error_now))
    s.says("worst case is {}", found.worst_error_after)
    s.shows("0.93", "0.84", "0.75")


@claims_of("error-reduction", 2)
def _(s):
    found, _ = s.returns()
    s.says("n = {} the same estimates are discounted {} times", found.n, found.n)
    s.says("falls to {}", 0.9**4 * found.worst_error_now)
    s.says("it is {}", found.worst_error_after)
    s.shows("0.61", "0.34")
    s.asks(0.5**3 * 8, 0.5 * 8, 0.5**2 * 8)


@claims_of("error-reduction", 3)
def _(s):
    update = s.last.updates[0]
    s.claims("were exact", error_of(s.replayed()) < 1e-9 and update.state == "C")
    s.says("V(C) was {}. This one return was {}", update.old, update.target)
    s.says("worse: {}", s.left.values["C"])
    s.asks("The worst error of the mean target is within the bound")


@claims_of("error-reduction", 4)
def _(s):
    s.claims("no ending", not s.left.world.terminal.any())
    lines = [panel.lines for panel in s.figure()]
    s.claims("stays under its bound", all((error.y <= bound.y).all() for bound, error in lines))


@claims_of("importance-sampling", 1)
def _(s):
    s.claims("half the time", s.last.b == 0.5)
    s.says("chance {}", s.last.pi)
    s.says("{} for this step right", s.last.updates[0].rho, given=s.last.action == "right")
    s.says("left gets {}", s.space().updates[0].rho, given=s.last.action == "left")
    ratios = [step.rho for step in s.history()]
    s.asks(np.mean(ratios), np.dot([0.8, 0.2], ratios))


@claims_of("importance-sampling", 2)
def _(s):
    s.says("same {} random walks", s.left.episodes, given=s.left.steps == s.right.steps)
    s.says("V(C) is {}", s.left.values["C"])
    s.says("under π, {}", s.left.truth().values["C"])
    s.says("it is {}", s.right.values["C"])
    s.claims("the values of b", s.right.truth().values["C"] == approx(0.5))


@claims_of("importance-sampling", 3)
def _(s):
    update = s.last.updates[0]
    s.says("n = {}", len(update.ratios))
    s.says("ρ = {} × {} × {}", *(ratio.rho for ratio in update.ratios))
    assert update.new == approx(0.7 + 0.5 * 1.6 * 0.4 * 0.4 * (0.2 - 0.7))


@claims_of("importance-sampling", 4)
def _(s):
    update = s.last.updates[0]
    s.says("n = {}", len(update.ratios))
    s.says("makes ρ = {}", next(step for step in s.history() if step.updates).updates[0].rho)
    s.says("the {} in {} with", 1, 1 / np.prod([ratio.b for ratio in update.ratios]))
    s.says("gets ρ = {}", update.rho)
    s.says(f"V({update.state}) leaps to {{}}", update.new)
    s.says("above {}", s.left.world.table.reward.max())
    s.asks(update.ratios[0].rho ** 6, 2 * 6, 2**5)


@claims_of("importance-sampling", 5)
def _(s):
    found, by_name = s.returns()
    plain, ordinary = by_name["uncorrected"], by_name["ordinary"]
    s.says("the {}-step targets for V(C)", found.n, given=found.state == "C")
    s.says("mean is {}", plain.mean, given=plain.mean == approx(found.current))
    s.says("π's {}", found.truth)
    s.says("lifts it to {}", ordinary.mean)
    s.says("from {} to {}", plain.variance, ordinary.variance)
    s.shows("0.752", "0.0625", "0.46")


@claims_of("importance-sampling", 6)
def _(s):
    update = s.last.updates[0]
    s.claims("one step later", [ratio.time for ratio in update.ratios] == [1, 2])
    s.claims("left does not count", update.action == "left")
    s.says("ρ = {} × {} = {}", *(ratio.rho for ratio in update.ratios), update.rho)


@claims_of("control-variates", 1)
def _(s):
    s.says("the target {}", s.last.updates[0].target)
    s.says("down to {}", s.left.values["C"], given=s.left.truth().values["C"] == 1)
    s.claims("(1 − ρ) V(C)", s.last_right.updates[0].target == 1)
    s.says("leaves it at {}", s.right.values["C"])
    s.says("ratio of {} made", s.last.rho)
    s.shows("ρ 0")
    s.asks(2 * 0.6 - 0.5, 2 * 0.6, 2 * 0.6 + 0.5)


@claims_of("control-variates", 2)
def _(s):
    update = s.last.updates[0]
    later = 1.6 * (0 + 0.6) + (1 - 1.6) * 0.4
    s.claims("1 − ρ", update.target == approx(0.4 * (0 + later) + (1 - 0.4) * 0.6))
    s.claims("negative when ρ is above 1", any(term.weight < 0 for term in update.terms))


@claims_of("control-variates", 3)
def _(s):
    _, by_name = s.returns()
    without, calmed = by_name["per-decision"], by_name["control variate"]
    s.says(
        "averages {}, so the added term averages {}", (0.4 + 1.6) / 2, calmed.mean - without.mean
    )
    s.says("the mean {}", calmed.mean)
    s.says("is {} for per-decision, and only {}", without.variance, calmed.variance)


@claims_of("control-variates", 4)
def _(s):
    _, by_name = s.returns()
    without, harmed = by_name["per-decision"], by_name["control variate"]
    s.claims("means still agree", without.mean == approx(harmed.mean))
    s.says("from {} to {}", without.variance, harmed.variance)
    s.shows("12.9")
    s.asks("Raise its variance, but not change its mean")


@claims_of("control-variates", 5)
def _(s):
    s.says("n = {}", s.right.settings.n)
    s.claims("targets below differ", s.last.updates[0].target != s.last_right.updates[0].target)
    s.says("after {} episodes", s.left.episodes, given=s.left.v == approx(s.right.v))
    s.episodes(20)
    s.claims("stay so", s.left.v == approx(s.right.v))


@claims_of("control-variates", 6)
def _(s):
    later = 0 + 1.6 * (1 - 1) + (0.2 * 0.6 + 0.8 * 1)
    target = 0 + 1.6 * (later - 0.6) + (0.2 * 0.4 + 0.8 * 0.6)
    s.claims("only the surprise", s.last.updates[0].target == approx(target))
    s.claims("for a true Q and for a poor one", len(s.figure()) == 2)


@claims_of("tree-backup", 1)
def _(s):
    update = s.last.updates[0]
    (leaf,) = [term for term in update.terms if term.state == "D" and term.kind == "leaf"]
    s.says("weight of {}. The other {}", leaf.weight, update.terms[-1].weight)
    assert update.target == approx(0.25 * 0.4 + 0.75 * (0.25 * 0.6 + 0.75 * 1))
    s.asks(update.terms[-1].weight * leaf.weight, 0.25, 0.75 * 0.25 / 0.5)


@claims_of("tree-backup", 2)
def _(s):
    question = s.question()
    update = s.last.updates[0]
    s.claims("was left", s.last.action == "left")
    (leaf,) = [term for term in update.terms if term.state == "D" and term.kind == "leaf"]
    s.says("So {} of the weight", leaf.weight)
    s.says("only {} goes", update.terms[-1].weight)
    s.claims("needs no b", question.update.rho == 1)
    assert update.target == approx(0.75 * 0.8 + 0.25 * (0.25 * 0.2 + 0.75 * 0.6))


@claims_of("tree-backup", 3)
def _(s):
    update = s.last.updates[0]
    s.says("n = {}", s.left.settings.n)
    s.says("has weight {}", sum(term.weight for term in update.terms if term.time > 1))
    s.says("ratio of {}", s.history()[1].rho)
    s.says("best value, {}", update.target, given=update.target == s.left.values["D"])


@claims_of("tree-backup", 4)
def _(s):
    one_step = s.replayed()
    one_step.change(n=1)
    one_step.run(s.right.episodes)
    s.claims("n = 1, tree backup is Q-learning", np.allclose(one_step.q, s.right.q, equal_nan=True))
    s.says("n = {} it also", s.left.settings.n)
    s.says("same {} random", s.left.episodes, given=s.left.steps == s.right.steps)
    s.says("reached {} against {}", s.left.v[0], s.right.v[0], given=s.left.v[0] < s.right.v[0])
    s.says("truth is {}", solve("grid").start_value)
    pair = [
        s.variant(algo=algo, n=1, target="eps:0.1") for algo in ("tree-backup", "expected-sarsa")
    ]
    for each in pair:
        each.run(2)
    s.asks("Expected Sarsa", given=np.allclose(pair[0].q, pair[1].q, equal_nan=True))


@claims_of("tree-backup", 5)
def _(s):
    _, by_name = s.returns()
    tree, ordinary = by_name["tree backup"], by_name["ordinary"]
    weights = [t.weight for x in s.replayed().trace(steps=200) for u in x.updates for t in u.terms]
    s.says("above {}", max(weights))
    s.says("is {}, against {}", tree.variance, ordinary.variance)
    s.says("larger: {} against {}", tree.bias, ordinary.bias, given=tree.bias < ordinary.bias < 0)


@claims_of("tree-backup", 6)
def _(s):
    def learned(**settings):
        simulation = s.replayed()
        simulation.change(**settings)
        simulation.run(10)
        return np.nan_to_num(simulation.q)

    calmed = learned(algo="sarsa", correction="control-variate")
    s.claims("σ = 0 is tree backup", learned(sigma=0) == approx(learned(algo="tree-backup")))
    s.claims("σ = 1 samples", learned(sigma=1) == approx(calmed))
    s.says("Here σ = {}", s.left.settings.sigma)
    s.claims("half way", s.last.updates[0].terms[-1].weight == (0.75 + 1.5) / 2)
