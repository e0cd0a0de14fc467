import csv
import json

import pytest

import tdsim
from tdtui.cli import run_command


@pytest.fixture
def tdtui(capsys):
    def run(command, status=0):
        assert run_command(command.split()) == status
        return capsys.readouterr()

    return run


def test_a_trace_line_has_the_promised_fields(tdtui):
    out, err = tdtui("trace windy --algo sarsa --actions right,up --steps 1 --format jsonl")
    update = {
        "state": "r3c0",
        "action": "right",
        "old": 0,
        "target": -1,
        "rho": 1,
        "alpha": 0.5,
        "new": -0.5,
    }
    assert json.loads(out) == {
        "episode": 1, "t": 0, "state": "r3c0", "action": "right", "reward": -1,
        "next_state": "r3c1", "next_action": "up", "terminated": False, "truncated": False,
        "b": 0.25, "pi": 0.25, "td_error": -1, "explored": False, "updates": [update],
    }  # fmt: skip
    assert err == ""


def test_every_trace_format_shows_every_update(tdtui):
    """The chain's last three values after three episodes are 0.001, 0.028 and 0.271."""
    rows = list(csv.DictReader(tdtui("trace chain --episodes 3 --format csv").out.splitlines()))
    assert [float(row["new"]) for row in rows[-3:]] == pytest.approx([0.001, 0.028, 0.271])
    table = tdtui("trace chain --episodes 3").out.splitlines()
    assert (len(rows), len(table), table[-1].split()[-1]) == (30, 31, "0.271")
    markdown = tdtui("trace chain --episodes 3 --format markdown").out.splitlines()
    assert (len(markdown), markdown[-1][-9:]) == (32, "| 0.271 |")


@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_every_method_works_through_trace_and_run(tdtui, algo):
    trace = tdtui(f"trace random-walk --algo {algo} --episodes 3 --format jsonl").out.splitlines()
    result = json.loads(tdtui(f"run random-walk --algo {algo} --episodes 3 --format json").out)
    episodes = [json.loads(line)["episode"] for line in trace]
    assert result["length"] == [episodes.count(number) for number in (1, 2, 3)]
    assert ("rmse" in result) == (tdsim.METHODS[algo].task != "control")
    for command in ("trace", "run", "trace --format markdown", "run --format csv"):
        assert tdtui(f"{command} random-walk --algo {algo} --episodes 3").out


def test_run_gives_means_and_errors(tdtui):
    result = json.loads(
        tdtui("run chain --size 2 --episodes 1 --runs 4 --gamma 0.5 --format json").out
    )
    assert (result["steps"], result["truncated"], result["length"], result["length_se"]) == (
        8,
        0,
        [2],
        [0],
    )
    assert (result["return"], result["reward"]) == ([0.5], [1])
    assert result["rmse"] == pytest.approx([((0.5**2 + 0.9**2) / 2) ** 0.5])


def test_a_sweep_lists_each_combination(tdtui):
    command = "run grid --episodes 2 --sweep algo=sarsa,q-learning --sweep n=1,2"
    found = [each["settings"] for each in json.loads(tdtui(f"{command} --format json").out)]
    assert [(s["algo"], s.get("n")) for s in found] == [
        ("sarsa", 1),
        ("sarsa", 2),
        ("q-learning", None),
    ]
    assert len(tdtui(f"{command} --format csv").out.splitlines()) == 7
    assert "q-learning" in tdtui(command).out


def test_cut_offs_are_reported(tdtui):
    for command in ("run", "trace"):
        assert (
            "2 episodes cut off after 5 steps"
            in tdtui(f"{command} windy --episodes 2 --max-steps 5").err
        )


def test_solve(tdtui):
    result = json.loads(tdtui("solve cliff --format json").out)
    assert (result["start_value"], result["values"]["r2c11"]) == (-13, -1)
    assert (result["policy"]["r3c0"], result["policy"]["r0c0"]) == (["up"], ["right", "down"])
    assert "start value -6146.307" in tdtui("solve windy --target random").out
    rows = csv.DictReader(tdtui("solve random-walk --target random --format csv").out.splitlines())
    assert [float(row["value"]) * 6 for row in rows] == pytest.approx([0, 1, 2, 3, 4, 5, 0])


def test_list_names_everything(tdtui):
    words = tdtui("list").out.split()
    assert all(
        name in words for name in (*tdsim.world_names(), *tdsim.METHODS, "n-step", "bootstrapping")
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("wndy", "Did you mean 'windy'?"),
        ("tarce windy", "Did you mean 'trace'?"),
        ("windy --algo srsa", "Did you mean 'sarsa'?"),
        ("windy --alpah 1", "--alpha"),
        ("windy --vs qlearning", "Did you mean 'q-learning'?"),
        ("--algo sarsa", "Name a world"),
        ("windy", "needs a terminal"),
        ("trace windy --alpha nan", "alpha must be"),
        ("trace windy --gamma 1.5", "gamma must be a number from 0 to 1"),
        ("trace windy --n 1000000000", "from 1 to 1,024"),
        ("trace windy --steps -3", "steps must be"),
        ("trace windy --algo q-learning --n 2", "q-learning does not use n"),
        ("trace windy --behavior greedy --target random", "does not cover"),
        ("trace windy --format xml", "'xml' is not one of"),
        ("run windy --episodes 0", "episodes must be"),
        ("run windy --sweep n", "A sweep looks like"),
        ("run windy --sweep n=1,x", "n must be"),
        ("run windy --algo td-lambda --alpha 1 --lambda 1", "diverged"),
        ("solve windy --target up=1", "never ends"),
        ("solve teleport --gamma 1", "infinite"),
        ("open nowhere.tdrun", "Cannot read nowhere.tdrun"),
        ("solve nowhere.toml", "nowhere.toml"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(tdtui, command, cause):
    out, err = tdtui(command, 2)
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_names_are_not_formulas_or_markdown(tdtui, tmp_path):
    path = tmp_path / "w.toml"
    path.write_text(
        'states = ["=1+1", "a|*b*"]\nstart = "=1+1"\n'
        'transitions = [{ state = "=1+1", action = "@go", to = "a|*b*", reward = -1 }]'
    )
    row = next(csv.DictReader(tdtui(f"trace {path} --steps 1 --format csv").out.splitlines()))
    assert (row["state"], row["action"], row["reward"]) == ("'=1+1", "'@go", "-1.0")
    assert "'=1+1,-1.0,'@go" in tdtui(f"solve {path} --format csv").out
    assert r"a\|\*b\*" in tdtui(f"trace {path} --steps 1 --format markdown").out
