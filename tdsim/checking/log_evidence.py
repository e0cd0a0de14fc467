"""Holds the numbers in a log against the updates that fall due, step by step."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from tdsim.checking.diagnosis import NOISE, Mismatch, with_strays_paired
from tdsim.checking.log import Claim, Fitting
from tdsim.checking.replay import Replay
from tdsim.checking.student import UNUSED, Student, Transition, Write
from tdsim.given.steps import Steps, packed
from tdsim.kernel.experience import GOES_ON


class Slack(NamedTuple):
    """How far an update may be off because what it was made from is rounded in the log."""

    roundings: float = 1.0  # times the new value's own
    fixed: float = 0.0
    of_change: float = 0.0


@dataclass(frozen=True)
class LogEvidence:
    """One way to read a log."""

    log: Fitting
    own_rows: bool  # an update stands in the row of the step that it is for, however late it came
    incomplete: bool  # an update that is not in the log was made all the same
    carried: bool  # the rounded numbers were used for the next updates, as on paper
    slack: Slack
    next_actions: dict[int, int] = field(default_factory=dict)  # each unseen A′ that fits, by step

    def __len__(self) -> int:
        return len(self.log)

    def judge(self, replay: Replay) -> list[Mismatch]:
        told, claims = self.log.step(replay.item), self.log.claims_at(replay.item)
        replay.student.later_reward = self.log.later_reward(replay.item)
        if (readings := replay.readings(told)) is None:
            return self._attempt(claims, replay, told)
        if claims and not replay.settings.method.keeps_episode:
            readings = [each for each in readings if each.ending != UNUSED]
        chosen, mismatches = replay.step_as_best(readings, partial(self._attempt, claims))
        if type(replay.student) is Student and chosen.next_action != told.next_action:
            self.next_actions[replay.item] = chosen.next_action
        return mismatches

    def steps_as_read(self) -> Steps:
        """With the next actions that were guessed, without which Sarsa would learn less."""
        steps, world = self.log.claims.steps_taken, self.log.world
        ahead, names = steps.column("next_action").copy(), list(steps.action_names)
        for step, action in self.next_actions.items():
            name = world.action_name(self.log.step(step).next_state, action)
            names += [name] * (name not in names)
            ahead[step] = names.index(name)
        return Steps(
            steps[:], {**steps.arrays, "next_action": ahead, "action_names": packed(names)}
        )

    def _attempt(self, claims: list[Claim], replay: Replay, told: Transition) -> list[Mismatch]:
        item, student, lines = replay.item, replay.student, self.log.claims.log.sheet.lines
        start, waiting = item - student.t, student.window.oldest
        student.written_to = tuple([claim.entry for claim in claims])
        pairs: list[tuple[Write, Claim | None, bool]] = []
        queues: defaultdict[int, deque[Claim]] = defaultdict(deque)
        for claim in () if self.own_rows else claims:
            queues[claim.entry].append(claim)

        def listen(write: Write) -> float | None:
            own = self.log.claims_at(start + write.time) if self.own_rows else queues[write.entry]
            if not own or own[0].entry != write.entry:
                pairs.append((write, None, False))
                return None
            claim = own[0]
            del own[0]
            fits = self._fits(claim, write.new, write.old, told.reward)
            pairs.append((write, claim, fits))
            if not fits or self.carried:
                return claim.value if fits else None
            return min(max(write.new, claim.value - claim.rounding), claim.value + claim.rounding)

        replay.step(told, listen)
        left = [claim for queue in queues.values() for claim in queue]
        if self.own_rows and told.ending != GOES_ON:
            matched = {claim for _, claim, _ in pairs}
            later = (self.log.claims_at(each) for each in range(start + waiting, item + 1))
            left = [claim for each in later for claim in each if claim not in matched]
        if not left and all([fits for _, _, fits in pairs]):  # noqa: C419 (a list is quicker)
            return []

        def stands(claim: Claim) -> bool:
            """A row may simply show its entry as the step leaves it."""
            return self._fits(claim, replay.values[claim.entry], claim.value, told.reward)

        wrong, untouched, olds = [], [], dict[int, float]()
        at_the_end = replay.settings.method.keeps_episode
        for place, (write, found, fits) in enumerate(pairs):
            olds.setdefault(write.entry, write.old)
            if found and not (fits or (at_the_end and stands(found))):
                line = int(lines[found.row])
                wrong.append(Mismatch(write.entry, write.new, found.value, item, place, line))
            elif not found and not self.incomplete and self._shows(write):
                line = self.log.claims.last_line(start + write.time if self.own_rows else item)
                untouched.append(Mismatch(write.entry, write.new, None, item, place, line))
        for claim in left:
            was = olds.get(claim.entry)
            if not stands(claim) and (was is None or not self._fits(claim, was, was, 0.0)):
                value, line = replay.values[claim.entry], int(lines[claim.row])
                wrong.append(Mismatch(claim.entry, value, claim.value, item, line=line))
        mismatches = with_strays_paired(wrong + untouched, untouched)
        return sorted(mismatches, key=lambda each: each.line)

    def _fits(self, claim: Claim, value: float, old: float, reward: float) -> bool:
        roundings, fixed, of_change = self.slack
        allowed = claim.rounding * roundings + fixed + of_change * abs(value - old)
        return abs(claim.value - value) <= allowed + NOISE * (
            1 + abs(value) + abs(old) + abs(reward)
        )

    def _shows(self, write: Write) -> bool:
        """An update that changes nothing that the log could show may be left out of it."""
        least = self.log.claims.finest_rounding + NOISE * (1 + abs(write.old))
        return abs(write.new - write.old) > least
