"""The catalogue of common mistakes, for the checker, the classroom and the exercises.

Each is an agent with one thing wrong. The methods themselves are the engine's, so a mistake works
with any method that does the thing that it gets wrong. The likelier ones come first.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tdsim.checking.student import Student, Transition, take
from tdsim.kernel.agent import NOW
from tdsim.kernel.estimates import Table
from tdsim.kernel.experience import GOES_ON, TERMINATED
from tdsim.kernel.part import NONE
from tdsim.kernel.run import Learning
from tdsim.methods.explanation import Family, Task
from tdsim.records import TermKind, Update
from tdsim.settings.values import Settings

LONGEST_RATIO = 200  # steps; working out longer ones afresh for every update would be slow


def _bootstraps(settings: Settings) -> bool:
    return settings.explanation.family is not Family.WHOLE_RETURN


def _is_plain_sum(settings: Settings) -> bool:
    """Whether the target is several discounted rewards and then an estimate."""
    return settings.n > 1 and bool(settings.explanation.after_rewards)


def _next_estimate(settings: Settings) -> TermKind | None:
    """How a control method values the state that it reaches."""
    method = settings.method
    if method.task is not Task.CONTROL or not _bootstraps(settings):
        return None
    return method.variant(settings).bootstraps_from or TermKind.MAX_VALUE


class TerminalBootstrap(Student):
    name, label = "terminal-bootstrap", "bootstrapped from a terminal state"
    advice = "A terminal state is worth 0, whatever the table holds, so the target ends with R."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        return (None,) * _bootstraps(settings)

    def next_actions(self, told: Transition) -> range | None:
        if told.ending == TERMINATED and self.draws_ahead:
            return range(self.table.actions(told.next_state))
        return super().next_actions(told)

    def observe(self, reward: float, next_state: int, terminated: bool, truncated: bool) -> None:
        super().observe(reward, next_state, False, terminated or truncated)

    def rho(self, k: int, noted: bool = True) -> float:
        return 1.0 if k > self.t and self.told.ending == TERMINATED else super().rho(k, noted)


class CutoffAsEnding(Student):
    name, label = "cutoff-as-ending", "took a cut-off for an ending"
    advice = "The state at a cut-off still has a value. Bootstrap unless `terminated` is true."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        return (None,) * _bootstraps(settings)

    def observe(self, reward: float, next_state: int, terminated: bool, truncated: bool) -> None:
        super().observe(reward, next_state, terminated or truncated, False)


class IntegerTable(Student):
    name, label = "integer-table", "rounded to a whole number"
    advice = "An array of integers drops the fraction. Make the table of floats, as np.zeros does."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        return math.trunc, round, math.floor

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        return ()

    def store(self, entry: int, value: float) -> None:
        was_whole = self.learned.values[entry].is_integer()
        super().store(entry, float(self.way(value)) if was_whole else value)


class MissingLastUpdates(Student):
    name, label = "missing-last-updates", "left out the updates due at the end of the episode"
    advice = "When an episode is over, every step that still waits is updated, the last one too."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        """How many of the episode's last steps go without."""
        return tuple(dict.fromkeys(filter(None, (settings.n - 1, settings.n, 1))))

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        return cls.ways(settings)[: settings.n > 1]

    def _is_dropped(self, time: int) -> bool:
        return self.episode_over and (time == NOW or time > self.t - self.way)

    def update(self, table: Table, row: int, action: int, G: float, rho: float, time: int) -> None:
        if not self._is_dropped(time):
            super().update(table, row, action, G, rho, time)

    def write(self, entry: int, amount: float) -> None:
        if not self._is_dropped(self.time):  # traces write without `update`
            super().write(entry, amount)


class MaxTarget(Student):
    name, label = "max-target", "used max Q"
    advice = "That is Q-learning's target. This method values the policy that it learns about."

    if TYPE_CHECKING:
        has_read: bool = False

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        kind = _next_estimate(settings)
        same = kind is TermKind.MEAN_VALUE and str(settings.target) == "greedy"
        return (None,) * (kind in (TermKind.ACTION_VALUE, TermKind.MEAN_VALUE) and not same)

    def observe(self, reward: float, next_state: int, terminated: bool, truncated: bool) -> None:
        self.has_read = terminated
        super().observe(reward, next_state, terminated, truncated)

    def Q(self, state: int, action: int, kind: TermKind = TermKind.ACTION_VALUE) -> float:
        """An update reads the next estimate first, and may then read its own."""
        if kind is not TermKind.ACTION_VALUE or self.has_read:
            return super().Q(state, action, kind)
        self.has_read = True
        return self.max_Q(state)

    def mean_Q(self, state: int) -> float:
        return self.max_Q(state)

    def update(self, table: Table, row: int, action: int, G: float, rho: float, time: int) -> None:
        self.has_read = self.terminated
        super().update(table, row, action, G, rho, time)


class SampledTarget(Student):
    name, label = "sampled-target", "used Q of the next action"
    advice = "That is Sarsa's target. This method's does not depend on the action taken next."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        sums_up = _next_estimate(settings) in (TermKind.MAX_VALUE, TermKind.MEAN_VALUE)
        return ("taken", "any") * sums_up

    def next_actions(self, told: Transition) -> range | None:
        unknown = self.way == "any" or told.next_action == NONE
        wanted = unknown and told.ending != TERMINATED
        return range(self.table.actions(told.next_state)) if wanted else None

    def _is_next(self, state: int) -> bool:
        return state == self.told.next_state and self.told.next_action != NONE

    def max_Q(self, state: int) -> float:
        is_next = self._is_next(state)
        return self.Q(state, self.told.next_action) if is_next else super().max_Q(state)

    def mean_Q(self, state: int) -> float:
        is_next = self._is_next(state)
        return self.Q(state, self.told.next_action) if is_next else super().mean_Q(state)


class NoDiscount(Student):
    name, label = "no-discount", "left out γ or one of its powers"
    advice = "What comes k steps later is multiplied by γ to the power k."

    # For the k-th reward (from 0) and the estimate after n rewards: the powers of γ that are used.
    POWERS = (
        lambda k, n: (k, min(n, 1)),
        lambda k, n: (0, n),
        lambda k, n: (k, 0),
        lambda k, n: (k, n - 1),
        lambda k, n: (0, 1),
        lambda k, n: (min(k, 1), 1),
        lambda k, n: (min(k, 1), n),
    )

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        traces = ("in δ", "in z") * (settings.explanation.family is Family.TRACES)
        ways = ("everywhere", *traces, *cls.POWERS * _is_plain_sum(settings))
        return ways * (0 < settings.gamma < 1) or ways[: settings.gamma == 0]

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        return tuple(way for way in cls.ways(settings) if way not in cls.POWERS[1:])

    def begin(self, method: Learning) -> None:
        if factor := {"in δ": self.gamma, "in z": 1 / (self.gamma or 1)}.get(self.way):
            vars(method)["lam"] *= factor  # z fades by γλ
        if self.way in ("everywhere", "in δ"):
            self.gamma = 1.0

    def discounted_rewards(self, t: int, h: int) -> tuple[float, float]:
        if not callable(self.way):
            return super().discounted_rewards(t, h)
        powers = [self.way(k, h - t) for k in range(h - t)]
        total = sum(self.gamma**power * self.R(t + 1 + k) for k, (power, _) in enumerate(powers))
        return total, self.gamma ** powers[0][1]


class RatioRange(Student):
    name, label = "ratio-range", "took the ratio over other steps"
    advice = (
        "For V, ρ begins with the action at time t, and for Q with the one after it. It ends with "
        "the last action that the target samples."
    )

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        """From t plus the first number, to h plus the second."""
        if settings.on_policy or settings.explanation.after_rewards is None:
            return ()
        return (0, -1), (1, 0), (1, -1), (0, 0), "none", "first", "last", "episode"

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        return cls.ways(settings)[:3]

    def begin(self, method: Learning) -> None:
        self.window.keeps_b = True

    def move(
        self, table: Table, row: int, action: int, G: float, rho: float, alpha: float, time: int
    ) -> None:
        now, h, told = self.t, self.t + 1, self.told
        kept = 0 if self.window.n > h else time
        named = {"none": (1, 0), "first": (time, time), "last": (now, now), "episode": (kept, now)}
        first, last = named.get(self.way) or (time + self.way[0], h + self.way[1])
        if last == h and not self.action_drawn:
            if told.ending == GOES_ON and told.next_action != NONE:
                take(self, h, told.next_action, told.next_b)
            else:
                last = now
        if last - first < LONGEST_RATIO:
            rho = self.rho_product(first, last)
        super().move(table, row, action, G, rho, alpha, time)


class WindowLength(Student):
    name, label = "window-length", "summed one reward too many or too few"
    advice = "The return from time t has the n rewards from t + 1 to t + n, or to the end."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        sums = ("stops early", "drops the last", "n − 1 rewards", "and γ too", "n + 1 rewards")
        return (*sums * _is_plain_sum(settings), *(-1, 1) * (settings.n > 1))

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        return ("stops early",) * _is_plain_sum(settings)

    def begin(self, method: Learning) -> None:
        if isinstance(self.way, int):
            self.window.n += self.way

    def discounted_rewards(self, t: int, h: int) -> tuple[float, float]:
        total, discount = super().discounted_rewards(t, h)
        if self.way == "n + 1 rewards":
            return total + discount * self.later_reward, discount
        if isinstance(self.way, int) or (h - t < self.window.n and self.way != "drops the last"):
            return total, discount
        fewer, earlier = super().discounted_rewards(t, h - 1) if h - t > 1 else (0.0, 1.0)
        if self.way == "stops early":
            return fewer + earlier * self._estimate(h - 1), 0.0
        return fewer, earlier if self.way == "and γ too" else discount

    def _estimate(self, k: int) -> float:
        if self.learns_q and not self.draws_ahead:
            return self.mean_Q(self.S(k))
        return self.table.value(self.S(k), self.column(k))


class RedrawnAction(Student):
    name, label = "redrawn-action", "bootstrapped from one next action and then took another"
    advice = "Choose A′ once, before the update, and take that same action at the next step."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        return (None,) * (_next_estimate(settings) is TermKind.ACTION_VALUE)

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        return ()

    def next_actions(self, told: Transition) -> range | None:
        if told.ending != GOES_ON:
            return super().next_actions(told)
        if told.drawn != NONE:
            return range(told.drawn, told.drawn + 1)
        return range(self.table.actions(told.next_state))


class WrongEntry(Student):
    name, label = "wrong-entry", "wrote to another state or action"
    advice = "An update changes the entry for the state that was left, and the action taken there."

    @classmethod
    def ways(cls, settings: Settings) -> tuple[Any, ...]:
        if settings.explanation.family is Family.TRACES:
            return ()
        what = ("its own error", "the change", "the new value")
        return tuple((each, everywhere) for everywhere in (False, True) for each in what)

    @classmethod
    def ways_by_hand(cls, settings: Settings) -> tuple[Any, ...]:
        return ()

    def move(
        self, table: Table, row: int, action: int, G: float, rho: float, alpha: float, time: int
    ) -> None:
        (what, everywhere), old, self.time = self.way, table.value(row, action), time
        entries = self.written_to if everywhere else self.written_to[:1]
        if old == G or not entries:
            return super().move(table, row, action, G, rho, alpha, time)
        self.written_to = self.written_to[not everywhere :]
        for entry in entries:
            there = table.values[entry]
            error = float(G) - (there if what == "its own error" else old)
            self.store(entry, (old if what == "the new value" else there) + alpha * rho * error)


MISTAKES = tuple(Student.__subclasses__())


def slips(update: Update) -> Iterator[tuple[str, float]]:
    """What someone writes who has the right target, and goes wrong in the last line."""
    change = update.new - update.old
    yield "left it unchanged", update.old
    if update.terms:  # a sweep's backup has none, and its target is its new value
        yield "gave the target", update.target
        yield "gave only the change", change
        yield "subtracted the change", update.old - change
        if update.trace is None:
            added = update.alpha * update.rho * update.target
            yield "left the old value out of the error", update.old + added
        elif update.trace and update.correction is None:
            yield "left out the trace", update.old + change / update.trace
    yield "lost the sign", -update.new
