"""The gambler's problem: stake on the toss of a coin until the capital is 0 or reaches the goal."""

import numpy as np

from tdsim.model.layouts import GamblerLayout
from tdsim.model.world import OutcomeTable, World


def gambler(size: int, heads: float, description: str) -> World:
    """`size` is the goal. A stake of 0 is left out: at γ = 1 it would tie with the best."""
    layout, capitals, stakes = GamblerLayout(size, heads), np.arange(size + 1), size // 2
    offered = np.arange(stakes) < np.minimum(capitals, size - capitals)[:, None]
    capital, action = np.nonzero(offered)
    after = np.concatenate([capital + (action + 1), capital - (action + 1)])  # heads, then tails
    return World(
        name="gambler",
        title=f"Gambler's problem, heads {heads:g}",
        description=description,
        states=layout.state_names(),
        action_names=tuple(str(stake) for stake in range(1, stakes + 1)),
        action_ids=np.where(offered, np.arange(stakes), -1),
        start=(capitals == size // 2).astype(float),
        table=OutcomeTable(
            pair=np.tile(capital * stakes + action, 2),
            next_state=after,
            reward=(after == size).astype(float),
            reward_sd=np.zeros(len(after)),
            ends=(after == 0) | (after == size),
            probability=np.repeat([heads, 1 - heads], len(capital)),
        ),
        defaults={"algo": "value-iteration", "alpha": 0.1},
        layout=layout,
    )
