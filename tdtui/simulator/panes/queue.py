"""The "Queue" pane of prioritised sweeping: the entries that wait for an update, in turn."""

import numpy as np

from tdtui.simulator.panes.pane import Gloss, Need, Pane, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import Row, ledger
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.symbols import entry, num


def _waiting(subject: Subject, most: int) -> tuple[int, list[Row]]:
    """How many wait, and the first of them with their priorities."""
    world, queue = subject.learner.world, subject.learner.tables.queue
    if queue is None:
        return 0, []
    states, actions = np.nonzero(queue)
    first = np.argsort(-queue[states, actions], kind="stable")[:most]
    rows = [
        Row(
            entry(world.states[s], world.action_name(s, a)),
            num(queue.item(s, a), 3),
            subject.palette.text,
        )
        for s, a in zip(states[first].tolist(), actions[first].tolist(), strict=True)
    ]
    return len(states), rows


def _draw(canvas: Canvas, subject: Subject) -> None:
    total, rows = _waiting(subject, max(0, canvas.height - 1))
    texts = (f"{total:,} waiting, by |δ|", f"{total:,} waiting") if total else ("empty",)
    ledger(
        titled(canvas, subject, "Queue", wordings(subject.palette.dim, *texts)),
        subject.palette,
        rows,
    )


def _explain(subject: Subject) -> list[Gloss]:
    glosses = [
        Gloss(
            "Entries wait here, the one with the largest error first. "
            "When one changes, those that lead to it join the queue."
        )
    ]
    return glosses + [
        Gloss(f"Next in turn. Its target is {row.value} away.", row.label)
        for row in _waiting(subject, 1)[1]
    ]


QUEUE = Pane(
    "queue", _draw, lambda _: Need(5, 2.5, 2, 14), _explain,
    lambda subject: subject.learner.tables.queue is not None,
)  # fmt: skip
