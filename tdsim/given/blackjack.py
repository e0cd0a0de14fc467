"""Steps from Gymnasium's Blackjack, as steps of the book's."""

import numpy as np

from tdsim.errors import InputError
from tdsim.given import steps as form
from tdsim.given.steps import PER_STEP, Steps, packed
from tdsim.kernel.part import NONE
from tdsim.model.layouts import BlackjackLayout, Hand
from tdsim.model.world import World


def has_gymnasiums_hands(steps: Steps, world: World) -> bool:
    layout = world.layout
    return isinstance(layout, BlackjackLayout) and any(
        map(layout.gymnasiums_hand, steps.state_names)
    )


def as_in_the_book(steps: Steps) -> Steps:
    """Hands below 12 are part of the deal, and a game ends in an ending, not in a hand.

    No later hand leads back below 12, so leaving those steps out changes no other estimate.
    """
    hands = [BlackjackLayout.gymnasiums_hand(name) for name in steps.state_names]
    here, there = steps.column("state"), steps.column("next_state")
    totals = np.array([*(hand.total if hand else BlackjackLayout.TOTALS[0] for hand in hands), 0])
    said = steps.column("ending")
    is_over = (here == there) | (totals[there] > 21) | np.isin(said, (form.TERMINATED, form.DONE))
    arrays = {**steps.arrays, "next_state": np.where(is_over, np.int32(NONE), there)}
    kept = totals[here] >= BlackjackLayout.TOTALS[0]
    if not kept.any():
        raise InputError(f"{steps.short}: No step starts from a hand of 12 or more.")
    arrays |= {name: arrays[name][kept] for name in PER_STEP.keys() & arrays.keys()}

    used = np.setdiff1d(np.union1d(arrays["state"], arrays["next_state"]), [NONE])
    codes = np.full(len(hands) + 1, NONE, np.int32)
    codes[used] = np.arange(len(used))
    arrays |= {name: codes[arrays[name]] for name in ("state", "next_state")}
    names = (_name(hands[code], steps.state_names[code]) for code in used)
    return Steps(steps[:], arrays | {"state_names": packed(names)})


def _name(hand: Hand | None, written: str) -> str:
    return BlackjackLayout.name(hand) if hand else written
