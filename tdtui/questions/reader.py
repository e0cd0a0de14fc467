"""The `question` key of a lesson's scene."""

from collections.abc import Mapping
from typing import Any

from tdsim import parsing
from tdsim.errors import InputError, quoted
from tdsim.worlds import checks
from tdtui.questions.answers import ChoiceKey, Key, Mistake, NumberKey, read_number
from tdtui.questions.question import MOST_CHOICES, Topic, Written

KEYS = ("text", "answer", "choices", "tolerance", "mistakes", "explanation")
LONGEST_TEXT, LONGEST_CHOICE, LONGEST_LABEL = 600, 120, 60
MOST_QUESTIONS, MOST_MISTAKES = 20, 20
LARGEST = 1e12


def read_questions(given: object) -> tuple[Topic | Written, ...]:
    """True or false, a topic, a question of the lesson's own, or a list of the last two."""
    if isinstance(given, bool):
        return (Topic.UPDATE,) * given
    entries = given if isinstance(given, list) else [given]
    if len(entries) > MOST_QUESTIONS:
        raise InputError(f"A scene has {len(entries):,} questions; the limit is {MOST_QUESTIONS}.")
    questions = []
    for number, entry in enumerate(entries, 1):
        with checks.at(f"question {number}" if len(entries) > 1 else "question"):
            questions.append(_question(entry))
    return tuple(questions)


def _question(entry: object) -> Topic | Written:
    if not isinstance(entry, Mapping):
        try:
            return Topic(str(entry).strip().lower())
        except ValueError:
            topics = ", ".join(f'"{topic}"' for topic in Topic)
            raise InputError(
                f"Give true or false, one of {topics}, or a [[scenes.question]] with a text and an "
                f"answer, not {quoted(entry)}."
            ) from None
    keys = checks.entries("A question", entry, KEYS)
    for required in ("text", "answer"):
        if not str(keys.get(required, "")).strip():
            raise InputError(f"{required} is missing.")
    mistakes = checks.table("mistakes", keys.get("mistakes", {}))
    if len(mistakes) > MOST_MISTAKES:
        raise InputError(f"There are {len(mistakes):,} mistakes; the limit is {MOST_MISTAKES}.")
    mistakes = {_line("A mistake", label, LONGEST_LABEL): each for label, each in mistakes.items()}
    key: Key = _choice_key(keys, mistakes) if "choices" in keys else _number_key(keys, mistakes)
    for label, wrong in mistakes.items():
        typed = str(key.choices.index(_choice(wrong, key.choices)) + 1 if key.choices else wrong)
        if (verdict := key.judge(typed)) and verdict.right:
            raise InputError(f"The mistake {quoted(label)} gives an answer that counts as right.")
    return Written(
        _line("text", keys["text"], LONGEST_TEXT),
        key,
        _line("explanation", keys.get("explanation", ""), LONGEST_TEXT),
    )


def _line(what: str, value: object, limit: int) -> str:
    return checks.text(what, checks.prose(what, value), limit)


def _number(what: str, value: object) -> float:
    """As a student may type it, so "1/3" will do."""
    guess = read_number(value) if isinstance(value, str) else None
    return parsing.number(what, guess.value if guess else value, -LARGEST, LARGEST)


def _number_key(keys: Mapping[str, Any], mistakes: Mapping[str, Any]) -> NumberKey:
    if isinstance(keys["answer"], str) and read_number(keys["answer"]) is None:
        raise InputError(f"answer is {quoted(keys['answer'])}. Give a number, or list the choices.")
    return NumberKey(
        _number("answer", keys["answer"]),
        parsing.number("tolerance", keys.get("tolerance", 0), 0, LARGEST),
        tuple(Mistake(_number(quoted(label), each), label) for label, each in mistakes.items()),
    )


def _choice_text(value: object) -> str:
    number = isinstance(value, int | float) and not isinstance(value, bool)
    return _line("A choice", str(value) if number else value, LONGEST_CHOICE)


def _choice(value: object, choices: tuple[str, ...]) -> str:
    return parsing.choice("choice", _choice_text(value), choices)


def _choice_key(keys: Mapping[str, Any], mistakes: Mapping[str, Any]) -> ChoiceKey:
    choices = tuple(map(_choice_text, checks.sequence("choices", keys["choices"])))
    if not (2 <= len(choices) <= MOST_CHOICES and all(choices)):
        raise InputError(f"choices must list 2 to {MOST_CHOICES} answers, none of them empty.")
    if len(set(choices)) < len(choices):
        raise InputError("choices lists one answer twice.")
    if "tolerance" in keys:
        raise InputError("A question with choices has no tolerance.")

    def number(value: object) -> int:
        return choices.index(_choice(value, choices)) + 1

    with checks.at("answer"):
        answers = keys["answer"] if isinstance(keys["answer"], list) else [keys["answer"]]
        if not (right := frozenset(map(number, answers))):
            raise InputError("The list is empty.")
    with checks.at("mistakes"):
        named = tuple(Mistake(number(each), label) for label, each in mistakes.items())
    return ChoiceKey(choices, right, named)
