"""Small Markov decision processes as plain dicts, and Hypothesis strategies that make them."""

from dataclasses import dataclass
from functools import cached_property

from hypothesis import strategies as st

from tdsim import World
from tdsim.worlds.process import Transition, process_world

ACTIONS = ("a", "b", "c")
END = "end"


@dataclass(frozen=True)
class Mdp:
    states: tuple[str, ...]
    start: dict[str, float]
    transitions: tuple[Transition, ...]

    @cached_property
    def outcomes(self) -> dict[tuple[str, str], list[Transition]]:
        result: dict[tuple[str, str], list[Transition]] = {}
        for transition in self.transitions:
            result.setdefault((transition.state, transition.action), []).append(transition)
        return result

    @cached_property
    def actions(self) -> dict[str, list[str]]:
        return {state: [a for s, a in self.outcomes if s == state] for state in self.states}

    @cached_property
    def live_states(self) -> list[str]:
        return [state for state in self.states if self.actions[state]]

    @cached_property
    def world(self) -> World:
        return process_world(self.states, self.start, self.transitions, name="test", title="Test")

    def ends(self, transition: Transition) -> bool:
        return transition.ends or not self.actions[transition.to]


def mdp_of(*rows: tuple, start: dict[str, float] | None = None) -> Mdp:
    """From the fields of transitions. It starts in the first state named, unless told otherwise."""
    transitions = tuple(Transition(*row) for row in rows)
    states = tuple(dict.fromkeys([t.state for t in transitions] + [t.to for t in transitions]))
    return Mdp(states, start or {states[0]: 1.0}, transitions)


def mdp_from_world(world: World) -> Mdp:
    rows = [
        Transition(state, action, o.next_state, o.reward, o.probability, o.reward_sd, o.terminated)
        for state in world.states
        for action in world.actions(state)
        for o in world.outcomes(state, action)
    ]
    start = {state: p for state, p in zip(world.states, world.start.tolist(), strict=True) if p}
    return Mdp(world.states, start, tuple(rows))


# Loops, uneven action sets, two starts, two rewards on one edge and an ending in mid-air.
TANGLE = mdp_of(
    ("x", "a", "y", 1.0, 0.7),
    ("x", "a", "x", -1.0, 0.3),
    ("x", "b", "z", 0.5, 0.6),
    ("x", "b", END, 0.0, 0.4),
    ("y", "a", "z", 2.0, 0.5),
    ("y", "a", "z", -1.0, 0.5),
    ("y", "b", "x", 0.0, 0.8),
    ("y", "b", "y", 1.0, 0.2, 0.0, True),
    ("y", "c", END, 0.25),
    ("z", "a", END, 1.0, 1.0, 0.5),
    ("z", "b", "x", -2.0, 0.5),
    ("z", "b", END, 1.0, 0.5),
    start={"x": 0.75, "y": 0.25},
)


@st.composite
def _distributions(draw, most: int) -> list[float]:
    odds = draw(st.lists(st.integers(1, 4), min_size=1, max_size=most))
    return [each / sum(odds) for each in odds]


@st.composite
def mdps(draw, *, most_states=5, rewards=(-1.0, 1.0, 0.0, 0.3, -2.5), leak=0.0) -> Mdp:
    """With `leak`, every action ends the episode with at least that probability."""
    live = [f"s{index}" for index in range(draw(st.integers(1, most_states)))]
    states = draw(st.permutations([*live, END]))
    rows = []
    for state in live:
        for action in draw(st.permutations(ACTIONS))[: draw(st.sampled_from([2, 3, 1]))]:
            for p in draw(_distributions(3)):
                to, reward = draw(st.sampled_from(states)), draw(st.sampled_from(rewards))
                sd = draw(st.sampled_from([0.0, 0.0, 0.0, 0.5]))
                ends = draw(st.integers(0, 11)) == 11
                rows.append(Transition(state, action, to, reward, p * (1 - leak), sd, ends))
            if leak:
                rows.append(Transition(state, action, END, draw(st.sampled_from(rewards)), leak))
    start = dict(zip(draw(st.permutations(live)), draw(_distributions(len(live))), strict=False))
    return Mdp(tuple(states), start, tuple(rows))
