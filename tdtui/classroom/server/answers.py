"""The answers that the class has given."""

from tdtui.classroom.state import Answer, Answers, Phase, Poll, Round


class AnswerSheet:
    def __init__(self, most_in_a_round: int) -> None:
        self.poll: Poll | None = None
        self._most = most_in_a_round
        self._rounds: dict[Round, dict[int, Answer]] = {}
        self._frozen: dict[Round, dict[int, Answer]] = {}
        self._changed: set[Round] = set()

    @property
    def open_round(self) -> Round | None:
        return self.poll.rounds[-1] if self.poll and self.poll.phase is Phase.OPEN else None

    def take(self, student: int, name: str, typed: str) -> bool:
        """False unless it is an answer to the open question. It replaces the student's last."""
        if not (asked := self.open_round) or not (verdict := asked.key.judge(typed)):
            return False
        answers = self._rounds.setdefault(asked, {})
        if len(answers) >= self._most and student not in answers:
            return False
        answers[student] = Answer(name, typed, verdict)
        self._changed.add(asked)
        return True

    def given(self, student: int, asked: Round) -> Answer | None:
        return self._rounds.get(asked, {}).get(student)

    def frozen(self) -> Answers:
        """A copy for the stage's thread."""
        if self._changed:
            copies = {asked: dict(self._rounds[asked]) for asked in self._changed}
            self._frozen = {
                asked: copies.get(asked) or self._frozen[asked] for asked in self._rounds
            }
            self._changed = set()
        return self._frozen
