"""Where a world's states lie, for whoever draws it. Learning never looks at this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

# (rows down, columns right)
MOVES = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
# Windows' default font has no diagonal arrows, so corners stand for those moves.
MOVE_ARROWS = dict(zip(MOVES, "↑→↓←◥◢◣◤○", strict=True))
MOVE_LETTERS = {  # what users write for a move, in lower case
    letter: move
    for letters in (MOVE_ARROWS.values(), "^>v<↗↘↙↖", "urdl", "⬆➡⬇⬅", "▲▶▼◀")
    for letter, move in zip(letters, MOVES, strict=False)
}
MOVE_SETS = {"four": tuple(MOVES)[:4], "king": tuple(MOVES)[:8], "king-stay": tuple(MOVES)}
EXIT = "exit"  # the only action of a cell with an exit reward


@dataclass(frozen=True)
class CellKind:
    """What one symbol of a map means."""

    reward: float | None = None  # replaces the step reward on entering
    terminal: bool = False
    wall: bool = False
    start: bool = False
    goto: str | None = None  # entering sends the agent on to this symbol's cells
    jump: str | None = None  # every action from here leads to this symbol's cells
    jump_reward: float | None = None
    exit_reward: float | None = None  # the only action here is `exit`, which pays this and ends
    opens_at: int | None = None  # a wall until the run has taken this many steps
    closes_at: int | None = None  # a wall from then on

    @property
    def changes_at(self) -> int | None:
        """The step at which it will open or close, unless it has done so."""
        return self.opens_at if self.wall else self.closes_at

    @property
    def ever_holds_agent(self) -> bool:
        return not self.goto and (not self.wall or bool(self.opens_at or self.closes_at))


STANDARD_CELLS: Mapping[str, CellKind] = {
    ".": CellKind(),
    "S": CellKind(start=True),
    "#": CellKind(wall=True),
    "G": CellKind(terminal=True),
    "H": CellKind(reward=-100.0, terminal=True),
    "C": CellKind(reward=-100.0, goto="S"),
}


@dataclass(frozen=True)
class Grid:
    """A map and its rules."""

    rows: tuple[tuple[str, ...], ...]  # one symbol for each cell
    kinds: Mapping[str, CellKind] = field(default_factory=lambda: dict(STANDARD_CELLS))
    moves: str = "four"
    step_reward: float = -1.0
    bump_reward: float | None = None  # for a move that a wall or the edge blocks
    slip: float = 0.0
    wind: tuple[int, ...] = ()  # upward, for each column; or none at all
    gusts: bool = False  # where there is wind, it varies by -1, 0 or +1
    order: tuple[str, ...] = ()  # moves that are numbered before the rest

    @property
    def actions(self) -> tuple[str, ...]:
        """The moves, in the order of their numbers."""
        usual = MOVE_SETS[self.moves]
        return tuple(move for move in dict.fromkeys((*self.order, *usual)) if move in usual)


@dataclass(frozen=True, eq=False)
class GridLayout:
    """The states are the cells where the agent can ever stand, in reading order.

    With `every_cell` the others are states too, with no actions, as Gymnasium numbers them.
    """

    grid: Grid
    every_cell: bool = False

    @property
    def rows(self) -> tuple[tuple[str, ...], ...]:
        return self.grid.rows

    @property
    def kinds(self) -> Mapping[str, CellKind]:
        return self.grid.kinds

    @property
    def wind(self) -> tuple[int, ...]:
        return self.grid.wind

    @property
    def gusts(self) -> bool:
        return self.grid.gusts

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def kind(self, row: int, column: int) -> CellKind:
        return self.kinds[self.rows[row][column]]

    @cached_property
    def codes(self) -> NDArray[np.int64]:
        """For each cell, the position of its symbol in `kinds`."""
        code = {symbol: position for position, symbol in enumerate(self.kinds)}
        return np.array([[code[symbol] for symbol in row] for row in self.rows], dtype=np.int64)

    @cached_property
    def cells(self) -> NDArray[np.int64]:
        """The row and column of each state."""
        counts = [self.every_cell or kind.ever_holds_agent for kind in self.kinds.values()]
        return np.argwhere(np.array(counts)[self.codes])

    @cached_property
    def state_at(self) -> NDArray[np.int64]:
        """The state in each cell, or -1 where no move can end, as in a wall or a cliff.

        A wall that has just closed may still have the agent in it: find that through `cells`.
        """
        states = np.full(self.shape, -1, dtype=np.int64)
        states[tuple(self.cells.T)] = np.arange(len(self.cells))
        closed = np.array([bool(kind.wall or kind.goto) for kind in self.kinds.values()])
        return np.where(closed[self.codes], -1, states)

    @property
    def without_actions(self) -> NDArray[np.bool_]:
        """For each state, whether it is terminal or can never be reached."""
        idle = np.array([k.terminal or not k.ever_holds_agent for k in self.kinds.values()])
        return np.asarray(idle[self.codes[tuple(self.cells.T)]])

    def state_names(self) -> tuple[str, ...]:
        return tuple(f"r{row}c{column}" for row, column in self.cells.tolist())


@dataclass(frozen=True)
class LineLayout:
    """The states lie side by side, in order."""


@dataclass(frozen=True)
class GamblerLayout(LineLayout):
    """A state's number is the capital, from 0 to `goal`. Action k stakes k + 1."""

    goal: int
    heads: float  # the chance of winning a stake

    def state_names(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.goal + 1)))


class Hand(NamedTuple):
    """What the player of blackjack sees."""

    total: int
    usable_ace: bool
    dealer_card: int  # 1 is an ace
    natural: bool = False  # 21 from the first two cards


class Ending(Enum):
    """How a game of blackjack ended. These are its terminal states."""

    BUST = "bust"
    DEALER_17 = "dealer17"
    DEALER_18 = "dealer18"
    DEALER_19 = "dealer19"
    DEALER_20 = "dealer20"
    DEALER_21 = "dealer21"
    DEALER_NATURAL = "dealer-natural"
    DEALER_BUST = "dealer-bust"

    @property
    def dealer_total(self) -> int | None:
        """None if either side went bust."""
        if self is Ending.DEALER_NATURAL:
            return 21
        return None if self.value.endswith("bust") else int(self.value[-2:])


@dataclass(frozen=True)
class BlackjackLayout:
    """The book's two tables of hands, then a natural against each card, then the endings."""

    TOTALS: ClassVar = range(12, 22)
    DEALER_CARDS: ClassVar = range(1, 11)
    GYMNASIUM_SHAPE: ClassVar = (32, 11, 2)  # total, dealer's card, usable ace
    _TUPLE: ClassVar = re.compile(r"[(\[](\d\d?), *([1-9]|10), *(0|1|false|true)[)\]]", re.I)

    @cached_property
    def states(self) -> tuple[Hand | Ending, ...]:
        """What each state stands for."""
        cards, totals = self.DEALER_CARDS, self.TOTALS
        hands = (Hand(t, ace, card) for ace in (False, True) for t in totals for card in cards)
        return (*hands, *(Hand(21, True, card, natural=True) for card in cards), *Ending)

    def table(self, usable_ace: bool) -> NDArray[np.int64]:
        """The states of one table, as [total - 12, dealer's card - 1]."""
        return np.arange(200, dtype=np.int64).reshape(2, 10, 10)[int(usable_ace), :, :]

    @staticmethod
    def name(state: Hand | Ending) -> str:
        if isinstance(state, Ending):
            return state.value
        held = f"{'soft' if state.usable_ace else 'hard'}{state.total}"
        card = "A" if state.dealer_card == 1 else state.dealer_card
        return f"{'natural' if state.natural else held}v{card}"

    def state_names(self) -> tuple[str, ...]:
        return tuple(map(self.name, self.states))

    @classmethod
    def gymnasiums_hand(cls, text: str) -> Hand | None:
        """From (total, dealer's card, usable ace). It may be a hand that the book leaves out."""
        hand = cls._TUPLE.fullmatch(text)
        return Hand(int(hand[1]), hand[3].lower() in ("1", "true"), int(hand[2])) if hand else None


class Ride(NamedTuple):
    """A state of Taxi. `passenger` and `destination` are positions in `TaxiLayout.STOPS`."""

    row: int
    column: int
    passenger: int  # or TaxiLayout.IN_TAXI
    destination: int


@dataclass(frozen=True)
class TaxiLayout:
    """Gymnasium's Taxi, whose states are named by their numbers."""

    SHAPE: ClassVar = (5, 5)
    STOPS: ClassVar = (("R", 0, 0), ("G", 0, 4), ("Y", 4, 0), ("B", 4, 3))  # letter, row, column
    IN_TAXI: ClassVar = 4
    # The cells that have a wall on their right.
    WALLS: ClassVar = frozenset({(0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2)})
    _SIZES: ClassVar = (5, 5, 5, 4)

    def ride(self, state: int) -> Ride:
        return Ride(*map(int, np.unravel_index(state, self._SIZES)))

    def table(self, passenger: int, destination: int) -> NDArray[np.int64]:
        """The states that differ only in where the taxi is, as [row, column]."""
        return np.arange(500, dtype=np.int64).reshape(self._SIZES)[:, :, passenger, destination]

    def state_names(self) -> tuple[str, ...]:
        return tuple(map(str, range(500)))


Layout = GridLayout | LineLayout | GamblerLayout | BlackjackLayout | TaxiLayout | None
