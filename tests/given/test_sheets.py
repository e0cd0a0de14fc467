"""Tables as spreadsheets and pandas save them."""

import io
import math

import pandas as pd
import pytest

from tdsim.errors import InputError
from tdsim.sheets import files, reading, sheet
from tdsim.sheets.reading import Wanted, read_sheet

WANTED = Wanted(
    {"state": ("s",), "next_state": ("s'",), "reward": (), "done": ()}, ("state", "reward")
)
CLEAN = "state,next_state,reward,done\nhall,-1,0.5,false\n-1,café,-2,true\n"
RIGHT = ["hall", "-1"], ["-1", "café"], [0.5, -2.0], [False, True]


def read(tmp_path, content, wanted=WANTED):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_sheet(path, wanted)


def meaning(table):
    names = table.names("state"), table.names("next_state")
    return *names, table.numbers("reward").tolist(), table.flags("done").tolist()


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (CLEAN, [2, 3]),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), [2, 3]),
        (CLEAN.replace("\n", "\r").replace(",", "\t"), [2, 3]),
        (CLEAN.replace(",", " "), [2, 3]),
        (CLEAN.replace(",", " , ").replace("é", "e\u0301"), [2, 3]),
        (f"```csv\n{CLEAN}```\n", [3, 4]),
        ("The state and reward log\n\n" + CLEAN + ",,,\n  \n", [4, 5]),
        (
            "sep=;\nState;Next State;REWARD;Done;\nhall;'-1;0,5;FALSCH;\n\n'-1;café;−2;WAHR;\n",
            [3, 5],
        ),
        (',S,S′,reward,done,note\n0,hall,-1.0,"0,5",0.0,"a\nb"\n1,-1e+00,café,-2,1,\n', [2, 4]),
        ("done,reward,next_state,state,unused\n,1/2,-1,hall\nTrue,-2e0,café,-1", [2, 3]),
        (
            '{"state": "hall", "next_state": -1, "reward": 0.5}\n\n'
            '{"state": -1, "next_state": "caf\\u00e9", "reward": -2, "done": true}\n',
            [1, 3],
        ),
    ],
)
def test_every_way_of_saving_reads_the_same(tmp_path, content, lines):
    table = read(tmp_path, content)
    assert meaning(table) == RIGHT
    assert table.lines.tolist() == lines


def test_tables_from_python_read_the_same():
    frame = pd.read_csv(io.StringIO(CLEAN))
    for source in (
        frame,
        frame.set_index("state"),
        frame.to_dict("records"),
        frame.to_dict("list"),
    ):
        assert meaning(read_sheet(source, WANTED)) == RIGHT


def test_a_cell_keeps_its_digits_and_may_have_no_value(tmp_path):
    table = read(tmp_path, '{"state": [1, 2], "reward": 0.50}\n{"state": "b", "reward": null}')
    assert (table.text("state", 0), table.text("reward", 0)) == ("(1, 2)", "0.50")
    assert math.isnan(table.numbers("reward")[1])
    assert table.blank("reward").tolist() == [False, True]


def test_other_columns_and_a_table_with_no_header(tmp_path):
    table = read(tmp_path, ",state,up\n0,a,1\n", Wanted({"state": ()}, others=True))
    assert list(table.columns) == ["state", "up"]
    table = read(tmp_path, "ann\nbob\n", Wanted({"name": ()}, without_header=["name"]))
    assert table.names("name") == ["ann", "bob"]


def test_a_long_column_of_different_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "_MOST_REMEMBERED", 100)
    rows = "".join(f"s{k % 7};{k},5\n" for k in range(3000))
    table = read(tmp_path, f"state;reward\n{rows}")
    assert table.numbers("reward").tolist() == [k + 0.5 for k in range(3000)]
    with pytest.raises(InputError, match="line 3002: reward must be a number, not 'x'"):
        read(tmp_path, f"state;reward\n{rows}a;x\n").numbers("reward")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "The file is empty"),
        ("state,reward\n", "The table has no rows"),
        ("a,1\nb,2\n", "There is no header"),
        ("title\nstate,rewrad\na,1\n", "line 2: There is no column reward.*'rewrad'"),
        ("state,reward,Reward\na,1,2\n", "two columns for 'reward'"),
        ("state,reward\na,1\na,0,5\n", "line 3: It has 3 cells, and the header has 2"),
        ("state,reward\na,1\na\n", "line 3: It has 1 cell,"),
        ('state,reward\na,1\n"a,1\nb,2\n', "line 3: Check the quotation marks"),
        ("state,reward\na,1\na,\n", "line 3: reward is empty"),
        ("state,reward\na,inf\n", "line 2: reward must be a number from -9000 to 9000, not 'inf'"),
        ('state,reward\na,"1,250"\n', "line 2: The comma .* decimals or thousands"),
        ("state;reward\na;1.250\na;0,5\n", "line 3: The comma .* decimals or thousands"),
        ("state,reward,done\na,1,maybe\n", "line 2: done must be true or false"),
        ("state,reward\na,1\ncafé,1\n".encode("latin-1"), "line 3: This is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ('{"state": 1, "reward": 1}\n{"state": \n', "line 2: This is not a line of JSON"),
        ('{"state": 1, "reward": 1}\n7\n', "line 2: It must have named fields"),
        ('[{"state": 1, "reward": 1}]', "lines=True"),
    ],
)
def test_a_bad_table_gets_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        table = read(tmp_path, content)
        table.names("state"), table.numbers("reward", -9e3, 9e3, required=True), table.flags("done")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_LINE"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(files, limit, 10)
    with pytest.raises(InputError, match="the limit of"):
        read(tmp_path, CLEAN * 20)


def test_bad_tables_from_python(monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROWS", 10)
    for source, message in [
        (7, "must be a path, a DataFrame or a list of dicts"),
        ([("a", 1)], "row 1: It must have named fields"),
        ({"state": ["a"], "reward": []}, "lists of one length"),
        ([{"state": "a", "reward": 1}] * 11, "limit of 10 rows"),
    ]:
        with pytest.raises(InputError, match=message):
            read_sheet(source, WANTED)
