"""A page as a list of blocks, and that in Markdown, LaTeX and HTML. Names stay text in each."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from tdtui.export.latex import escaped

# Within text, these control characters enclose mathematics, and within that a name.
_MATHS, _NAME = re.compile("\x02(.*?)\x03"), re.compile("\x04(.*?)\x05")
_UNMARKED = dict.fromkeys(range(2, 6))
BLANK = "\x06"  # a line to write on
MOST_COLUMNS = 10  # of a table in LaTeX; a wider one is set smaller


def maths(text: str) -> str:
    return f"\x02{text}\x03"


def name(text: str) -> str:
    return f"\x04{text}\x05"


def printable(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


class Heading(NamedTuple):
    text: str
    level: int = 2


class Table(NamedTuple):
    rows: Sequence[Sequence[str]]  # the first is the header


class Items(NamedTuple):
    texts: Sequence[str]
    numbered: bool = False


Block = Heading | Table | Items | str
Page = Sequence[Block]


def _plain(text: str) -> str:
    return text.translate(_UNMARKED)


def _in_markdown(text: str) -> str:
    safe = re.sub(
        r"[\\`*_\[\]<>|&~$#@]|^[-+](?= )|(?<=^\d)[.)](?= )|:(?=//)", r"\\\g<0>", _plain(text)
    )
    return safe.replace(BLANK, "\\_" * 12)


def markdown(page: Page) -> str:
    parts = []
    for block in page:
        if isinstance(block, Heading):
            parts.append(f"{'#' * block.level} {_in_markdown(block.text)}")
        elif isinstance(block, Table):
            head, *body = ([_in_markdown(cell) for cell in row] for row in block.rows)
            widths = [max(3, *map(len, column)) for column in zip(head, *body, strict=True)]
            rows = [head, [f":{'-' * (width - 2)}:" for width in widths], *body]
            lines = (" | ".join(map(str.ljust, row, widths)) for row in rows)
            parts.append("\n".join(f"| {line} |" for line in lines))
        elif isinstance(block, Items):
            marks = (f"{k}." if block.numbered else "-" for k in range(1, len(block.texts) + 1))
            texts = map(_in_markdown, block.texts)
            parts.append("\n".join(map(" ".join, zip(marks, texts, strict=True))))
        else:
            parts.append(_in_markdown(block))
    return "\n\n".join(parts) + "\n"


def _in_html(text: str) -> str:
    return html.escape(_plain(text), quote=False).replace(BLANK, "")


def as_html(page: Page) -> str:
    """On one line."""

    def tagged(tag: str, texts: Sequence[str], style: str = "") -> str:
        return "".join(f"<{tag}{style}>{_in_html(text)}</{tag}>" for text in texts)

    parts = []
    for block in page:
        if isinstance(block, Heading):
            parts.append(f"<p><b>{_in_html(block.text)}</b></p>")
        elif isinstance(block, Table):
            rows = (tagged("td" if k else "th", row) for k, row in enumerate(block.rows))
            body = "".join(f"<tr>{row}</tr>" for row in rows)
            parts.append(f'<table border="1" cellpadding="4">{body}</table>')
        elif isinstance(block, Items):
            parts.append(f"<ul>{tagged('li', block.texts)}</ul>")
        else:
            parts.append(tagged("p", [block]))
    return "".join(parts)


_PREAMBLE = r"""\documentclass{article}
\usepackage[hmargin=2.5cm,vmargin=1.8cm]{geometry}
\usepackage{amsmath}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\newcommand{\heading}[1]{\par\smallskip{\large\bfseries#1}\par\nopagebreak}
\newcommand{\tight}[1]{\setlength{\itemsep}{#1}\setlength{\parskip}{0pt}}
\pagestyle{empty}
\raggedright
\begin{document}"""
_SYMBOLS = {"V̄": r"\bar V", "max": r"\max ", "−": "-", "…": r"\dots ", "′": "'"}
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def _formula(text: str) -> str:
    for symbol, spelled in _SYMBOLS.items():
        text = text.replace(symbol, spelled)
    text = re.sub("[₀-₉]+", lambda digits: f"_{{{digits[0].translate(_DIGITS)}}}", text)
    return re.sub(r"[^ -~]", lambda symbol: escaped(symbol[0]).strip("$") + " ", text)


def _in_latex(text: str) -> str:
    def in_maths(part: str) -> str:
        pieces = enumerate(_NAME.split(part))
        return "".join(rf"\text{{{escaped(p)}}}" if k % 2 else _formula(p) for k, p in pieces)

    def in_text(part: str) -> str:
        return r"\underline{\hspace{3cm}}".join(map(escaped, _plain(part).split(BLANK)))

    parts = enumerate(_MATHS.split(text))
    return "".join(rf"\({in_maths(part)}\)" if k % 2 else in_text(part) for k, part in parts)


def latex(page: Page) -> str:
    text = _PREAMBLE
    for block in page:
        if isinstance(block, Heading):
            command = "heading" if block.level > 1 else "section*"
            lines = ["", rf"\{command}{{{_in_latex(block.text)}}}"]
        elif isinstance(block, Table):
            rows = (" & ".join(map(_in_latex, row)) + r" \\ \hline" for row in block.rows)
            count = len(block.rows[0])
            size = r"\footnotesize\setlength{\tabcolsep}{4pt}" * (count > MOST_COLUMNS)
            opening = rf"{{{size}\begin{{tabular}}{{|{'c|' * count}}} \hline"
            lines = ["", opening, *rows, r"\end{tabular}}"]
        elif isinstance(block, Items):
            kind, gap = ("enumerate", "0.6em") if block.numbered else ("itemize", "0pt")
            items = (rf"\item {_in_latex(item)}" for item in block.texts)
            lines = [
                rf"\vspace{{-0.6em}}\begin{{{kind}}}\tight{{{gap}}}",
                *items,
                rf"\end{{{kind}}}",
            ]
        else:
            lines = ["", _in_latex(block)]
        text += "\n" + "\n".join(lines)
    return text + "\n\\end{document}\n"
