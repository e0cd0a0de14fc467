"""Steps in every form, held against a world or the one that they imply."""

import io

import pandas as pd
import pytest

from tdsim import InputError, load_world
from tdsim.given.fitting import fitted
from tdsim.given.reading import read_log, read_steps
from tdsim.worlds.implied import implied_world
from tests.given.support import PREDICTOR, ROOMS

ROOM_STEPS = (
    "hall east -1 lab|lab exit 8 out.|" * 2 + "hall east -1 stairs|stairs exit -4 out."
).split("|")
HEAD = "state,action,reward,next_state"


def understood(source, world=None):
    """A step that terminates ends in a full stop, and one that is cut off in a slash."""
    steps = read_steps(source)
    world = load_world(world) if world else implied_world(steps)
    fit, names = fitted(steps, world), world.states
    return [
        f"{names[s]} {world.action_name(s, a)} {r:g} {names[there]}{['', '.', '/'][ending]}"
        for s, a, r, there, ending in zip(
            fit.states, fit.actions, fit.rewards, fit.next_states, fit.endings, strict=True
        )
    ]


def rooms():
    return pd.read_csv(io.StringIO(ROOMS))


@pytest.mark.parametrize(
    "text",
    [
        ROOMS,
        "Three episodes\n\n" + ROOMS.upper()[:44] + ROOMS[44:].replace("\n", "\r\n"),
        rooms().astype({"done": bool, "reward": float}).to_csv(sep=";", decimal=","),
        rooms().drop(columns="episode").to_csv(index=False),
        rooms().drop(columns="done").to_csv(index=False),
        rooms().drop(columns=["episode", "done"]).to_csv(index=False),
        rooms().to_json(orient="records", lines=True),
        ROOMS.replace("state,action,reward,next_state,done", "S,A,R,S',terminated"),
        ROOMS.replace("1,hall,east", "1,Hall.,EAST"),
        ROOMS.replace("1,lab,exit", ",lab,exit").replace("3,stairs", ",stairs"),
        "hall, east, -1, lab, exit, 8, out\n" * 2 + "hall, east, −1, stairs, exit, -4, out\n",
        "Week 3 quiz\n# by hand\n"
        + "Episode 1: hall, east, -1, lab, exit, +8, out\n\nhall east -1 lab exit 8 out\n"
        + "hall;east;-1,0;stairs;exit;-4;out;;\n",
        "Episode 1: (hall, east, -1, lab, exit, 8, out)\n[hall, east, -1, lab, exit, 8, out],\n"
        + "(hall east -1 stairs exit -4 out)\n",
        '"hall"," east"," -1"," lab"," exit"," 8"," out"\n' * 2
        + "hall, east, -1, stairs, exit, -4, out\n",
    ],
)
def test_every_form_gives_the_same_steps(file, text):
    assert understood(file(text)) == ROOM_STEPS


def test_steps_from_python():
    assert understood(rooms()) == understood(rooms().to_dict("records")) == ROOM_STEPS
    assert understood(rooms().itertuples()) == ROOM_STEPS
    assert understood(["Episode 1: (B, 1)", "B, 0"]) == ["B go 1 end.", "B go 0 end."]
    with pytest.raises(InputError, match=r"row 1: .*Name them, as in pd.DataFrame"):
        read_steps([("A", "right", 1, "B")])


def test_the_books_form_needs_no_actions_and_no_terminal_state(file):
    steps = ["A go 0 B", "B go 0 end.", *["B go 1 end."] * 6, "B go 0 end."]
    assert understood(file(PREDICTOR)) == steps
    assert understood(file("S, 0, A, 1, R, 2")) == ["S go 0 A", "A go 1 R", "R go 2 end."]
    assert understood(file("1, 0, 2, 0, 3, 1")) == ["1 go 0 2", "2 go 0 3", "3 go 1 end."]
    walk = ["C right 0 D", "D right 0 E", "E right 1 right-end."]
    assert understood(file("C, 0, d, 0, E, 1"), "random-walk") == walk


def test_a_world_knows_its_numbers_and_its_endings(file):
    steps = ["r3c0 right -100 r3c0", "r3c0 up -1 r2c0/", "r2c11 down -1 r3c11."]
    for rows in (
        "1,36,1,-100,36\n1,36,0,-1,24\n2,35,2,-1,47",  # as Gymnasium numbers the cliff
        '1,R3C0,→,-100,"(3, 0)"\n1,r3c0,Up,-1,r2c0\n2,r2c11,D,-1,',
    ):
        assert understood(file(f"episode,{HEAD}\n{rows}"), "cliff") == steps


def test_done_is_a_cut_off_where_it_is_a_time_limit(file):
    text = f"{HEAD},done\n" + "C,left,0,B,0\nB,right,0,C,1\n" * 2 + "A,left,0,left-end,1\n"
    steps = ["C left 0 B", "B right 0 C/"] * 2 + ["A left 0 left-end."]
    assert understood(file(text), "random-walk") == steps


def test_with_no_world_a_note_says_that_done_looks_like_a_time_limit(file):
    def notes(end):
        episode = "A,x,0,A,0\n" * 5 + f"A,x,0,{end},1\n"
        return " ".join(implied_world(read_steps(file(f"{HEAD},done\n" + episode * 3))).notes)

    assert "3 episodes stop after exactly 6 steps" in notes("A")
    assert not notes("T")


def test_a_message_names_the_file_once(file):
    with pytest.raises(InputError) as raised:
        read_steps(file("A, B, C, D"))
    assert str(raised.value).count("steps.csv") == 1


def test_a_step_with_several_updates_has_several_rows(file):
    rows = "0,A,go,0,B,\n1,B,go,1,T,A\n1,B,go,1,T,B\n,,,,,C\n0,B,go,1,T,B\n0,B,go,1,T,B\n"
    log = read_log(file(f"t,{HEAD},update_state\n{rows}"))
    assert log.step_of_row.tolist() == [0, 1, 1, 1, 2, 3]


def test_the_implied_world_counts_what_happened(file):
    world = implied_world(read_steps(file(PREDICTOR)))
    assert (world.states, world.start.tolist()) == (("A", "B", "end"), [1 / 8, 7 / 8, 0])
    assert [(o.probability, o.reward) for o in world.outcomes("B", "go")] == [(0.25, 0), (0.75, 1)]
    noisy = implied_world(read_steps(file("".join(f"A, {r}\n" for r in range(7)))))
    assert noisy.outcomes("A", "go") == [(1, "end", 3, 2, True)]


def test_the_implied_world_says_what_the_steps_leave_open(file):
    world = implied_world(read_steps(file(f"{HEAD},done\nA,x,1,A,0\nA,y,1,B,0\nB,x,1,C,0\n")))
    assert world.actions("B") == ("x",)
    assert "No step leaves C" in world.notes[0] and "B has no y" in world.notes[1]


@pytest.mark.parametrize(
    ("world", "text", "message"),
    [
        (None, ROOMS.replace("2,lab", "2,hall"), "line 4: .*goes to lab.*line 5, starts in hall"),
        (None, ROOMS.replace("-4", "lots"), "line 7: reward must be a number"),
        (None, ROOMS.replace("3,stairs,exit", "3,stairs,"), "line 7: action is empty"),
        (None, ROOMS.replace("3,stairs", "3,"), "line 7: state is empty"),
        (None, ROOMS.replace("stairs,0", ",0"), "line 6: next_state is empty"),
        (None, ROOMS.replace("out", "o\x1b[2Jut"), "line 3: .* printable"),
        (None, ROOMS.replace("next_state", "there"), "line 1: There is no column next_state"),
        (None, f"{HEAD},b\nA,x,0,B,1.5\n", "line 2: b must be a number from 0 to 1"),
        (None, "hall,east,-1,lab\nlab,exit,8,out\n", "line 1: .*give it a header"),
        (None, "A, 0, B, 0\nB, 1\nA, 0, B\n", "line 3: 'B' has no reward"),
        (None, "A, 0, B, 0\nB, 1\nA, B, 0, 1\n", "line 3: 'B' stands where a reward belongs"),
        (None, "A, B, 0, 1\nA, 0, B, 0\nB, 1\n", "line 1: 'B' stands where a reward belongs"),
        (None, "(s1, a1, 0, s2)\n(s2, a2, 1, s3)\n", "line 1: .*give it a header"),
        (None, "s,a,r,s'\n(s1, a1, 0, s2)\n(s2, a2, 1, s3)\n", "line 2: .*stray bracket"),
        (None, "B, east, C, -1\nC, exit, x, 10\n", "line 1: .*For another order"),
        (None, "nothing here\n", "There are no steps"),
        ("cliff", f"{HEAD}\nr3c0,up,-1,r2c0\nr2c0,up,-1,r9c0", "line 3: Unknown state 'r9c0'"),
        ("cliff", f"{HEAD}\nr3c0,upp,-1,r2c0", "line 2: Unknown action .*Did you mean 'up'"),
        ("cliff", f"{HEAD}\nr3c0,up,-1,r1c0", "line 2: .*cannot go to r1c0.*goes to r2c0"),
        ("cliff", f"{HEAD}\nr3c0,up,0,r2c0", "line 2: .*with reward 0.*with reward -1"),
        ("cliff", f"{HEAD}\nr3c11,up,-1,r2c11", "line 2: r3c11 is terminal"),
        ("cliff", f"{HEAD},done\nr3c0,up,-1,r2c0,1", "line 2: .*does not end the episode"),
        ("cliff", f"{HEAD},done\nr2c11,down,-1,r3c11,0", "line 2: .*not marked as terminated"),
        ("random-walk", "C, 0, D, 1", "line 1: .*no action from D can end with reward 1"),
    ],
)
def test_a_bad_step_gets_its_line_and_cause(file, world, text, message):
    with pytest.raises(InputError, match=f"steps.csv: .*{message}"):
        understood(file(text), world)
