"""A class's answers: how they spread, on the screen, and who gave which, as CSV."""

import io
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tdtui.classroom.state import Answer, Answers, Subject
from tdtui.export.tables import write_csv
from tdtui.questions.answers import Key, NumberKey, Verdict, has_short_choices, read_number
from tdtui.questions.layout import INDENT, prose
from tdtui.terminal.canvas import Line, Span, pad, width_of
from tdtui.terminal.palette import Palette

MOST_CLUSTERS = 6
SHORTEST_BAR, LONGEST_BAR = 6, 30
COLUMNS = (
    "question", "round", "run", "text", "student", "name", "answer", "right", "mistake", "solution",
)  # fmt: skip


class Cluster(NamedTuple):
    name: str
    counts: tuple[int, ...]  # in each round
    right: bool = False
    mistake: str = ""


def clusters(key: Key, rounds: Sequence[Sequence[Answer]], *, revealed: bool) -> list[Cluster]:
    """Every choice, or the commonest numbers in their order. Nothing tells the right one early."""
    tallies = [Counter(answer.verdict for answer in answers) for answers in rounds]

    def cluster(name: str, verdict: Verdict) -> Cluster:
        counts = tuple(tally[verdict] for tally in tallies)
        return Cluster(name, counts, revealed and verdict.right, verdict.mistake * revealed)

    if key.choices:
        verdicts = filter(None, (key.judge(str(n)) for n in range(1, len(key.choices) + 1)))
        named = has_short_choices(key)
        return [cluster(f"{each.value}) {each.shown * named}".strip(), each) for each in verdicts]

    everyone = sum(tallies, Counter[Verdict]())
    right = key.judge(f"{key.value:.9g}") if isinstance(key, NumberKey) and revealed else None
    ranked = dict.fromkeys([*filter(None, [right]), *(each for each, _ in everyone.most_common())])
    shown = sorted(list(ranked)[:MOST_CLUSTERS])

    def as_typed(verdict: Verdict) -> str:
        typed = Counter(a.typed for answers in rounds for a in answers if a.verdict == verdict)
        return typed.most_common(1)[0][0]

    found = [cluster(each.shown if revealed else as_typed(each), each) for each in shown]
    rest = tuple(tally.total() - sum(tally[each] for each in shown) for tally in tallies)
    return found + [Cluster("others", rest)] * any(rest)


def _label(cluster: Cluster) -> str:
    return "right" if cluster.right else cluster.mistake * any(cluster.counts)


def spread_lines(
    key: Key, rounds: Sequence[Sequence[Answer]], revealed: bool, width: int, palette: Palette
) -> list[Line]:
    """A bar for each cluster, in each of the last two rounds."""
    first, rounds = max(1, len(rounds) - 1), rounds[-2:]
    if not (any(rounds) or revealed):
        return prose("Nobody has answered.", palette.dim, width)
    found = clusters(key, rounds, revealed=revealed)
    most = max(1, *(count for each in found for count in each.counts))
    names, beside = max(width_of(each.name) for each in found) + 2, len(str(most)) + 3
    room = (width - len(INDENT) - names - max(width_of(_label(each)) for each in found)) // len(
        rounds
    )
    bar = max(SHORTEST_BAR, min(LONGEST_BAR, room - beside))
    lines: list[Line] = []
    if len(rounds) > 1:
        heads = f"round {first}".ljust(bar + beside) + f"round {first + 1}"
        lines.append([(INDENT + " " * names + heads, palette.dim)])
    for each in found:
        wrong = palette.warning if each.mistake else palette.dim
        ink = palette.reward if each.right else wrong if revealed else palette.accent
        line: list[Span] = [(INDENT + pad(each.name, names), palette.text.strong(each.right))]
        for index, count in enumerate(each.counts, 1):
            filled = "▆" * math.ceil(bar * count / most) + " " * (count > 0)
            rest = (bar + beside - len(filled)) * (index < len(rounds))
            line += [(filled, ink), (str(count).ljust(rest), palette.title)]
        label = _label(each)
        fits = width_of(line) + 1 + width_of(label) <= width
        lines.append([*line, (f" {label}" * fits, ink.strong(each.right))])
        lines += prose("" if fits else label, ink, width, 2 * INDENT)
    return lines


def answers_csv(answers: Answers) -> str:
    """A row for each student's last answer in each round."""
    rows, numbers = [], dict[Subject, int]()
    for asked, given in answers.items():
        number = numbers.setdefault(asked.subject, len(numbers) + 1)
        for student, (name, typed, verdict) in sorted(given.items()):
            # As a number, since a spreadsheet would take 1/3 for a date.
            guess = None if asked.key.choices else read_number(typed)
            solution = asked.key.value if isinstance(asked.key, NumberKey) else asked.key.solution
            rows.append((
                number, asked.number, asked.run, asked.text, student, name,
                guess.value if guess else verdict.shown, verdict.right, verdict.mistake, solution,
            ))  # fmt: skip
    file = io.StringIO()
    write_csv(file, COLUMNS, rows)
    return file.getvalue()
