"""What the lesson on batch updating says."""

from tdsim import Simulation, solve
from tests.given.support import PREDICTOR
from tests.lessons.support import claims_of


@claims_of("batch", 1)
def _(s):
    rewards = [step.reward for step in s.replayed().trace() if step.state == "B" and not step.batch]
    s.says("These {} episodes", len(s.replayed().run()))
    s.says("a reward of {} in {} of them", max(rewards), sum(rewards))
    s.says("followed it paid {}", s.replayed().episode().reward)
    s.shows("A, 0, B, 0", "8  B, 0")
    s.asks(sum(rewards) / len(rewards), sum(rewards[1:]) / len(rewards[1:]))


@claims_of("batch", 2)
def _(s):
    s.says("V(A) is {}", s.left.values["A"], given=s.left.finished)
    s.shows("converged")


@claims_of("batch", 3)
def _(s):
    s.claims("the first pass", (s.last.episode, s.last.batch.number) == (8, 1))
    s.shows("updated  V(B) 0.75", "falls from 0.8571 to 0.75")
    s.says("V(B) down to {}", s.left.values["B"], given=s.left.values["A"] > 0.8)
    s.space()
    s.says("takes V(A) to {}", s.left.values["A"])
    s.claims("The third changes nothing", s.space().batch.largest_change == 0)


@claims_of("batch", 4)
def _(s):
    exact = solve(experience=PREDICTOR).values["A"]
    s.says("exact V(A) is {}", exact, given=s.left.values["A"] == exact)
    answers = [Simulation(experience=PREDICTOR + "A, 1", algo=a, batch=True) for a in ("td", "mc")]
    for each in answers:
        each.run()
    s.asks(*(each.values["A"] for each in answers))


@claims_of("batch", 5)
def _(s):
    same = s.replayed(0).run(20).length.tolist() == s.replayed(1).run(20).length.tolist()
    s.says("the same {} episodes", s.right.episodes, given=same)
    td, mc = s.figure(20)[0].lines
    s.claims("TD is the nearer", td.at(20) < mc.at(20))
