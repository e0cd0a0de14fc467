"""Blackjack as in Example 5.1: an endless deck, and a dealer who sticks on 17 or more.

Below 12 no card can bust the player, so those cards are drawn as part of the deal. A natural
beats any other 21, so it is a state of its own. A dealer's natural counts only against a natural.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product

from tdsim.model.layouts import BlackjackLayout, Ending, Hand
from tdsim.model.world import World
from tdsim.worlds.process import Transition, process_world

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # with their chances
DEALER_STICKS, PLAYER_CHOOSES = 17, 12

Held = tuple[int, bool]  # a total, and whether an ace in it counts as 11
name = BlackjackLayout.name


def _add(held: Held, card: int) -> Held:
    total, usable_ace = held
    low, has_ace = total - 10 * usable_ace + card, usable_ace or card == 1
    return (low + 10, True) if has_ace and low <= 11 else (low, False)


@cache
def _draw_to(held: Held, least: int) -> dict[Held, float]:
    """What is held after drawing until the total is at least this."""
    if held[0] >= least:
        return {held: 1.0}
    chances: dict[Held, float] = defaultdict(float)
    for card, chance in CARDS.items():
        for final, onward in _draw_to(_add(held, card), least).items():
            chances[final] += chance * onward
    return chances


def _second_card(first: int, least: int) -> Iterator[tuple[Held, bool, float]]:
    """What one card leads to: the final hand, whether it is a natural, and the chance."""
    for second, chance in CARDS.items():
        two = _add(_add((0, False), first), second)
        for final, onward in _draw_to(two, least).items():
            yield final, two[0] == 21, chance * onward


@cache
def _dealer_endings(card: int) -> dict[Ending, float]:
    by_total = {e.dealer_total: e for e in Ending if e.dealer_total and e != Ending.DEALER_NATURAL}
    chances: dict[Ending, float] = defaultdict(float)
    for (total, _), natural, chance in _second_card(card, DEALER_STICKS):
        ending = Ending.DEALER_NATURAL if natural else by_total.get(total, Ending.DEALER_BUST)
        chances[ending] += chance
    return chances


def _stick(hand: Hand) -> Iterator[Transition]:
    for ending, chance in _dealer_endings(hand.dealer_card).items():
        dealer = ending.dealer_total or 0
        reward = (hand.total > dealer) - (hand.total < dealer)
        if hand.natural:
            reward = int(ending is not Ending.DEALER_NATURAL)
        yield Transition(name(hand), "stick", name(ending), reward, chance)


def _hit(hand: Hand) -> Iterator[Transition]:
    for card, chance in CARDS.items():
        total, usable_ace = _add((hand.total, hand.usable_ace), card)
        after = Ending.BUST if total > 21 else Hand(total, usable_ace, hand.dealer_card)
        yield Transition(name(hand), "hit", name(after), -(total > 21), chance)


def _deal() -> dict[str, float]:
    chances: dict[str, float] = defaultdict(float)
    for first, showing in product(CARDS, CARDS):
        for held, natural, chance in _second_card(first, PLAYER_CHOOSES):
            chances[name(Hand(*held, showing, natural))] += CARDS[first] * CARDS[showing] * chance
    return chances


def blackjack(description: str) -> World:
    layout, transitions = BlackjackLayout(), list[Transition]()
    for hand in layout.states:
        if isinstance(hand, Hand):
            transitions += [*_stick(hand), *(() if hand.natural else _hit(hand))]
    return process_world(
        layout.state_names(),
        _deal(),
        transitions,
        name="blackjack",
        title="Blackjack",
        description=description,
        defaults={"algo": "mc-control", "alpha": "1/n"},
        layout=layout,
    )
