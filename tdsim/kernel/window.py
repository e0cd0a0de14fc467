"""The recent past of an episode, addressed by time k as in the book: S_k, A_k, R_k."""

from tdsim.kernel.part import Fixed, Floats, Ints, Part, Scratch, Unchanging


class Window(Part):
    """Remembers the times from `oldest` to t + 1, in rings of `mask + 1` entries."""

    n: Unchanging[int]
    mask: Unchanging[int]
    keeps_b: Fixed[bool]  # and whether each action explored; for a screen or a ratio
    states: Scratch[Ints]
    actions: Scratch[Ints]
    rewards: Scratch[Floats]
    chances: Scratch[Floats]
    explorations: Scratch[Ints]
    t: int = 0
    first_waiting: int = 0

    def begin(self, t: int, state: int) -> None:
        self.t = self.first_waiting = t
        self.states[t & self.mask] = state

    @property
    def oldest(self) -> int:
        """The earliest time that still waits for its update."""
        return self.first_waiting

    def take_due(self, episode_over: bool) -> range:
        """The times that now have their n rewards, or all that they will ever get."""
        first = self.first_waiting
        self.first_waiting = self.t + 1 if episode_over else max(first, self.t + 2 - self.n)
        return range(first, self.first_waiting)

    def act(self, k: int, action: int, b: float, explores: bool) -> None:
        self.actions[k & self.mask] = action
        if self.keeps_b:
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


class OneStepWindow(Window):
    """The times t and t + 1 alone. It leaves the rings unused, so it compiles to registers."""

    state_now: int = 0
    action_now: int = 0
    b_now: float = 0.0
    explored_now: bool = False
    reward_next: Scratch[float] = 0.0
    state_next: Scratch[int] = 0
    action_next: Scratch[int] = 0
    b_next: Scratch[float] = 0.0
    explored_next: Scratch[bool] = False

    def begin(self, t: int, state: int) -> None:
        self.t, self.state_now = t, state

    @property
    def oldest(self) -> int:
        return self.t

    def take_due(self, episode_over: bool) -> range:
        return range(self.t, self.t + 1)

    def act(self, k: int, action: int, b: float, explores: bool) -> None:
        if k == self.t:
            self.action_now = action
            if self.keeps_b:
                self.b_now, self.explored_now = b, explores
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
