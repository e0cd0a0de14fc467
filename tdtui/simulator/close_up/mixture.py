"""The weights that a λ-return gives to the n-step returns."""

from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas, pad
from tdtui.terminal.symbols import brief, level_bar, num

LABEL, NUMBERS = 12, 17  # columns


def draw_mixture(canvas: Canvas, subject: Subject) -> None:
    """A row for each of the first returns, and one for the last, which gets all that is left."""
    palette, returns = subject.palette, subject.update.returns if subject.update else ()
    if not returns or canvas.height < 1:
        return
    rows = [(f"{r.n}-step", r.weight, num(r.value)) for r in returns]
    if len(rows) > canvas.height:
        hidden = returns[max(0, canvas.height - 2) : -1]
        between = f"{hidden[0].n} to {hidden[-1].n}", sum(r.weight for r in hidden), ""
        rows = [*rows[: max(0, canvas.height - 2)], between, rows[-1]]
    heaviest, bar = max(weight for _, weight, _ in rows) or 1, canvas.width - LABEL - NUMBERS
    for y, (label, weight, value) in enumerate(rows):
        strength = level_bar(weight / heaviest, bar)
        numbers = f" {brief(weight, 5):>5}", f" × {value}" * bool(value)
        line = zip(
            (pad(label, LABEL), strength, *numbers),
            (palette.text, palette.ratio, palette.ratio, palette.accent),
            strict=True,
        )
        canvas.line(0, y, list(line))
