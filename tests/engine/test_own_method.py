"""A method that is defined outside the package gets everything that a built-in one has."""

import pytest
from pytest import approx

import tdsim
from tdtui.cli import run_command
from tdtui.simulator.session import Session
from tests.history.support import canvas_of, finish, start, state_bytes

pytestmark = pytest.mark.filterwarnings("error")  # it must compile


@pytest.fixture(autouse=True)
def differential_q(own_methods):
    class DifferentialQ(tdsim.Method):
        """Q-learning for the average reward, with a bonus for actions that have been rare."""

        name, title = "differential-q", "Differential Q-learning"
        uses = (tdsim.Setting.number("beta", 0.1, 0, 1, "Step size of the average reward."),)
        learns_greedy = True

        beta: float
        average: float = 0.0
        tries: tdsim.PerEntry

        def learn(self, agent, experience):
            S, A, R, S_next = agent.transition()
            self.tries[agent.table.entry(S, A)] += 1
            G = R - self.average + 1 / self.tries[agent.table.entry(S, A)]
            if not agent.terminated:
                G += agent.gamma * agent.max_Q(S_next)
            self.average += self.beta * (G - agent.Q(S, A))
            agent.update_Q(S, A, G)

        @classmethod
        def explain(cls, settings):
            return tdsim.Explanation("R − r + 1/N + γ max Q(S′,·)")

    return DifferentialQ


def simulation(**settings):
    return tdsim.Simulation("cliff", algo="differential-q", **settings)


def test_its_updates_are_those_of_its_equation_and_come_with_their_terms():
    learner, q, tries, average = simulation(beta=0.2), {}, {}, 0.0
    for step in learner.trace(steps=200):
        pair = step.state, step.action
        tries[pair] = tries.get(pair, 0) + 1
        best = max(q.get((step.next_state, a), 0) for a in ("up", "right", "down", "left"))
        error = (
            step.reward - average + 1 / tries[pair] + best * (not step.terminated) - q.get(pair, 0)
        )
        q[pair], average = q.get(pair, 0) + 0.5 * error, average + 0.2 * error
        (update,) = step.updates
        assert (update.new, step.td_error) == approx((q[pair], error))
        assert sum(term.amount for term in update.terms) == approx(update.target)
    assert [term.kind for term in update.terms] == ["reward", "constant", "constant", "max Q"]


def test_it_compiles_copies_and_starts_each_run_of_an_experiment_afresh():
    slow, fast = simulation(compiled=False), simulation(compiled=True)
    slow.run(steps=700)
    fast.run(steps=300)
    twin = fast.copy()
    twin.run(steps=400)
    assert state_bytes(twin) == state_bytes(slow) != state_bytes(fast)
    lengths = []
    for index in range(3):
        run = simulation(max_steps=200)
        run._run.agent.dice.seed(0, index)
        lengths.append(run.run(episodes=3).reward)
    curves = tdsim.experiment(
        "cliff", algo="differential-q", max_steps=200, episodes=3, runs=3, compiled=True
    )
    assert curves.reward == approx(sum(lengths) / 3)


def test_it_rewinds_and_is_saved():
    session, straight = start("cliff", algo="differential-q"), simulation()
    finish(session.step(2000))
    session = Session.from_bytes(session.to_bytes(), "run")
    finish(session.go_to(step=700))
    straight.run(steps=700)
    assert state_bytes(session.timelines[0].simulation) == state_bytes(straight)


def test_its_memory_outlasts_a_change_of_settings_or_world():
    learner = simulation()
    learner.run(steps=100)
    before = learner._runner.capture()
    learner.change(beta=0.5)
    learner.change(
        tdsim.world_from_map("#" + "." * 11 + "\n" + ("." * 12 + "\n") * 2 + "S" + "C" * 10 + "G")
    )
    after = learner._runner.capture()
    assert after["average"] == before["average"] != 0
    assert after["tries"].tolist() == before["tries"][4:].tolist()  # r0c0 has become a wall
    learner.change(algo="sarsa")
    assert learner.q[:-1].tolist() == before["values"][1:-1].tolist()


def test_the_panes_and_the_trace_show_it(capsys):
    session = start("cliff", algo="differential-q")
    finish(session.step(30))
    text = canvas_of(session).text
    assert "Differential Q-learning" in text and "R − r + 1/N + γ max Q(S′,·)" in text
    assert run_command(["trace", "cliff", "--algo", "differential-q", "--steps", "1"]) == 0
    assert "Q(r3c0" in capsys.readouterr().out


def test_memory_that_could_not_be_rewound_is_refused():
    with pytest.raises(TypeError, match="must be a bool, an int, a float or a PerEntry"):

        class Listing(tdsim.Method):
            seen: list

    class Forgetful(tdsim.Method):
        name, total = "forgetful", 0.0

        def learn(self, agent, experience):
            self.total += 1

    with pytest.raises(AttributeError, match="Declare total"):
        tdsim.Simulation("cliff", algo="forgetful").step()
    with pytest.raises(TypeError, match="built-in"):

        class Impostor(tdsim.Method):
            name = "sarsa"
