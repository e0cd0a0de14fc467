"""The recent past of an episode, addressed by time k as in the book: S_k, A_k, R_k."""

from typing import ClassVar

from tdsim.kernel.part import Floats, Ints, Part


class Window(Part):
    """Remembers the times from `oldest()` to t + 1, in rings of `mask + 1` entries."""

    n: int
    mask: int
    states: Ints
    actions: Ints
    rewards: Floats
    chances: Floats
    explorations: Ints
    t: int = 0
    first_pending: int = 0

    def begin(self, t: int, state: int) -> None:
        self.t = self.first_pending = t
        self.states[t & self.mask] = state

    def oldest(self) -> int:
        """The earliest time that still waits for its update."""
        return self.first_pending

    def settle(self, last: int) -> None:
        """Every update up to time `last` has been made."""
        if last >= self.first_pending:
            self.first_pending = last + 1

    def act(self, k: int, action: int, b: float, explores: bool) -> None:
        self.actions[k & self.mask] = action
        self.chances[k & self.mask] = b
        self.explorations[k & self.mask] = explores

    def observe(self, reward: float, next_state: int) -> None:
        self.rewards[(self.t + 1) & self.mask] = reward
        self.states[(self.t + 1) & self.mask] = next_state

    def advance(self) -> None:
        self.t += 1

    def state(self, k: int) -> int:
        return self.states[k & self.mask]

    def action(self, k: int) -> int:
        return self.actions[k & self.mask]

    def reward(self, k: int) -> float:
        return self.rewards[k & self.mask]

    def b(self, k: int) -> float:
        """b(A_k|S_k) at the moment A_k was drawn."""
        return self.chances[k & self.mask]

    def explored(self, k: int) -> bool:
        return self.explorations[k & self.mask] != 0


class OneStepWindow(Part):
    """A `Window` of the times t and t + 1 alone. It has no arrays, so it compiles to registers."""

    n: ClassVar[int] = 1
    t: int = 0
    state_now: int = 0
    action_now: int = 0
    b_now: float = 0.0
    explored_now: bool = False
    reward_next: float = 0.0
    state_next: int = 0
    action_next: int = 0
    b_next: float = 0.0
    explored_next: bool = False

    def begin(self, t: int, state: int) -> None:
        self.t, self.state_now = t, state

    def oldest(self) -> int:
        return self.t

    def settle(self, last: int) -> None:
        pass

    def act(self, k: int, action: int, b: float, explores: bool) -> None:
        if k == self.t:
            self.action_now, self.b_now, self.explored_now = action, b, explores
        else:
            self.action_next, self.b_next, self.explored_next = action, b, explores

    def observe(self, reward: float, next_state: int) -> None:
        self.reward_next, self.state_next = reward, next_state

    def advance(self) -> None:
        self.t += 1
        self.state_now = self.state_next
        self.act(self.t, self.action_next, self.b_next, self.explored_next)

    def state(self, k: int) -> int:
        return self.state_now if k == self.t else self.state_next

    def action(self, k: int) -> int:
        return self.action_now if k == self.t else self.action_next

    def reward(self, k: int) -> float:
        return self.reward_next

    def b(self, k: int) -> float:
        return self.b_now if k == self.t else self.b_next

    def explored(self, k: int) -> bool:
        return self.explored_now if k == self.t else self.explored_next
