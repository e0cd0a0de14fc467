"""The weights that a λ-return gives to the n-step returns, as in the book's Figure 12.2."""

from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas, pad
from tdtui.terminal.symbols import BARS, brief

ROWS = 6  # in which it has bars and all its numbers
MARGIN, NUMBERED, WIDEST = 6, 6, 9  # columns


def draw_mixture(canvas: Canvas, subject: Subject) -> None:
    """A bar for each return. The last stands for all the longer ones too."""
    palette, step, update = subject.palette, subject.step, subject.update
    if not (step and update and update.returns) or canvas.height < 2:
        return
    returns = update.returns
    each = min((canvas.width - MARGIN) // len(returns), WIDEST)
    numbered = each >= NUMBERED and canvas.height >= 4
    labels = ["n", "weight", "return"] if numbered else ["n"]
    margin = MARGIN if numbered else 2
    each = max(1, min((canvas.width - margin - 1) // len(returns), WIDEST), each)
    left = max(0, canvas.width - margin - each * len(returns)) // 2
    rows, heaviest = canvas.height - len(labels), max(mixed.weight for mixed in returns)
    canvas.lines(rows, [[(label, palette.dim)] for label in labels], left)
    free = 0
    for place, (n, weight, value) in enumerate(returns):
        x, last = left + margin + place * each, place == len(returns) - 1
        eighths, breadth = round(weight / heaviest * rows * 8), max(1, each - 2)
        for row in range(rows):
            bar = BARS[max(0, min(8, eighths - 8 * row))] * breadth
            canvas.put(x + (each - breadth + 1) // 2, rows - 1 - row, bar, palette.ratio)
        name = str(n) + "+" * (last and (update.time or 0) + n <= step.t)
        if x >= free and (each > 2 or last or place < min(9, len(returns) - 2)):
            free = canvas.put(x, rows, name.center(each + 1).rstrip(), palette.text) + (each < 2)
        for y, number, ink in ((1, weight, palette.ratio), (2, value, palette.accent)) * numbered:
            canvas.put(x + 1, rows + y, pad(brief(number, each - 1), each - 1, "^"), ink)
