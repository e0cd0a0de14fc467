"""An agent: its estimates, its policies and its recent past, in the book's symbols.

A method is written in terms of this class. It never knows where the experience comes from.
"""

from tdsim.kernel.dice import Dice
from tdsim.kernel.estimates import Table
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import NONE, Fixed, FixedIfOne, Part, Scratch, Unchanging, rarely
from tdsim.kernel.policies import Policy
from tdsim.kernel.schedules import Schedule
from tdsim.kernel.window import Window
from tdsim.records import TermKind

LARGEST_VALUE = 1e100  # beyond this a run has diverged; squared errors still fit in a float
NOW, REPLAYED = -2, NONE  # in place of the time that an update is for


class ValueTooLargeError(Exception):
    """An estimate would pass `LARGEST_VALUE`."""


class Agent(Part):
    table: Table
    behavior: Unchanging[Policy]
    target: Unchanging[Policy]
    alpha: Unchanging[Schedule]
    gamma: FixedIfOne[float]
    window: Window
    dice: Dice
    notes: Unchanging[Notes]
    learns_q: Fixed[bool]
    draws_ahead: Fixed[bool]
    on_policy: Fixed[bool]
    on_show: Fixed[bool]  # an experiment is not, and keeps no counts that only a screen would read
    steps: int = 0
    episodes: int = 0  # finished ones
    action_drawn: bool = False  # the next action to take has been chosen already
    terminated: Scratch[bool] = False
    truncated: Scratch[bool] = False

    # What a source of experience tells it

    def begin_episode(self, state: int) -> None:
        self.behavior.begin_episode(self.episodes + 1)
        self.target.begin_episode(self.episodes + 1)
        self.window.begin(0, state)
        if self.draws_ahead:
            self.action_drawn = False

    def choose(self, k: int, roll: int) -> None:
        """Draw A_k from the behaviour."""
        action, b, explores = self.behavior.draw(self.table, self.window.state(k), roll)
        self.window.act(k, action, b, self.on_show and explores)

    def follow(self, k: int, action: int) -> None:
        """Take this as A_k, as if the behaviour had drawn it."""
        state, behavior = self.window.state(k), self.behavior
        b = behavior.probability(self.table, state, action) if self.window.keeps_b else 0.0
        self.window.act(k, action, b, self.on_show and behavior.explores(self.table, state, action))

    def observe(self, reward: float, next_state: int, terminated: bool, truncated: bool) -> None:
        self.window.observe(reward, next_state)
        self.terminated, self.truncated = terminated, truncated
        if terminated or not self.draws_ahead:
            self.notes.transition(self)

    # What a method reads

    @property
    def t(self) -> int:
        """The time of the newest transition: S_t, A_t, R_t+1, S_t+1."""
        return self.window.t

    @property
    def episode_over(self) -> bool:
        return self.terminated or self.truncated

    def is_terminal(self, k: int) -> bool:
        """Whether k = T. A cut-off is not an ending."""
        return self.terminated and k == self.window.t + 1

    def transition(self) -> tuple[int, int, float, int]:
        """The newest S, A, R and S′."""
        window, t = self.window, self.window.t
        reward = self.notes.reward(t + 1, window.reward(t + 1))
        return window.state(t), window.action(t), reward, window.state(t + 1)

    def due(self) -> range:
        """The times to update now: t + 1 − n or, when the episode is over, all that are left."""
        return self.window.take_due(self.terminated or self.truncated)

    def S(self, k: int) -> int:
        return self.window.state(k)

    def A(self, k: int) -> int:
        return self.window.action(k)

    def R(self, k: int) -> float:
        return self.notes.reward(k, self.window.reward(k))

    def V(self, state: int, kind: TermKind = TermKind.STATE_VALUE) -> float:
        return self.notes.term(kind, state, NONE, self.table.value(state, 0))

    def Q(self, state: int, action: int, kind: TermKind = TermKind.ACTION_VALUE) -> float:
        return self.notes.term(kind, state, action, self.table.value(state, action))

    def max_Q(self, state: int) -> float:
        return self.notes.term(TermKind.MAX_VALUE, state, NONE, self.table.best(state))

    def mean_Q(self, state: int) -> float:
        """V̄(s) = Σ π(a|s) Q(s, a)   (7.8)"""
        mean = self.target.expected(self.table, state)
        return self.notes.term(TermKind.MEAN_VALUE, state, NONE, mean)

    def is_greedy(self, state: int, action: int) -> bool:
        return self.table.value(state, action) >= self.table.best(state)

    def discounted_rewards(self, t: int, h: int) -> tuple[float, float]:
        """R_t+1 + γ R_t+2 + … + γ^(n−1) R_h, and γ^n for what comes after."""
        total, discount = self.R(t + 1), self.gamma
        for k in range(t + 2, h + 1):
            total += discount * self.R(k)
            discount *= self.gamma
        return total, discount

    def pi(self, k: int) -> float:
        """π(A_k|S_k), as it is now."""
        return self.target.probability(self.table, self.window.state(k), self.window.action(k))

    def rho(self, k: int, noted: bool = True) -> float:
        """ρ_k = π(A_k|S_k) / b(A_k|S_k)"""
        if self.on_policy:
            return 1.0
        pi, b = self.pi(k), self.window.b(k)
        rho = pi / b if b > 0.0 else 0.0  # only an action from outside can have b = 0
        if noted:
            self.notes.ratio(k, pi, b, rho)
        return rho

    def rho_product(self, first: int, last: int) -> float:
        """ρ_first:last, which stops at T − 1   (7.10)"""
        product = 1.0
        if not self.on_policy:
            for k in range(first, last if self.is_terminal(last) else last + 1):
                rho = self.rho(k)
                product = product * rho if rho > 0.0 else 0.0  # 0 even after an overflow
        return product

    def roll(self, purpose: int) -> int:
        """Random bits for this step, for `tdsim.kernel.dice.below` or `fraction`."""
        return self.dice.roll(self.steps, purpose)

    def column(self, k: int) -> int:
        """A_k or, where only V is learned, the one column that there is."""
        return self.window.action(k) if self.learns_q else 0

    def state_value(self, state: int) -> float:
        """What is compared with the exact value: V(s), or V̄(s)."""
        if self.learns_q:
            return self.target.expected(self.table, state)
        return self.table.value(state, 0)

    def td_error(self, kind: TermKind) -> tuple[float, float]:
        """δ_t = R_t+1 + γ bootstrap − estimate (6.5), and that bootstrap, which is of this kind."""
        t, state, ahead = self.t, self.S(self.t + 1), 0.0
        if self.terminated:
            pass
        elif kind is TermKind.MAX_VALUE:
            ahead = self.max_Q(state)
        elif kind is TermKind.MEAN_VALUE:
            ahead = self.mean_Q(state)
        else:
            ahead = self.Q(state, self.A(t + 1)) if self.learns_q else self.V(state)
        estimate = self.table.value(self.S(t), self.column(t))
        return self.window.reward(t + 1) + self.gamma * float(ahead) - estimate, ahead

    # How a method changes the estimates

    def update_V(self, state: int, G: float, rho: float = 1.0, time: int = NOW) -> None:
        """V(s) ← V(s) + α ρ [G − V(s)]"""
        self.update(self.table, state, 0, G, rho, time)

    def update_Q(
        self, state: int, action: int, G: float, rho: float = 1.0, time: int = NOW
    ) -> None:
        """Q(s, a) ← Q(s, a) + α ρ [G − Q(s, a)]"""
        self.update(self.table, state, action, G, rho, time)

    def update(self, table: Table, row: int, action: int, G: float, rho: float, time: int) -> None:
        entry = table.entry(row, action)
        counted = self.on_show or self.alpha.varies
        alpha = self.alpha.at(table.count_update(entry) if counted else 0)
        self.move(table, row, action, G, rho, alpha, time)

    def move(
        self, table: Table, row: int, action: int, G: float, rho: float, alpha: float, time: int
    ) -> None:
        """The same update, with a step size of the method's own."""
        entry, old = table.entry(row, action), table.value(row, action)
        change = alpha * rho * (float(G) - old)
        self.notes.update(entry, time, old, G, rho, alpha, old + change)
        sound(old + change)
        table.add(entry, change)


def sound(value: float) -> float:
    """The value, unless it shows that the run has diverged."""
    if rarely(not abs(value) < LARGEST_VALUE):
        raise ValueTooLargeError
    return value
