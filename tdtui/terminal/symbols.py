"""Numbers and symbols as they are shown, and their ASCII stand-ins."""

import math
import re

# Windows' default font has no diagonal arrows, so corners stand for those moves.
ARROWS = {
    "up": "↑", "right": "→", "down": "↓", "left": "←",
    "up-right": "◥", "down-right": "◢", "down-left": "◣", "up-left": "◤", "stay": "○",
}  # fmt: skip
BARS = " ▁▂▃▄▅▆▇█"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

# One character for one, so that a layout stays as it is.
_STAND_INS = {
    "↑▲": "^", "→▶▸›": ">", "↓": "v", "▼": "V", "←◀◂‹": "<", "◥◣╱": "/", "◢◤╲": "\\", "○◦◇": "o",
    "●": "@", "∙": ".", "·×◆■": "*", "α": "a", "γ": "g", "δ": "d", "ε": "e", "λ": "l", "π": "p",
    "ρ": "r", "κ": "k", "τ": "t", "θ": "o", "σ": "s", "Σ": "S", "Δ": "D", "√": "v", "′’": "'",
    "−–—─━┄╌▔": "-", "•": "+", "…": "~", "│┃┆▏▎▍▕▐▌": "|", "╭╮╰╯┌┐└┘├┤┬┴┼╋": "+", "≠": "#",
    "≤": "<", "≥": ">", "≈": "~", "±": "~", "∞": "8", "§": "S", "ⁿ": "n",
    "▁▂": "_", "▃▄▅": "=", "▆▇█▓▉▊▋▀": "#", "░▒": ":", "á": "a", "“”": '"',
}  # fmt: skip
_ASCII: dict[int, str] = {ord(old): new for olds, new in _STAND_INS.items() for old in olds}
_ASCII |= {
    ord(str(digit).translate(t)): str(digit)
    for digit in range(10)
    for t in (_SUBSCRIPTS, _SUPERSCRIPTS)
}
_ASCII |= dict.fromkeys(range(10241, 10496), "*") | {0x2800: " ", 0x0304: ""}


def to_ascii(text: str) -> str:
    return text.translate(_ASCII).encode("ascii", "replace").decode()


def sub(index: int) -> str:
    return str(index).translate(_SUBSCRIPTS)


def sup(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def span(first: int, last: int) -> str:
    return f"{sub(first)}:{sub(last)}"


def arrow(action: str) -> str:
    return ARROWS.get(action, action)


def policy_text(policy: object) -> str:
    """left=0.2,right=0.8 is ←0.2 →0.8. Any other policy keeps its name."""
    weights = re.findall(r"([\w-]+)=([\d.]+)", str(policy))
    return " ".join(arrow(action) + weight for action, weight in weights) or str(policy)


def entry(state: str, action: str | None, table: int | None = None) -> str:
    """V(r3c0), Q(r3c0,→) or Q₁(r3c0,→)"""
    if action is None:
        return f"V({state})"
    return f"Q{sub(table) if table else ''}({state},{arrow(action)})"


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.') if '.' in mantissa else mantissa}e{int(exponent)}"


def num(value: float, digits: int = 4) -> str:
    """A number to so many significant digits, without trailing zeros."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    if not 1e-3 <= abs(value) < 1e7:
        return _scientific(value, digits if digits > 5 else min(digits, 3))
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def operand(value: float, digits: int = 4) -> str:
    """A number that follows an operator: in brackets if it is negative."""
    text = num(value, digits)
    return f"({text})" if text.startswith("-") else text


def fit(value: float, width: int, decimals: int = 2) -> str:
    """The most exact form within this width, or nothing if none fits."""
    if not math.isfinite(value) or value == 0:
        return num(value)[-width:]
    for places in range(decimals, -1, -1):
        text = f"{value:.{places}f}"
        if len(text) == width + 1 and abs(value) < 1:
            text = text.replace("0.", ".", 1)
        if len(text) <= width:
            if float(text) != 0:
                return text
            break
    if 1e3 <= abs(value) < 1e9:
        unit, size = ("k", 1e3) if abs(value) < 1e6 else ("M", 1e6)
        for places in (1, 0):
            if text := _within(f"{value / size:.{places}f}{unit}", width):
                return text
    return _within(_scientific(value, 1), width) or ("≈0"[-width:] if abs(value) < 0.5 else "")


def brief(value: float, width: int) -> str:
    """As `num` writes it, or rounded further where that is too wide."""
    return _within(num(value), width) or fit(value, width, 4)


def signed(value: float) -> str:
    return "+" * (value > 0) + num(value)


def digits_apart(first: float, second: float) -> int:
    """Four, or as many more as it takes to see that they differ."""
    return next((d for d in range(4, 8) if num(first, d) != num(second, d)), 4)


def telling_apart(first: float, second: float) -> tuple[str, str]:
    digits = digits_apart(first, second)
    return num(first, digits), num(second, digits)


def _within(text: str, width: int) -> str:
    return text if len(text) <= width else ""


def count(number: float) -> str:
    """950, 12k, 3.4M"""
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= size:
            return num(number / size, 2 if number < 100 * size else 3) + unit
    return num(number, 3)


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def level_bar(share: float, width: int) -> str:
    """A horizontal bar, padded to this width."""
    return ("▆" * round(min(max(share, 0), 1) * width)).ljust(width)


def sparkline(values: list[float], low: float, high: float) -> str:
    scale = 7.999 / (high - low) if high > low else 0
    return "".join(BARS[1 + int((min(max(v, low), high) - low) * scale)] for v in values)
