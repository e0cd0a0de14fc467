"""What all the references share: a table, the episode so far, and the comparison."""

import math
from collections import Counter, deque
from dataclasses import dataclass

from tdsim import Step
from tests.engine.mdps import Mdp
from tests.engine.reference.policies import probabilities, rate

Entry = tuple[str, str | None]


@dataclass
class Setup:
    behavior: str
    alpha: str | float
    gamma: float
    target: str | None = None
    n: int = 1
    correction: str = "ordinary"
    sigma: float = 0.5
    lam: float = 0.9
    traces: str = "accumulating"
    visits: str = "first"
    planning: int = 5
    kappa: float = 0.001
    theta: float = 0.0001
    init: float = 0.0
    max_steps: int = 100_000


def agree(what: str, recorded: float, expected: float, scale: float = 1.0) -> None:
    close = math.isclose(recorded, expected, rel_tol=1e-9, abs_tol=1e-10 * max(1.0, scale))
    assert close, f"{what} is {recorded!r} in the record, and should be {expected!r}"


class Learner:
    learns_q = True
    draws_ahead = False  # A′ is drawn before the update
    default_target: str | None = None  # the behaviour

    def __init__(self, mdp: Mdp, setup: Setup) -> None:
        self.mdp, self.setup, self.gamma = mdp, setup, setup.gamma
        self.target = setup.target or self.default_target or setup.behavior
        self.on_policy = self.target == setup.behavior
        entries = mdp.outcomes if self.learns_q else [(s, None) for s in mdp.live_states]
        self.table: dict[Entry, float] = dict.fromkeys(entries, setup.init)
        self.counts: Counter = Counter()
        self.episode = 0
        self.scale = 1.0  # the largest number so far, which bounds the rounding errors
        self.start_episode()

    def start_episode(self) -> None:
        self.episode += 1
        self.S: list[str] = []
        self.A: list[str] = []
        self.R: list[float] = [math.nan]  # there is no R_0
        self.b: list[float] = []
        self.was_greedy: list[bool] = []
        self.T = math.inf  # stays infinite at a cut-off, which is not an ending

    # The book's notation

    def entry(self, t: int) -> Entry:
        return self.S[t], self.A[t] if self.learns_q else None

    def value(self, t: int) -> float:
        """V(S_t) or Q(S_t, A_t)."""
        return 0.0 if t == self.T else self.table[self.entry(t)]

    def row(self, state: str) -> dict[str, float]:
        return {a: self.table.get((state, a), 0.0) for a in self.mdp.actions[state]}

    def pi(self, t: int) -> dict[str, float]:
        return probabilities(self.target, self.row(self.S[t]), self.episode)

    def v_bar(self, t: int) -> float:
        if t == self.T:
            return 0.0
        return sum(p * self.table[self.S[t], action] for action, p in self.pi(t).items())

    def rho(self, t: int) -> float:
        return 1.0 if self.on_policy else self.pi(t)[self.A[t]] / self.b[t]

    def rho_product(self, first: int, last: int) -> float:
        return math.prod(self.rho(k) for k in range(first, min(last, self.T - 1) + 1))

    # What a method defines

    def bootstrap(self, t: int) -> float:
        """The estimate at time t that the one-step error uses."""
        return self.value(t)

    def td_error(self, t: int) -> float:
        return self.R[t + 1] + self.gamma * self.bootstrap(t + 1) - self.value(t)

    def learn(self, t: int, last: bool) -> None:
        """Make the updates that fall due after transition t."""
        raise NotImplementedError

    # The comparison

    def replay(self, step: Step) -> None:
        t = len(self.R) - 1
        assert (step.episode, step.t) == (self.episode, t)
        if t == 0:
            assert step.state in self.mdp.start
            self.S.append(step.state)
        if len(self.A) == t:
            self._draw(step.action)
        assert (step.state, step.action) == (self.S[t], self.A[t])
        self._check_outcome(step)
        agree("b", step.b, self.b[t])
        agree("pi", step.pi, self.b[t] if self.on_policy else self.pi(t)[step.action])
        agree("rho", step.rho, self.rho(t))
        if self.setup.behavior.startswith(("greedy", "eps", "softmax")):
            assert step.explored == (not self.was_greedy[t])

        self.S.append(step.next_state)
        self.R.append(step.reward)
        if step.terminated:
            self.T = t + 1
        if self.draws_ahead and not step.terminated:
            self._draw(step.next_action)
        else:
            assert step.next_action is None

        self.recorded = deque(step.updates)
        agree("td_error", step.td_error, self.td_error(t), self.scale)
        self.learn(t, step.terminated or step.truncated)
        assert not self.recorded, "the record has updates that were not due"
        if step.terminated or step.truncated:
            self.start_episode()

    def _draw(self, action: str) -> None:
        row = self.row(self.S[-1])
        self.A.append(action)
        self.b.append(probabilities(self.setup.behavior, row, self.episode)[action])
        self.was_greedy.append(row[action] == max(row.values()))

    def _check_outcome(self, step: Step) -> None:
        assert any(
            (outcome.to, self.mdp.ends(outcome)) == (step.next_state, step.terminated)
            and abs(step.reward - outcome.reward) <= 7 * outcome.reward_sd
            for outcome in self.mdp.outcomes[step.state, step.action]
        )
        assert step.truncated == (step.t + 1 == self.setup.max_steps and not step.terminated)

    def update(self, entry: Entry, target: float, rho: float = 1.0, planned: bool = False) -> None:
        self.counts[entry] += 1
        self.table[entry] = self.check(
            entry, self.table[entry], target, rho, self.counts[entry], planned
        )

    def check(
        self,
        entry: Entry,
        old: float,
        target: float,
        rho: float,
        n: int,
        planned: bool = False,
        alpha: float | None = None,
    ) -> float:
        """Compare the next recorded update, and return the new value.

        That is the record's, once it has been checked: a difference in the last bit would break
        a greedy tie on one side only.
        """
        assert self.recorded, f"the update of {entry} is missing"
        update = self.recorded.popleft()
        alpha = rate(self.setup.alpha, n) if alpha is None else alpha
        self.scale = max(self.scale, abs(target), abs(update.new))
        assert (update.state, update.action, update.planned) == (*entry, planned)
        agree("old", update.old, old)
        agree("target", update.target, target, self.scale)
        agree("rho", update.rho, rho)
        agree("alpha", update.alpha, alpha)
        agree("new", update.new, old + alpha * rho * (target - old), self.scale * rho)
        return update.new
