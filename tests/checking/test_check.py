"""`tdtui check`, on the logs of programs that were written without the engine."""

import csv
import json

import gymnasium
import numpy as np
import pytest

import tdsim
from tdsim.checking.check import check_log
from tdtui.cli import check as check_cli
from tdtui.cli import run_command
from tests.checking import programs as p
from tests.checking.cases import RIGHT, TD, WRONG, one_step

ROUNDINGS = {"in full": repr, "2 decimals": "{:.2f}".format, "4 digits": "{:.4g}".format}


def rows_of(case, written=repr, **more):
    rows = []
    case.program(p.maze(case.limit), case.table(), log=lambda **row: rows.append(row), **more)
    for row in rows:
        row |= {k: written(float(row[k])) for k in ("new", "b") if row.get(k) is not None}
    return rows


def saved(rows, path, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({key: 0 for row in rows for key in row}), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def check(tmp_path):
    return lambda rows, settings, world=None: check_log(
        saved(rows, tmp_path / "log.csv"), world, settings
    )


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_is_never_accused(name, rounding, check):
    rows = rows_of(RIGHT[name], ROUNDINGS[rounding])
    verdict = check(rows, RIGHT[name].settings)
    assert verdict.finding is None, str(verdict)
    assert verdict.checked == sum(row.get("new") is not None for row in rows)


@pytest.mark.parametrize("name", ["sarsa", "q-learning", "3-step sarsa", "sarsa(λ)"])
def test_a_log_may_stop_at_any_step(name, check):
    rows = rows_of(RIGHT[name])
    for end in (end for end in range(25, 35) if "state" in rows[end]):
        assert check(rows[:end], RIGHT[name].settings).finding is None


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("name", WRONG)
def test_a_planted_mistake_is_named(name, rounding, check):
    case = WRONG[name]
    verdict = check(rows_of(case, ROUNDINGS[rounding]), case.settings)
    assert verdict.as_dict()["mistake"] == case.mistake, str(verdict)


@pytest.mark.parametrize("bug", ["max-target", "no-discount", "terminal-bootstrap"])
def test_the_line_is_the_first_that_differs_from_the_right_program(bug, check):
    case = one_step("sarsa", bug, init=2, limit=None)
    right, wrong = (
        rows_of(one_step("sarsa", init=2, limit=None), episodes=2),
        rows_of(case, episodes=2),
    )
    row = next(k for k in range(len(right)) if right[k]["new"] != wrong[k]["new"])
    found = check(wrong, case.settings).as_dict()
    assert (found["line"], found["checked"], found["ok"]) == (row + 2, row, False)
    assert found["expected"] == pytest.approx(float(right[row]["new"]))
    assert found["got"] == float(wrong[row]["new"])


def test_a_habit_that_shows_only_late_in_a_long_log(check, monkeypatch):
    monkeypatch.setattr("tdsim.checking.check.SHORT", 2)
    for name in ("q(λ), A′ before", "q(λ) with argmax"):
        assert check(rows_of(RIGHT[name]), RIGHT[name].settings).finding is None


def test_a_reward_too_many(check):
    case = RIGHT["3-step td afterwards"]
    assert check(rows_of(case, extra=1), TD).finding.mistake == "window-length"


@pytest.mark.parametrize(("written", "error"), [(repr, 1e-4), ("{:.2f}".format, 0.02)])
def test_a_stray_number_is_found_and_names_no_mistake(written, error, check):
    rows = rows_of(RIGHT["sarsa"], written)
    rows[50]["new"] = written(float(rows[50]["new"]) + error)
    found = check(rows, RIGHT["sarsa"].settings).as_dict()
    assert (found["line"], found["mistake"]) == (52, None)


def test_on_paper_the_rounded_numbers_are_carried(check):
    value, rows = 0.0, []
    for _ in range(30):
        value = round(value + 0.1 * (1 - value), 2)
        rows.append({"state": "A", "reward": 1, "next_state": "end", "done": 1, "new": value})
    assert abs(value - (1 - 0.9**30)) > 0.005
    assert check(rows, {"alpha": 0.1}).finding is None


def test_rounded_noisy_rewards(check):
    value, rows = 0.0, []
    for reward in np.random.default_rng(0).normal(size=200):
        value += 0.9 * (reward - value)
        rows.append({"state": "A", "reward": f"{reward:.2f}", "next_state": "", "done": True})
        rows[-1]["new"] = f"{value:.4f}"
    assert check(rows, {"alpha": 0.9}).finding is None
    assert check(rows, {"alpha": 0.8}).finding


def test_later_rows_choose_between_mistakes(check):
    """The first wrong number of each of these programs is also the other's."""
    named = set()
    for seed in range(4):
        rows = rows_of(one_step("sarsa", "redrawn-action"), seed=seed, episodes=8)
        whole = check(rows, RIGHT["sarsa"].settings).finding
        assert whole.mistake == "redrawn-action"
        named.add(check(rows[: whole.line], RIGHT["sarsa"].settings).as_dict().get("mistake"))
    assert "max-target" in named


def test_a_log_that_leaves_out_the_updates_at_the_end(check):
    rows = [row for row in rows_of(RIGHT["3-step sarsa"]) if "state" in row]
    verdict = check(rows, RIGHT["3-step sarsa"].settings)
    assert verdict.finding is None and "not in the log" in verdict.remarks[0]


def test_two_tables(check):
    settings = {"algo": "double-q", "alpha": 0.5, "gamma": 0.9}
    for bug in (None, "no-discount"):
        rows = []
        p.double_q(p.maze(9), *np.zeros((2, 6, 3)), lambda rows=rows, **row: rows.append(row), bug)
        assert check(rows, settings).as_dict().get("mistake", False) == (bug or False)
    with pytest.raises(tdsim.InputError, match="needs a column table"):
        check([{k: v for k, v in row.items() if k != "table"} for row in rows], settings)


def test_a_setting_that_was_left_out(check):
    case = RIGHT["every-visit forwards"]
    assert "With --visits every" in str(check(rows_of(case), case.settings | {"visits": None}))


def test_a_method_that_was_left_out(check):
    verdict = check(rows_of(RIGHT["q-learning"]), {"gamma": 0.9})
    assert verdict.remarks[0] == "With --algo q-learning, every update in the log is right."


def test_untried_actions_count_in_the_max(check):
    row = {"state": 0, "action": 0, "reward": -1, "next_state": 0}
    rows = [row | {"new": -0.5}, row | {"new": -0.75}]
    assert check(rows, {"algo": "q-learning"}).finding is None


LEARNERS = [name for name, method in tdsim.METHODS.items() if method.task != "planning"]
MORE = ["sarsa --n 3", "td --n 4 --target left=1,right=2,up=1,down=1", "tree-backup --n 3",
        "mc --visits every", "td-lambda --traces dutch", "sarsa --alpha 1/n"]  # fmt: skip


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("algo", LEARNERS + MORE)
def test_a_trace_is_right(algo, form, tmp_path, capsys):
    settings = ["--size", "3", "--gamma", "0.9", "--algo", *algo.split()]
    run_command(
        ["trace", "grid", *settings, "--steps", "90", "--max-steps", "20", "--format", form]
    )
    (log := tmp_path / "log").write_text(capsys.readouterr().out, encoding="utf-8")
    assert run_command(["check", str(log), "--world", "grid", *settings]) == 0, capsys.readouterr()


def cliff_log(path, **options):
    rows, env = [], gymnasium.make("CliffWalking-v1", max_episode_steps=200)
    p.one_step(env, np.zeros((48, 4)), "sarsa", lambda **r: rows.append(r), episodes=3, **options)
    return str(saved(rows, path, delimiter=";"))


@pytest.mark.parametrize("world", [[], ["--world", "cliff"], ["--world", "gym:CliffWalking-v1"]])
def test_the_command(world, tmp_path, capsys):
    words = [*world, "--algo", "sarsa", "--gamma", "0.9", "--epsilon", "0.3"]
    assert run_command(["check", cliff_log(tmp_path / "a.csv"), *words]) == 0
    assert capsys.readouterr().out.endswith("updates are right.\n")
    assert run_command(["check", cliff_log(tmp_path / "a.csv", first=True), *words]) == 0
    assert "argmax" in capsys.readouterr().out
    log = cliff_log(tmp_path / "b.csv", bug="max-target")
    assert run_command(["check", log, *words, "--format", "json"]) == 1
    assert json.loads(capsys.readouterr().out)["mistake"] == "max-target"


def test_it_opens_the_simulator_at_the_wrong_update(tmp_path, monkeypatch, capsys):
    opened = []
    monkeypatch.setattr(check_cli, "require_terminal", lambda: None)
    monkeypatch.setattr(check_cli, "show", lambda session, _, __, at: opened.append((session, at)))
    rows = rows_of(RIGHT["sarsa"], episodes=10)  # with cut-offs, after which A′ is not seen
    rows[-2]["new"] = 99
    log = str(saved(rows, tmp_path / "log.csv"))
    run_command(["check", log, "--algo", "sarsa", "--gamma", "0.9", "--open", "--format", "json"])
    found, [(session, at)] = json.loads(capsys.readouterr().out), opened
    list(session.timelines[0].go_to(at))
    assert at == found["line"] - 1
    assert session.timelines[0].last.updates[0].new == pytest.approx(found["expected"])


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("state,reward,next_state\nA,1,B", "", "There is no column new"),
        ("state,reward,next_state,new\nA,1,B,", "", "nothing to check"),
        ("state,reward,next_state,new\nA,1,B,x", "", "line 2: new must be a number"),
        ("state,reward,next_state,new\nA,1,B,1", "--algo sarsa", "needs a column action"),
        ("state,reward,next_state,new\nA,1,B,1", "--algo value-iteration", "takes no steps"),
        ("state,reward,next_state,new\nA,1,B,1", "--size 3", "Name the world"),
        ("state,reward,next_state,new\nA,0,C,1", "--world random-walk", "line 2"),
        ("state,reward,next_state,update_state,new\nA,1,B,Z,1", "", "line 2: Unknown state 'Z'"),
        ("s,a,r,s2,new\nA,x,1,B,0.5\nB,x,1,A,0.5\nA,x,1,B,9", "--algo dyna-q", "no planning"),
    ],
)
def test_bad_input(text, words, message, tmp_path, capsys):
    (log := tmp_path / "log.csv").write_text(text)
    assert run_command(["check", str(log), *words.split()]) == 2
    assert message in capsys.readouterr().err
