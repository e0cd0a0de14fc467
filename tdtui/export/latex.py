"""Tables for a report. They need no package, and users' names stay text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from tdtui.terminal.tables import Row, column_widths

ROWS_ON_A_PAGE = 36
NARROW = "\\footnotesize\\setlength{\\tabcolsep}{2.5pt}"
_IN_MATHS = {
    "↑": "uparrow", "→": "rightarrow", "↓": "downarrow", "←": "leftarrow", "↖": "nwarrow",
    "↗": "nearrow", "↘": "searrow", "↙": "swarrow", "±": "pm", "×": "times", "·": "cdot",
    "∞": "infty", "\\": "backslash", "~": "sim", "α": "alpha", "γ": "gamma", "δ": "delta",
    "ε": "varepsilon", "θ": "theta", "κ": "kappa", "λ": "lambda", "π": "pi", "ρ": "rho",
    "σ": "sigma",
}  # fmt: skip
_SPELLED = {
    **{symbol: f"$\\{name}$" for symbol, name in _IN_MATHS.items()},
    **{symbol: f"\\{symbol}" for symbol in "#$%&_{}"},
    **{symbol: f"${symbol}$" for symbol in "<>|"},
    **{symbol: f"{{{symbol}}}" for symbol in "[]*`"},  # these mean something after a line break
    "^": "\\^{}", "−": "$-$", "–": "--", "…": "\\ldots{}", "′": "$'$", "’": "'",
}  # fmt: skip
_ACCENTED = "ßæÆøØœŒłŁ"


def escaped(text: str) -> str:
    """A character that pdfLaTeX lacks loses its accents or becomes its code, to compile."""

    def spelled(character: str) -> str:
        base, *marks = list(unicodedata.normalize("NFD", character))
        latin = base.isascii() and base.isprintable() and character < "\u0180"
        plain = (latin and "\N{COMBINING OGONEK}" not in marks) or character in _ACCENTED
        stand_in = base if base.isascii() and base.isalpha() else f"{{[U+{ord(character):04X}]}}"
        return _SPELLED.get(character) or (character if plain else stand_in)

    return re.sub(r"(?<!\\)\$\$", "", "".join(map(spelled, unicodedata.normalize("NFC", text))))


def _tabular(blocks: Iterable[Sequence[Row]], columns: str, style: str) -> str:
    """A rule is drawn between the blocks."""
    lines = [f"{{{style}%", f"\\begin{{tabular}}{{{columns}}}", "\\hline"]
    for block in blocks:
        lines += [" & ".join(map(escaped, row)) + " \\\\" for row in block] + ["\\hline"]
    return "\n".join([*lines, "\\end{tabular}}\n"])


def _comment(text: str) -> str:
    return "".join(f"% {line}\n" for line in text.splitlines())


def latex_list(comment: str, rows: Sequence[Row], align: str) -> str:
    """The first row is the heading. A long table comes in pieces that each fit a page."""
    rows = [[re.sub(r"^-(?=\d)", "−", cell) for cell in row] for row in rows]
    columns = align.translate(str.maketrans("<>", "lr"))
    pieces = (rows[at : at + ROWS_ON_A_PAGE] for at in range(1, len(rows), ROWS_ON_A_PAGE))
    style = NARROW * (sum(column_widths(rows)) + 2 * len(align) > 70)
    return _comment(comment) + "\n".join(
        _tabular([rows[:1], each], columns, style) for each in pieces
    )


def latex_map(comment: str, rows: Sequence[Row]) -> str:
    """After the heading, two rows make one row of ruled cells."""
    blocks = [rows[:1], *(rows[at : at + 2] for at in range(1, len(rows), 2))]
    style = "\\renewcommand{\\arraystretch}{1.2}" + NARROW * (len(rows[0]) > 8)
    return _comment(comment) + _tabular(blocks, "|" + "c|" * len(rows[0]), style)
