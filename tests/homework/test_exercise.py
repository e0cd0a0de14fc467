"""`tdtui exercise`. The answers are worked out again here, from what the sheet itself shows."""

import csv
import re
from fractions import Fraction

import pytest

import tdsim
from tdtui.cli import run_command
from tdtui.homework.roster import file_stem, read_roster


@pytest.fixture
def make(tmp_path, capsys):
    def make(words, roster=None, out="out", status=0):
        who = ["--count", "4"] * ("--count" not in words and roster is None)
        if roster is not None:
            (tmp_path / "class.csv").write_text(roster, encoding="utf-8")
            who = ["--students", str(tmp_path / "class.csv")]
        command = ["exercise", *words.split(), *who, "--out", str(tmp_path / out)]
        assert run_command(command) == status, capsys.readouterr().err
        return capsys.readouterr().err if status else tmp_path / out

    return make


def answers(folder, student):
    with (folder / "answers.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["student"] == student]
    return {(row["state"], row["action"]): float(row["answer"]) for row in rows}


def table_under(heading, sheet):
    lines = sheet.partition(f"## {heading}")[2].partition("\n\n|")[2].partition("\n\n")[0]
    head, _, *rows = ([c.strip() for c in line.strip("|").split("|")] for line in lines.split("\n"))
    return [dict(zip(head, row, strict=True)) for row in rows]


def by_hand(sheet, n, ahead, alpha=Fraction(1, 2), gamma=Fraction(1, 2)):
    """n-step control, where `ahead(row, action)` values the state that is reached."""
    Q = {
        row.pop("Q"): {action: Fraction(value) for action, value in row.items()}
        for row in table_under("The starting table", sheet)
    }
    steps, changed = table_under("The steps", sheet), {}
    ended = "(the end)" in steps[-1]["next state"]
    actions = [s["action"] for s in steps] + re.findall(r"The next action is (\w+)", sheet)
    for t, step in enumerate(steps if ended else steps[: len(steps) - n + 1]):
        h = min(t + n, len(steps))
        G = sum(gamma ** (k - t) * Fraction(steps[k]["reward"]) for k in range(t, h))
        if not (ended and h == len(steps)):
            G += gamma**n * ahead(Q[steps[h - 1]["next state"]], actions[h])
        row, action = Q[step["state"]], step["action"]
        row[action] += alpha * (G - row[action])
        changed[step["state"], action] = float(row[action])
    return changed


AHEAD = {
    "sarsa": lambda row, action: row[action],
    "q-learning": lambda row, _: max(row.values()),
    "expected-sarsa": lambda row, _: (6 * max(row.values()) + sum(row.values())) / 10,
}
SLIPS = {"sarsa": "used max Q", "q-learning": "used Q of the next action"}


@pytest.mark.parametrize(
    ("algo", "n"), [("sarsa", 1), ("sarsa", 3), ("q-learning", 1), ("expected-sarsa", 1)]
)
def test_the_answers_follow_from_the_sheet_and_the_mistakes_show(algo, n, make):
    folder = make(f"cliff --algo {algo} --gamma 0.5 --epsilon 0.4 --count 12" + " --n 3" * (n > 1))
    sheets = [(folder / f"{k}.md").read_text("utf-8") for k in range(1, 13)]
    assert len({sheet.partition("## The start")[2] for sheet in sheets}) == 12
    assert len({len(answers(folder, str(k))) for k in range(1, 13)}) == 1
    for student, sheet in enumerate(sheets, 1):
        right, key = (
            answers(folder, str(student)),
            (folder / f"{student}.key.md").read_text("utf-8"),
        )
        worked = by_hand(sheet, n, AHEAD[algo])
        assert right == pytest.approx({entry: worked[entry] for entry in right})
        assert all(value == round(value, 3) for value in right.values())
        assert "←" not in sheet
        other = AHEAD["sarsa" if algo == "q-learning" else "q-learning"]
        for label, wrong in {
            SLIPS.get(algo, "used max Q"): by_hand(sheet, n, other),
            "left out γ": by_hand(sheet, n, AHEAD[algo], gamma=1),
        }.items():
            telling = [wrong[entry] for entry in right if abs(wrong[entry] - right[entry]) > 0.005]
            assert telling
            for value in telling:
                assert re.search(rf" {round(value, 4):.10g}[ :].*{label}", key)


WORKABLE = [
    "random-walk", "random-walk --algo mc", "random-walk --n 2 --target left=1,right=3",
    "random-walk --algo td-lambda", "random-walk --algo lambda-return",
    "gambler --algo sarsa", "max-bias",
    "windy --algo tree-backup --n 2", "windy --algo q-lambda", "grid --algo mc-control",
    "windy --n 2 --target greedy", "four-by-three", "windy --init 0",
    "gym:FrozenLake-v1",
]  # fmt: skip


@pytest.mark.parametrize("words", WORKABLE)
def test_the_simulator_replays_a_sheet_to_its_answers(words, make):
    folder, (world, *options) = make(f"{words} --count 2"), words.split()
    settings = {key[2:]: value for key, value in zip(options[::2], options[1::2], strict=True)}
    settings |= {"experience": folder / "2.csv", "init": folder / "tables" / "2.csv"}
    simulation = tdsim.Simulation(world, **settings)
    simulation.run()
    right = answers(folder, "2")
    assert right and right == pytest.approx(
        {k: simulation.estimate(k[0], k[1] or None) for k in right}
    )


def test_a_sheet_depends_on_its_name_and_the_seed_alone(make):
    def sheet(roster, seed, out):
        return (make(f"windy --seed {seed}", roster, out) / "Bo Ek.md").read_text("utf-8")

    alone = sheet("Bo Ek", 7, "a")
    assert alone == sheet("Al Li\nBo Ek\nCy Wu", 7, "b")
    assert alone != sheet("Bo Ek", 8, "c")


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Ek\nAl Li\n",
        "\ufeffName\r\nZoë Ek\r\n\r\n Al  Li \r\n",
        "Autumn class;;\nID;First Name;SURNAME\n1;Zoë;Ek\n2;Al;Li\n;;\n",
        ",student,email\n0,Zoe\u0308 Ek,z@example.org\n1,Al Li,a@example.org\n",
        "17\tZoë Ek\n18\tAl Li",
        "Name,Surname\nZoë,Ek\nAl,Li",
    ],
)
def test_class_lists_as_they_are_saved(text, tmp_path):
    (tmp_path / "class.csv").write_bytes(text.encode())
    assert read_roster(tmp_path / "class.csv") == ["Zoë Ek", "Al Li"]


def test_lists_that_only_look_as_if_they_had_columns(tmp_path):
    for names in (["Ek, Zoë", "Ek, Al"], ["Student 1", "Student 2"]):
        (tmp_path / "class.txt").write_text("\n".join(names), encoding="utf-8")
        assert read_roster(tmp_path / "class.txt") == names


HOSTILE = [
    "../../up",
    "=1+1",
    r"$< 50% & #_{x}\input{a}",
    "::a:: {=b~c} <b>",
    "answers",
    "CON",
    "李",
]
ROSTER = "name\n" + "\n".join(HOSTILE)


def test_names_stay_text_in_files_and_latex(make, tmp_path):
    folder = make("windy --format latex", ROSTER)
    assert {path.name for path in tmp_path.iterdir()} == {"class.csv", "out"}
    assert len(list(folder.glob("*.key.md"))) == len(HOSTILE)
    assert answers(folder, "'=1+1") and answers(folder, "answers")
    for name in HOSTILE:
        stem = file_stem(name)
        assert re.fullmatch(r"\w[\w .-]*", stem)
        text = (folder / f"{stem}.tex").read_text("utf-8")
        assert text.isascii() and r"\input" not in text and "%" not in text.replace(r"\%", "")
        assert text.count(r"\begin") == text.count(r"\end") and text.count(r"\(") == text.count(
            r"\)"
        )
    sheet = (folder / f"{file_stem(HOSTILE[2])}.tex").read_text("utf-8")
    assert r"Student: \$$<$ 50\% \& \#\_\{x\}$\backslash$input\{a\}" in sheet
    assert r"\<b\>" in (folder / f"{file_stem(HOSTILE[3])}.key.md").read_text("utf-8")


def test_a_world_s_own_method_gives_way_if_it_plans(make):
    assert (make("maze") / "1.md").read_text("utf-8").startswith("# Q-learning")


def test_gift(make):
    folder = make("windy --gamma 0.5 --format gift", ROSTER)
    blocks = (folder / "questions.gift").read_text("utf-8").strip().split("\n\n")
    questions = [block for block in blocks if not block.startswith("$CATEGORY: ")]
    assert len(questions) == len(HOSTILE) * 4 == len(blocks) - 4
    text, number = r"(?:\\.|[^\\~=#{}:\n])*", r"(-?[\d.]+)"
    form = rf"::({text})::\[html\]{text}\{{#\n={number}:{number}#Right.\n(=%0%.*\n)+####{text}\n\}}"
    rights = []
    for question in questions:
        title, right, tolerance, _ = re.fullmatch(form, question).groups()
        wrong = re.findall(rf"^=%0%{number}:[\d.]+#That is what you get if you ", question, re.M)
        assert min(abs(float(each) - float(right)) for each in wrong) > 2 * float(tolerance)
        assert "<b>" not in title
        rights += [float(right)] * title.startswith("李")
    assert rights == list(answers(folder, "李").values())


def test_nothing_is_replaced_unasked(make):
    folder = make("windy --count 1")
    (folder / "1.md").write_text("edited")
    assert "Nothing was written" in make("windy --count 2", status=2)
    assert (folder / "1.md").read_text() == "edited" and not (folder / "2.md").exists()
    make("windy --count 2 --force")
    assert (folder / "1.md").read_text("utf-8").startswith("# Sarsa")


@pytest.mark.parametrize(
    ("words", "roster", "message"),
    [
        ("windy --count 2", "Al", "either --students FILE or --count N"),
        ("windy --count 0", None, "count must be a whole number from 1"),
        ("windy", "Al Li\nBo Ek\nal li", "line 3: 'al li' is on line 1 too"),
        ("windy", "name\n", "no rows"),
        ("windy", "name\nA\x1b[2J", "line 2: 'A\\x1b[2J' is not a name"),
        ("windy --algo dyna-q", None, "choices of its own"),
        ("windy --algo value-iteration", None, "takes no steps"),
        ("teleport --algo mc", None, "none does"),
        ("windy --alpha 0", None, "nothing to ask"),
    ],
)
def test_bad_input(words, roster, message, make, tmp_path):
    assert message in make(words, roster, status=2)
    assert not (tmp_path / "out").exists()


def test_a_key_says_which_update_a_slip_was_in(make):
    """With traces, the first state is updated at every step."""
    folder = make("random-walk-19 --algo td-lambda")
    sheet, key = ((folder / name).read_text("utf-8") for name in ("1.md", "1.key.md"))
    first = table_under("The steps", sheet)[0]["state"]
    start = table_under("The starting table", sheet)[0][first]
    listed = key.partition(f"V({first}):")[2].partition("Question")[0]
    assert re.search(rf"(?m)^- {start}: .*gave the starting value", listed)
    assert not re.search("(?m)left it unchanged(,|$)", listed)


def test_a_sheet_on_blackjack_explains_its_states_and_warns_of_dull_answers(make, capsys):
    assert "the player has 16" in (make("blackjack") / "1.md").read_text("utf-8")
    assert "Try --alpha 0.5" in capsys.readouterr().err
