"""The book's way to write experience: a finished episode to a line, as in `A, 0, B, 0`."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from tdsim.errors import InputError, quoted
from tdsim.sheets import cells
from tdsim.sheets.files import HEADER_LINES
from tdsim.sheets.sheet import ColumnBuilder, Sheet

Line = tuple[int, list[str]]  # its number and its cells
SAMPLE = 200  # lines, from which it is decided whether there are actions
CHUNK = 4096  # steps at a time
FORM = "Write an episode as A, 0, B, 1 or, with actions, as A, right, 0, B, left, 1."

_LABEL = re.compile(r"\s*(?:(?:episode|ep\.?)?\s*[0-9]+\s*:|[0-9]+[.)]\s|[-*•]\s)", re.IGNORECASE)
_REWARD = re.compile(r"'?[-−+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+| */ *[0-9]+)?")
_MARKS = re.compile("[,;\t]")
_NO_EPISODE = re.compile(r"[\s,;]*(?:$|#|```|sep=)")
_PAIR = re.compile(r"\( *([0-9]+) *, *([0-9]+) *\)")
_HAND = re.compile(r"\( *([0-9]+) *, *([0-9]+) *, *([01]|True|False) *\)")  # as in Blackjack
_IN_BRACKETS = re.compile(r"\s*[(\[⟨]((?:[^()\[\]]|\([^()]*\))*)[)\]⟩][\s,;.]*")


def is_reward(cell: str) -> bool:
    return bool(_REWARD.fullmatch(cell.strip()))


def _split(line: str) -> list[str]:
    if label := _LABEL.match(line):
        line = line[label.end() :]
    if "(" in line:
        line = _HAND.sub(r'"(\1, \2, \3)"', _PAIR.sub(r'"(\1, \2)"', line))
    if inner := _IN_BRACKETS.fullmatch(line):
        line = inner[1]
    separator = ";" if ";" in line else "\t" if "\t" in line else "," if "," in line else " "
    if '"' in line:
        found = next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True), [])
    else:
        found = line.split() if separator == " " else line.split(separator)
    while found and not found[-1].strip():  # a spreadsheet pads short rows
        found.pop()
    return found


def _is_title(line: str, following: str) -> bool:
    """`Quiz 3` or `Monday, first quiz`, but not an episode with a slip in it, as in `A, B, 0`."""
    parts = _MARKS.split(line.strip().rstrip(",;"))
    if len(parts) == 1:  # spaces part an episode's cells only if they do so in the next line too
        return bool(_MARKS.search(following)) or not any(map(is_reward, _split(parts[0])))
    has_reward = any(map(is_reward, [*parts, *_split(line)]))
    return not has_reward and any(" " in part.strip() for part in parts)


def _lines(text: Iterable[str]) -> Iterator[Line]:
    lines = ((n, line.strip()) for n, line in enumerate(text, 1) if not _NO_EPISODE.match(line))
    head = list(islice(lines, HEADER_LINES))
    number = 0
    try:
        while head and _is_title(head[0][1], head[1][1] if head[1:] else ""):
            del head[0]
        for number, line in chain(head, lines):
            if found := _split(line):
                yield number, found
    except csv.Error as error:
        raise InputError(f"line {number or 1}: Check the quotation marks: {error}.") from None


def _fit(found: Sequence[str], stride: int) -> int:
    """2 if the cells are whole steps, 1 if a terminal state follows them, and otherwise 0."""
    if len(found) < stride or not all(map(is_reward, found[stride - 1 : 600 : stride])):
        return 0
    return max(0, 2 - len(found) % stride)


def _stride(sample: Sequence[Line]) -> int:
    """The cells of a step. Where both readings fit equally, it is the book's, without actions."""
    return max((2, 3), key=lambda stride: sum(_fit(found, stride) for _, found in sample))


def sheet_of_episodes(text: Iterable[str], source: str) -> Sheet:
    """The same steps as a table."""
    try:
        sheet = _sheet(_lines(text), source)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    sheet.convert("reward", _check_reward, bool)
    return sheet


def _sheet(lines: Iterator[Line], source: str) -> Sheet:
    sample = list(islice(lines, SAMPLE))
    if not sample:
        raise InputError(f"There are no steps. {FORM} A table needs state, reward and next_state.")
    stride = _stride(sample)
    names = (*("state", "action")[: stride - 1], "reward", "next_state")
    builders = {name: ColumnBuilder() for name in names}
    waiting: list[str] = []
    ends: list[str] = []
    numbers: list[int] = []
    lengths: list[int] = []

    def store() -> None:
        for place, name in enumerate(names[:-1]):
            builders[name].add(waiting[place::stride])
        following = [*waiting[stride::stride], ""]
        for step, end in zip(np.cumsum(lengths[-len(ends) :]).tolist(), ends, strict=True):
            following[step - 1] = end
        builders["next_state"].add(following)
        waiting.clear()
        ends.clear()

    for number, found in chain(sample, lines):
        length, left = divmod(len(found), stride)
        if left > 1 or not length:
            raise InputError(f"line {number}: {quoted(found[-1].strip())} has no reward. {FORM}")
        ends.append(found.pop() if left else "")
        waiting += found
        numbers.append(number)
        lengths.append(length)
        if len(waiting) > CHUNK:
            store()
    if waiting:
        store()
    columns = {name: builder.finished() for name, builder in builders.items()}
    return Sheet(source, columns, np.repeat(np.array(numbers, np.int32), lengths), separator=";")


def _check_reward(text: str) -> bool:
    if not is_reward(text):
        raise InputError(
            f"{quoted(cells.name(text))} stands where a reward belongs. {FORM} For another order, "
            "write a step to a line, under a header such as state,action,next_state,reward."
        )
    return True
