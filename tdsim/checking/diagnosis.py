"""Finds the first wrong update in what a program did, and the mistakes that would explain it."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tdsim.checking.mistakes import MISTAKES, IntegerTable
from tdsim.checking.replay import Replay
from tdsim.checking.student import Student
from tdsim.kernel.agent import ValueTooLargeError
from tdsim.kernel.part import NONE

EARLIER, LATER = 300, 3000  # items before and after a fault, by which mistakes are ranked
NOISE = 1e-6  # of the numbers in an update; a table of float32 stays within it


class Mismatch(NamedTuple):
    entry: int
    expected: float
    got: float | None  # None if the log does not have the update
    step: int  # from 0
    update: int = NONE  # its place among that step's updates; NONE if none was due
    line: int = 0
    instead: int = NONE  # the entry that got `got`, if it is another


class Fault(NamedTuple):
    item: int
    mismatches: list[Mismatch]  # the first is the one to show. None at all if the run diverged.


class Evidence(Protocol):
    """What a program did, as one way of reading it has it: a log, or looks at a table."""

    def __len__(self) -> int: ...

    def judge(self, replay: Replay) -> list[Mismatch]:
        """Take the replay through its next item, and leave it with the program's own values."""


def first_fault(evidence: Evidence, replay: Replay, stop: int) -> Fault | None:
    for item in range(replay.item, min(stop, len(evidence))):
        try:
            mismatches = evidence.judge(replay)
        except ValueTooLargeError:
            return Fault(item, [])
        replay.item = item + 1
        if mismatches:
            return Fault(item, mismatches)
    return None


def with_strays_paired(mismatches: list[Mismatch], untouched: list[Mismatch]) -> list[Mismatch]:
    """An update that was not made, and a change that was not due, are one misplaced update."""
    strays = [each for each in mismatches if each.update == NONE]
    if not (strays and untouched):
        return mismatches
    due, stray = untouched[0], strays[0]
    paired = due._replace(got=stray.got, line=stray.line, instead=stray.entry)
    return [paired, *(each for each in mismatches if each not in (due, stray))]


class Suspect(NamedTuple):
    reach: int  # the first item after the fault that it does not explain
    explains_earlier: bool
    mistake: type[Student]


@dataclass(frozen=True)
class Diagnosis:
    evidence: Evidence
    fault: Fault
    before: Replay  # just before the fault
    suspects: list[Suspect]  # the likeliest mistakes that give the wrong number, if any do

    @property
    def reach(self) -> int:
        return self.suspects[0].reach if self.suspects else self.fault.item

    @property
    def explains_all(self) -> bool:
        """Whether one mistake explains everything after the fault, as far as it was followed."""
        return bool(self.suspects) and self.reach in (len(self.evidence), self.fault.item + LATER)

    @property
    def rank(self) -> tuple[int, int, int]:
        """Of several readings of one program, the one that explains the most is shown."""
        return self.reach, self.fault.item, -len(self.fault.mismatches)

    def settle_ties(self, *, has_integers: bool) -> None:
        """The kind of the program's numbers says whether to blame its table first, or last."""
        self.suspects.sort(key=lambda each: (each.mistake is IntegerTable) != has_integers)

    def recorded(self) -> Replay:
        """After the fault, with the record of the step that went wrong."""
        replay = self.before.copy()
        replay.recorded_step = self.fault.mismatches[0].step
        self.evidence.judge(replay)
        return replay


def diagnose(evidence: Evidence, start: Replay, fault: Fault) -> Diagnosis:
    earlier = start.copy()
    first_fault(evidence, earlier, fault.item - EARLIER)
    before = earlier.copy()
    first_fault(evidence, before, fault.item)
    suspects = []
    for mistake in MISTAKES if fault.mismatches else ():
        for way in mistake.ways(start.settings):
            for origin in (earlier, before):
                if reach := _reach(evidence, origin.mistaken(mistake, way), fault):
                    suspects.append(Suspect(reach, origin is earlier, mistake))
                    break
    best = max((each[:2] for each in suspects), default=None)
    likeliest = dict.fromkeys(each for each in suspects if each[:2] == best)
    return Diagnosis(evidence, fault, before, list(likeliest))


def _reach(evidence: Evidence, replay: Replay, fault: Fault) -> int:
    """0 unless the mistake gives the wrong number."""
    stop, shown = min(len(evidence), fault.item + LATER), fault.mismatches[0]
    if (own := first_fault(evidence, replay, stop)) is None:
        return stop
    if own.item != fault.item:
        return own.item if own.item > fault.item else 0
    # It may give the number on one line, and not those of the same step's other lines.
    has_own_line = shown.line and shown.got is not None and own.mismatches
    return (
        fault.item + 1 if has_own_line and shown.line not in (m.line for m in own.mismatches) else 0
    )
