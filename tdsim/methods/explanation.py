"""How a method describes itself. The panes, the close-up and the questions are built from this."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class Task(StrEnum):
    PREDICTION = "prediction"
    CONTROL = "control"
    DYNAMIC_PROGRAMMING = "planning"


class Family(Enum):
    """The shape of an update, which decides how it is drawn."""

    ONE_STEP = auto()  # one reward and one estimate
    N_STEP = auto()  # a chain of rewards, and an estimate at its end
    TREE = auto()  # a chain that also reads the actions that were not taken
    WHOLE_RETURN = auto()  # every reward to the end of the episode, and no estimate
    LAMBDA_RETURN = auto()  # a weighted mean of n-step returns
    TRACES = auto()  # one TD error, shared among the entries on the trace
    SWEEP = auto()  # every action and outcome of one state, from the model


class Rule(Enum):
    """How an entry moves."""

    ERROR = auto()  # new = old + α (G − old)
    WEIGHTED_ERROR = auto()  # new = old + α ρ (G − old)
    TRACE = auto()  # new = old + α δ z, plus the update's correction if it has one
    ASSIGNMENT = auto()  # new = the target


class Explanation(NamedTuple):
    """A method as it is under one choice of settings."""

    target: str  # in the book's symbols
    equation: str = ""  # its number in Sutton and Barto, 2nd edition
    title: str = ""  # as a lecturer would name it, 3-step Sarsa. Default: the method's own
    idea: str = ""  # in a plain sentence. Default: the method's summary
    family: Family = Family.ONE_STEP
    rule: Rule = Rule.ERROR
    where: tuple[str, ...] = ()  # what the target's symbols mean
    variant: str = ""  # what the title leaves out: off-policy, per-decision, every-visit
    uses_ratios: bool = False  # on the error, or else inside the target
    # If the target is a plain sum of discounted rewards, the estimate that ends it, with {} for
    # the time: "V(S{})". It is empty where the rewards run to the end of the episode.
    after_rewards: str | None = None
    constants: tuple[tuple[str, float], ...] = ()  # the numbers in `target` other than γ
    extra_updates: int = 0  # the most that a step replays from a model

    def in_batches(self) -> "Explanation":
        """The same method, with an entry's updates summed into one. Ratios weight their mean."""
        idea = "Sum each estimate's updates over all the experience so far, until nothing changes."
        return self._replace(equation="§6.3", idea=idea, rule=Rule.ERROR)
