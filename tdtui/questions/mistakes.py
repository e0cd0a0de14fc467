"""The wrong numbers that students give for an update, each with its name."""

from collections.abc import Iterator

from tdtui.questions.answers import Mistake
from tdtui.questions.lookahead import NextUpdate


def _slips(ahead: NextUpdate) -> Iterator[Mistake]:
    """Those of someone who has the right target, and goes wrong in the last line."""
    update, change = ahead.update, ahead.update.new - ahead.update.old
    yield Mistake(update.old, "left it unchanged")
    yield Mistake(-update.new, "lost the sign")
    if ahead.step.backup:
        return
    yield Mistake(update.target, "gave the target")
    yield Mistake(change, "gave only the change")
    yield Mistake(update.old - change, "subtracted the change")
    if update.trace is None:
        added = update.alpha * update.rho * update.target
        yield Mistake(update.old + added, "left the old value out of the error")
    elif update.trace and update.correction is None:
        yield Mistake(update.old + change / update.trace, "left out the trace")


def mistakes_in(ahead: NextUpdate) -> tuple[Mistake, ...]:
    """Where several give one number, the earlier is the likelier."""
    new = ahead.update.new
    return tuple(each for each in _slips(ahead) if abs(each.value - new) > 1e-9 * abs(new))
