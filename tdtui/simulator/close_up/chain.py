"""The backup diagram of a sampled update, lying on its side, with this step's numbers.

States are cards, in the colours that they have in the world. As in the book, ● is an action.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tdtui.simulator.close_up.cards import action_prefix, draw_card, draw_tiles
from tdtui.simulator.close_up.nodes import MEAN, TOTAL, Leaf, Node, nodes_of
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.cell import CellSize
from tdtui.simulator.views.compass import is_compass
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Canvas, Ink, Line, clip, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, brief, num

LONGEST_LINK, STUB, GAP = 26, 8, 9


class Style(NamedTuple):
    card: CellSize
    link: int  # its least length
    terse: bool = False
    compass: bool = False


COMPASSES = [
    Style(CellSize(*size), 12, compass=True) for size in ((39, 12), (30, 9), (27, 6), (27, 3))
]
CARDS = [
    Style(CellSize(19, 7), 14),
    Style(CellSize(15, 5), 12),
    Style(CellSize(11, 5), 9),
    Style(CellSize(9, 5), 9),
    Style(CellSize(13, 3), 10),
    Style(CellSize(10, 3), 10),
    Style(CellSize(9, 3), 9),
    Style(CellSize(8, 3), 7, terse=True),
    Style(CellSize(7, 2), 6, terse=True),
]


def _leaf_line(leaf: Leaf, terse: bool, last: bool, palette: Palette) -> Line:
    ink = palette.text if leaf.used else palette.dim
    if leaf.label == TOTAL:
        return [("  " * (not terse) + "sum ", palette.dim), (brief(leaf.value, 7), palette.title)]
    fork = ("╰" if last else "├") + ("─ " if leaf.control else "● ") * (not terse)
    weight, value, used = "", brief(leaf.value, 5 if terse else 6), palette.read
    if leaf.weight is not None:
        digits = 5 if leaf.control and not terse else 4
        weight = brief(leaf.weight, digits + (leaf.weight < 0)) + ("×" if terse else " × ")
        used = (palette.ratio if leaf.control else palette.bootstrap).strong()
    # A symbol stands beside its own number, or V would seem to be the weight.
    is_symbol = leaf.control or leaf.label == MEAN
    return [
        (fork, palette.dim),
        (f"{weight}{leaf.label} " if is_symbol else action_prefix(leaf.label) + weight, ink),
        (value, used if leaf.used else ink),
        (f" {leaf.note}" * bool(leaf.note), palette.dim),
    ]


def _leaf_columns(node: Node, style: Style, rows: int, palette: Palette) -> list[list[Line]]:
    """The last state's leaves may stand in several columns. Another's are cut short."""
    leaves = [] if style.compass or rows < 1 else node.leaves
    if len(leaves) > rows > 0 and (
        node.reward is not None or len(leaves) > 3 * rows or style.terse
    ):
        leaves = [leaf for leaf in leaves if leaf.label != TOTAL]
        leaves = sorted(leaves, key=lambda leaf: (not leaf.used, -abs(leaf.weight or 0)))
        lines = [_leaf_line(leaf, style.terse, False, palette) for leaf in leaves[: rows - 1]]
        alone = "max of {}" if leaves[0].note == "max" else "{} terms"
        rest = ("{} more" if lines else alone).format(len(leaves) - rows + 1)
        return [[*lines, [(f"╰ {rest}", palette.dim)]]]
    columns = [leaves[i : i + rows] for i in range(0, len(leaves), max(1, rows))]
    ends = [c[-2] if c[-1].label == TOTAL and len(c) > 1 else c[-1] for c in columns]
    return [
        [_leaf_line(leaf, style.terse, leaf is end, palette) for leaf in column]
        for column, end in zip(columns, ends, strict=True)
    ]


def _notes(node: Node, style: Style, palette: Palette) -> list[Line]:
    """What stands under an action."""
    if (ratio := node.ratio) is None:
        return []
    digits = style.link - 3 if style.terse else 6
    rho = [(f"ρ {brief(ratio.rho, digits)}", palette.ratio.strong())]
    if style.card.height < 3:
        return [rho]
    return [
        *(
            [(f"{n} {brief(x, digits)}", palette.text)]
            for n, x in (("π", ratio.pi), ("b", ratio.b))
        ),
        rho,
    ]


class Slot(NamedTuple):
    node: Node
    card: int  # its width
    width: int
    notes: list[Line]
    leaves: list[list[Line]]

    @property
    def below(self) -> int:
        return len(self.notes) + max(map(len, self.leaves), default=0)


def _slot(node: Node, style: Style, rows: int, palette: Palette) -> Slot:
    """`rows` are free beneath the card."""
    if node.skipped:
        return Slot(node, 0, GAP, [], [])
    card = min(max(style.card.width, width_of(node.state) + 1), max(style.card.width, 16))
    notes = _notes(node, style, palette)
    leaves = _leaf_columns(node, style, rows - len(notes), palette)
    link = max(
        style.link if node.reward is not None else STUB - 2 * style.terse,
        min(width_of(arrow(node.action or "")), 10) + 3,
        *(width_of(note) + 1 + (style.card.height > 3) for note in notes),
    )
    hanging = 1 + sum(max(map(width_of, column)) + 1 for column in leaves)
    return Slot(
        node,
        card,
        max(card + link * bool(node.action or node.reward is not None), hanging),
        notes,
        leaves,
    )


def _bands(slots: list[Slot], width: int) -> list[list[Slot]]:
    bands: list[list[Slot]] = [[]]
    for slot in slots:
        if bands[-1] and sum(each.width for each in bands[-1]) + slot.width > width:
            bands.append([])
        bands[-1].append(slot)
    return bands


def _band_rows(band: list[Slot], style: Style) -> int:
    return 1 + style.card.height + style.compass + max(slot.below for slot in band)


def _shortened(nodes: list[Node], kept: int) -> list[Node]:
    """The first so many and the last, with the steps between them counted."""
    hidden = sum(node.skipped or 1 for node in nodes[kept:-1])
    return [*nodes[:kept], Node("", skipped=hidden), nodes[-1]] if hidden else nodes


def _attempts(nodes: list[Node], compass: bool) -> Iterator[tuple[Style, list[Node], int]]:
    """Styles, nodes and the most bands, from the fullest drawing to the smallest."""
    for style in (*COMPASSES * compass, *CARDS[:-1]):
        yield style, nodes, 1
    for style in CARDS[-3:] if len(nodes) < 60 else ():
        yield style, nodes, 9
    for kept in range(min(len(nodes) - 1, 12), 0, -1):
        yield from ((style, _shortened(nodes, kept), 1) for style in CARDS[-2:])


def _lay_out(
    nodes: list[Node], compass: bool, width: int, height: int, palette: Palette
) -> tuple[Style, list[list[Slot]]]:
    for whole in (True, False):  # first with every leaf, and then with as many as fit
        for style, shown, most in _attempts(nodes, compass):
            if len(shown) > max(3, most * width // CARDS[-1].card.width):
                continue  # even the narrowest cards would not fit
            rows = height - 1 - style.card.height
            slots = [_slot(node, style, rows, palette) for node in shown]
            bands = _bands(slots, width)
            all_leaves = style.compass or all(
                sum(map(len, s.leaves)) == len(s.node.leaves) for s in slots
            )
            fits = sum(_band_rows(band, style) for band in bands) <= height
            if len(bands) <= most and fits and (not whole or (all_leaves and shown is nodes)):
                return style, bands
    return style, bands


def _note(row: Canvas, texts: list[str], ink: Ink) -> None:
    """The first wording that fits, in place of any earlier note."""
    row.put(0, 0, " " * row.width, ink)
    row.centre(0, first_that_fits([[(text, ink)] for text in texts], row.width))


def _draw_link(canvas: Canvas, node: Node, style: Style, planned: bool, palette: Palette) -> None:
    """The canvas is as high as the card, with the row above it."""
    y, width = 1 + (style.card.height - 1) // 2, canvas.width
    live = node.live and node.onward != 0
    ink = palette.text if live else palette.dim
    if node.reward is None:
        canvas.put(0, y, "─" * (width // 2) + "●", ink)
    else:
        canvas.put(0, y, ("─" if live and not planned else "╌") * (width - 1) + "▶", ink)
        canvas.put((width - 1) // 2, y, "●" * bool(node.action), ink)
        paid = [f"R{equals}{num(node.reward)}" for equals in (" = ", "=")]
        paid.append(brief(node.reward, width - 2))
        canvas.centre(
            y + 1,
            first_that_fits(
                [[(t, palette.reward.strong() if live else ink)] for t in paid], width - 2
            ),
        )
    above = canvas.part(0, y - 2, width, int(y > 1))
    _note(above, [node.mishap, node.mishap.replace(" ", "")], palette.accent)
    if node.action:
        name, prime = arrow(node.action), "′" * (node.symbol == "S′")
        texts = [f"A{prime} {name} explored"] * node.explored + [
            f"A{prime} {name}",
            clip(name, width),
        ]
        chosen = palette.warning if node.explored else ink
        label = first_that_fits([[(text, chosen.strong())] for text in texts], width)
        canvas.centre(y - 1, label)
        if node.explored and node.onward is None and label and label[0][0] != texts[0]:
            _note(above, ["explored"], chosen)
    if planned and node.reward is not None:
        _note(above, ["replayed"], palette.estimate)
    if node.onward is not None:
        weight = f"× {brief(node.onward, 5)}" if node.onward else "cut"
        texts = [f"π = {num(node.onward, 3)}" + ", cut" * (not node.onward)] * (node.ratio is None)
        ink = palette.ratio if node.onward else palette.warning
        _note(above, [*texts, weight], ink)


def _draw_slot(canvas: Canvas, slot: Slot, style: Style, subject: Subject) -> None:
    node, palette, rows = slot.node, subject.palette, style.card.height
    if node.skipped:
        canvas.centre((rows - 1) // 2, [(f"{node.skipped:,} more", palette.dim)])
        canvas.put(0, 1 + (rows - 1) // 2, "╌" * (canvas.width - 1) + "▶", palette.dim)
        return
    top = canvas.part(0, 0, slot.card, 1)
    symbol, gap = (node.symbol, palette.title), (" ", palette.text)
    agents = [(text, palette.agent) for text in (" ● agent ", " agent ", "agent", " ● ")]
    labels = (
        [*([symbol, gap, agent] for agent in agents), agents[-1:]] if node.agent else [[symbol]]
    )
    top.centre(0, first_that_fits(labels, top.width))
    if style.compass:
        draw_tiles(canvas.part(0, 1, slot.card, rows + 1), node, subject)
    else:
        draw_card(canvas.part(0, 1, slot.card, rows), node, palette)
    link = canvas.part(slot.card, 0, canvas.width, canvas.height)
    if node.action or node.reward is not None:
        _draw_link(link, node, style, bool(subject.update and subject.update.planned), palette)
    y = max(1 + rows * bool(slot.leaves), 3 + (rows - 1) // 2)
    y = link.lines(y, slot.notes, (link.width - max(map(width_of, slot.notes), default=0) + 1) // 2)
    x = 1
    for column in slot.leaves:
        for row in range(1 + rows, y):
            canvas.put(x, row, "│", palette.dim)
        canvas.lines(max(y, 1 + rows), column, x)
        x += max(map(width_of, column)) + 1


def _suits_compass(subject: Subject, nodes: list[Node]) -> bool:
    """One step between cells with four moves each, where no weights have to be shown."""
    world = subject.learner.world
    states = [node.state for node in nodes if not node.terminal]
    weighted = any(leaf.weight is not None for node in nodes for leaf in node.leaves)
    if len(nodes) != 2 or weighted or subject.letter != "Q" or not subject.update:
        return False
    return all(s in world.numbers and is_compass(world.actions(s)) for s in states)


def draw_chain(canvas: Canvas, subject: Subject) -> None:
    nodes = nodes_of(subject)
    compass = _suits_compass(subject, nodes)
    style, bands = _lay_out(nodes, compass, canvas.width, canvas.height, subject.palette)
    spare_rows = canvas.height - sum(_band_rows(band, style) for band in bands)
    gap = int(spare_rows >= len(bands))
    y = max(0, spare_rows - gap * (len(bands) - 1)) // 2
    widest = max(sum(slot.width for slot in band) for band in bands)
    for band in bands:
        links = sum(slot.node.reward is not None for slot in band)
        spare = canvas.width - widest
        longer = min(spare // max(1, links), LONGEST_LINK - style.link) if len(bands) == 1 else 0
        x = max(0, spare - longer * links) // 2
        for slot in band:
            width = slot.width + longer * (slot.node.reward is not None)
            _draw_slot(canvas.part(x, y, width, canvas.height), slot, style, subject)
            x += width
        y += _band_rows(band, style) + gap
