"""Checks a log. It is right if there is any reasonable way to read it in which it is."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from tdsim.checking.diagnosis import Diagnosis, Fault, diagnose, first_fault
from tdsim.checking.finding import ALPHA_BY_EPISODE, Finding, paragraph, settings_line
from tdsim.checking.log import Claims, Fitting, read_log
from tdsim.checking.log_evidence import LogEvidence, Slack
from tdsim.checking.replay import Replay, habits_for, refuse_unfollowable
from tdsim.checking.ties import tie_remark
from tdsim.errors import InputError
from tdsim.given.blackjack import has_gymnasiums_hands
from tdsim.given.fitting import fitted
from tdsim.given.steps import Steps
from tdsim.kernel.part import NONE
from tdsim.methods.catalogue import METHODS, SETTINGS
from tdsim.methods.explanation import Family, Task
from tdsim.model.world import World
from tdsim.runtime.settings import resolve
from tdsim.settings.values import Settings
from tdsim.worlds.implied import implied_world

USUAL_ACTIONS = 9  # a short log may lack some of a world's actions, up to so many in all
SHORT = 2000  # steps
COARSE = 0.01  # a rounding of one decimal is more, and one of two is less


@dataclass(frozen=True)
class Verdict:
    world: World
    settings: Settings
    evidence: LogEvidence
    checked: int  # the updates before the first wrong one, or all
    finding: Finding | None = None
    later: str = ""
    remarks: list[str] = field(default_factory=list)

    @property
    def given(self) -> dict[str, str]:
        """What replays the log's steps in the simulator."""
        return {**self.settings.given, "experience": self.evidence.steps_as_read()}

    def as_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {"ok": self.finding is None, "checked": self.checked}
        if found := self.finding:
            got = found.got if found.got is not None and abs(found.got) < float("inf") else None
            result |= {"line": found.line, "expected": found.expected, "got": got}
            result |= {"mistake": found.mistake, "step": found.number}
        return result | {"remarks": self.remarks}

    def __str__(self) -> str:
        parts = [paragraph(f"Checked as {settings_line(self.settings)}.")]
        if found := self.finding:
            before = {0: "", 1: " The one before it is right."}.get(
                self.checked, f" The {self.checked:,} before it are right."
            )
            parts.append(f"The first wrong update is on line {found.line}.{before}")
            parts += [found.arithmetic("The log"), *map(paragraph, found.causes(self.later))]
        else:
            one = self.checked == 1
            parts.append(
                "The update is right." if one else f"All {self.checked:,} updates are right."
            )
        return "\n\n".join([*parts, *map(paragraph, self.remarks)])


def check_log(source: object, world: World | None, given: Mapping[str, Any]) -> Verdict:
    """`source` is a path or a table. Without a world, the log's own states and actions serve."""
    given = {name: value for name, value in given.items() if value is not None}
    refuse_unfollowable({"algo": world.defaults.get("algo", "td") if world else "td"} | given)
    claims = Claims.of(read_log(source))
    if world and has_gymnasiums_hands(claims.log.steps, world):
        # The program's table has hands that this world lacks, so the log's own names must serve.
        given = {**world.defaults, **given}
        world = None
    best: Diagnosis | None = None
    is_complete = False  # a long log has had a row for every update, up to its fault
    for evidence, start in _readings(claims, world, given):
        if evidence.incomplete and is_complete:
            continue
        fault, recent = _followed(evidence, start)
        explained = bool(best and best.explains_all)
        if fault is None or not fault.mismatches:
            # Updates that are missing from the log were made only if later rows show it.
            if not (evidence.incomplete and explained):
                return _right(evidence, start, fault.item if fault else len(evidence), best)
            continue
        if best is None or fault.item >= (best.reach if explained else best.fault.item):
            diagnosis = diagnose(evidence, recent, fault)
            if best is None or diagnosis.rank > best.rank:
                best, origin = diagnosis, start
        is_long = fault.item > SHORT and not (evidence.own_rows or evidence.incomplete)
        is_complete = is_long and all(each.got is not None for each in fault.mismatches)
    assert best
    return _wrong(best, origin, given)


def _followed(evidence: LogEvidence, start: Replay) -> tuple[Fault | None, Replay]:
    """The first fault, and a replay from a while before it."""
    replay, earlier, later = start.copy(), start, start
    while not (fault := first_fault(evidence, replay, replay.item + SHORT)):
        if replay.item == len(evidence):
            break
        earlier, later = later, replay.copy()
    return fault, earlier


def _worlds(steps: Steps, world: World | None) -> Iterator[World]:
    """A log does not say which actions a state has, and the untried ones count in max Q."""
    if world:
        yield world
        return
    names = steps.action_names
    numbered = bool(names) and all(name.isdecimal() and len(name) < 3 for name in names)
    count = max(map(int, names)) + 1 if numbered else 0
    yield implied_world(steps, tuple(map(str, range(count))) or names)
    if len(names) > 1 or count > 1:
        yield implied_world(steps)
    for more in range(count + 1, USUAL_ACTIONS + 1) if numbered and steps.size < SHORT else ():
        yield implied_world(steps, tuple(map(str, range(more))))


def _readings(
    claims: Claims, named: World | None, given: Mapping[str, Any]
) -> Iterator[tuple[LogEvidence, Replay]]:
    for index, world in enumerate(_worlds(claims.log.steps, named)):
        with contextlib.suppress(*[InputError] * (index > 0)):
            log, start = _prepared(claims, world, given)
            for habits in habits_for(start.settings):
                for evidence in _layouts(log, start.settings):
                    yield evidence, start.with_habits(habits)
        settings = start.settings
        reads_pi = settings.explanation.uses_ratios or "V̄" in str(settings.explanation)
        reads_max = settings.method.learns_greedy
        if not (reads_pi or (reads_max and index < 2)):  # to a max, one more action is enough
            return


def _prepared(claims: Claims, world: World, given: Mapping[str, Any]) -> tuple[Fitting, Replay]:
    steps = claims.steps_taken
    limit = {"max_steps": fitted(steps, world).steps_needed + 1}  # a short one saves memory
    settings = resolve(world, limit | dict(given) | {"experience": steps})
    learns_q = settings.method.task is Task.CONTROL
    if learns_q and not steps.action_names:
        raise InputError(f"{steps[:]}: {settings.algo} needs a column action.")
    start = Replay(world, settings)
    if start.two_tables and claims.log.sheet.blank("table").all():
        raise InputError(
            f"{steps[:]}: {settings.algo} has two tables, so the log needs a column table that "
            "says which one each row updates, 1 or 2."
        )
    return Fitting(claims, world, learns_q, start.two_tables), start


def _layouts(log: Fitting, settings: Settings) -> Iterator[LogEvidence]:
    claims, explanation = log.claims, settings.explanation
    layouts = [(False, False), (False, True)]  # own rows, and incomplete
    if not claims.name_entries and (settings.n > 1 or settings.method.keeps_episode):
        layouts = [(True, False), (False, True), (True, True)]
    elif not claims.name_entries and explanation.family is Family.TRACES:
        layouts = [(False, True)]
    roundings = [(False, Slack()), (True, Slack())][: 1 + (claims.finest_rounding > 1e-9)]
    b_rounding = claims.b_rounding * explanation.uses_ratios
    if claims.reward_rounding or b_rounding:
        terms = settings.max_steps if settings.method.keeps_episode else settings.n
        gain = 4 if explanation.uses_ratios or explanation.family is Family.TRACES else 1
        slack = Slack(3 * gain, gain * terms * claims.reward_rounding, 2 * terms * b_rounding)
        roundings.append((False, slack))
    for layout, rounding in product(layouts, roundings):
        yield LogEvidence(log, *layout, *rounding)


def _remarks(log: Fitting, start: Replay) -> list[str]:
    alpha = ALPHA_BY_EPISODE * start.student.habits.alpha_by_episode
    return list(filter(None, [alpha, tie_remark(start, map(log.step, range(len(log))))]))


def _coarse_rounding(evidence: LogEvidence, start: Replay) -> Iterator[str]:
    """A wrong program may write only short numbers such as 0.5, which then look rounded."""
    if evidence.log.claims.finest_rounding < COARSE:
        return
    exact = replace(evidence, carried=True, slack=Slack(0.0), next_actions={})
    fault = first_fault(exact, start.copy(), SHORT)
    if fault and fault.mismatches and (first := fault.mismatches[0]).got is not None:
        yield (
            f"Line {first.line} is right only if it is rounded: it has {first.got:g} for "
            f"{first.expected:g}. So few digits can hide a mistake. If your program does not "
            "round, this is the first wrong update."
        )


def _right(evidence: LogEvidence, start: Replay, stop: int, other: Diagnosis | None) -> Verdict:
    log, claims = evidence.log, evidence.log.claims
    remarks = [*_coarse_rounding(evidence, start), *_remarks(log, start)]
    if stop < len(log):
        remarks.append(f"The values diverge on {claims.log.steps.place(stop)}, so the check stops.")
    if evidence.incomplete and other:
        remarks.append("Some updates are not in the log. They were taken to have been made.")
    if log.redrawn.size and start.student.draws_ahead and not start.settings.method.keeps_episode:
        remarks.append(
            f"On {claims.log.steps.place(log.redrawn[0])}, next_action is not the action that is "
            "taken next. No number shows it yet, but this method must take the A′ that it used."
        )
    checked = int(claims.firsts[stop])
    return Verdict(start.world, start.settings, evidence, checked, remarks=remarks)


def _wrong(diagnosis: Diagnosis, start: Replay, given: Mapping[str, Any]) -> Verdict:
    assert isinstance(diagnosis.evidence, LogEvidence)
    log, settings, item = diagnosis.evidence.log, start.settings, diagnosis.fault.item
    claims, wrong = log.claims, diagnosis.fault.mismatches[0]
    sheet = claims.log.sheet
    lines = sheet.lines[claims.rows]
    checked = int(lines.searchsorted(wrong.line))
    here = min(checked, len(lines) - 1)
    written = sheet.columns["new"].texts.tolist()
    diagnosis.settle_ties(has_integers=not any("." in text or "," in text for text in written))
    found = Finding.of(diagnosis, claims.rounding[here], log.step(item).next_action == NONE)
    if settings.explanation.extra_updates and (item or not found.update or found.update.planned):
        raise InputError(
            f"{settings.algo} replays steps in an order of its own, which a log cannot be held "
            "to. Check the real steps alone: run your program with no planning, and give "
            "--algo q-learning."
        )
    later = int(claims.firsts[diagnosis.reach] - claims.firsts[item + 1])
    whole = diagnosis.explains_all
    sentence = f" It also fits {'all ' * whole}the next {later:,} rows." if later > 1 else ""
    remarks = _remarks(log, start)
    old = sheet.numbers("old")[claims.rows[here]]
    if found.update and not found.mistakes and abs(old - found.update.old) > 0.01:
        remarks.insert(0, f"The log's old value is {old:g}. If your table starts so, give --init.")
    if not diagnosis.explains_all and item < SHORT:
        remarks[:0] = _other_settings(log, start, given)
    return Verdict(start.world, settings, diagnosis.evidence, checked, found, sentence, remarks)


def _other_settings(log: Fitting, start: Replay, given: Mapping[str, Any]) -> Iterator[str]:
    """A setting that differs from its default is easily left out of the command."""
    method = start.settings.method
    learners = [m.name for m in METHODS.values() if m.task is not Task.DYNAMIC_PROGRAMMING]
    usual = {"algo": learners, "gamma": ("0.9", "0.95", "0.99", "1"), "epsilon": ("0.05", "0.2")}
    for name in sorted(method.settings - given.keys()):
        setting = SETTINGS[name]
        words = method.words.get(name, setting.suggestions) if setting.metavar == "KIND" else ()
        for word in usual.get(name, words):
            with contextlib.suppress(InputError):
                readings = _readings(log.claims, start.world, {**given, name: word})
                if any(not first_fault(evidence, each, len(log)) for evidence, each in readings):
                    yield f"With --{setting.label} {word}, every update in the log is right."
                    return
