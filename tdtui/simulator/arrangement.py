"""Where the world and each pane go, for any size of terminal.

A few shapes of screen are tried with several sizes of world, and the one that shows most wins.
Merits are on one scale: a world with numbers is worth about 12, and a pane about 2.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from tdtui.simulator.panes.pane import Need
from tdtui.simulator.views.world import WorldShape
from tdtui.terminal.canvas import Rect

WORLD, UPDATE, RULE, DIAGRAM = "world", "update", "rule", "diagram"
GUTTER, COLUMN, WIDE_COLUMN, WIDEST_COLUMN = 2, 24, 32, 60
CHART = 30  # a pane that can use this many rows is a chart, and can make do with few
TALL = 48  # rows; so large a screen never needs a small world, so none is tried
SPLITS_TRIED = 4  # for each number of columns, which bounds the search
BLANK_COST = 5.0  # of a screen that is all blank
RULE_MERIT = 0.8  # less than a world loses with smaller cells
TITLE_MERIT = 2.5  # of a pane being there at all, if only as its title

Needs = tuple[tuple[str, Need], ...]
Places = dict[str, Rect]


class Request(NamedTuple):
    world: WorldShape | None  # None if it is hidden
    needs: Needs
    update: bool = True  # whether it is shown
    titles_matter: bool = True  # a pane that cannot be whole should still have a line
    rule: bool = False  # one row for the rule in symbols, where the update is hidden


class Arrangement(NamedTuple):
    places: Mapping[str, Rect]
    merit: float


def _stack(area: Rect, needs: Needs, titles: bool) -> Places:
    """One above another. Rows go first to what is wanted most, then to gaps, then to charts."""
    usable = [(name, need) for name, need in needs if need.width <= area.width]
    ranked = sorted(usable, key=lambda pair: -pair[1].weight)
    rows = {name: 0 for name, _ in usable}
    spare = area.height
    for name, _ in ranked:
        rows[name] = int(titles and name != DIAGRAM and spare > 0)
        spare -= rows[name]
    for name, need in ranked:
        first = need.least if need.most >= CHART else need.wanted
        if (size := min(first, rows[name] + spare)) >= need.least or need.wanted == 1 == size:
            spare, rows[name] = spare - size + rows[name], size
    shown = [(name, need) for name, need in usable if rows[name]]
    gaps = sorted((name for name, _ in shown[:-1]), key=lambda name: -rows[name])[:spare]
    spare -= len(gaps)
    for name, need in ranked:
        more = min(spare, max(0, need.wanted - rows[name])) * (rows[name] >= need.least)
        spare, rows[name] = spare - more, rows[name] + more
    growing = [(name, need.most) for name, need in shown if rows[name] >= need.least]
    while spare > 0 and (growing := [(name, most) for name, most in growing if rows[name] < most]):
        for name, _ in growing[:spare]:
            rows[name] += 1
        spare -= len(growing)
    places, y = {}, area.y
    for name, _ in shown:
        places[name] = area._replace(y=y, height=rows[name])
        y += rows[name] + (name in gaps)
    return places


def _pane_merit(need: Need, place: Rect, titles: bool) -> float:
    rows = place.height
    share = (
        (rows >= need.least)
        * min(1.0, rows / need.wanted)
        * (1 + 0.1 * (place.width >= WIDE_COLUMN))
    )
    return TITLE_MERIT * (titles and rows > 0) + need.weight * share


def _merit(places: Places, needs: Needs, titles: bool) -> float:
    shown = ((name, need) for name, need in needs if name in places)
    return sum(_pane_merit(need, places[name], titles and name != DIAGRAM) for name, need in shown)


def _area(places: Places) -> int:
    return sum((place.width + GUTTER) * place.height for place in places.values())


@lru_cache(maxsize=64)
def _splits(needs: Needs, count: int) -> list[list[Needs]]:
    """The most even ways to part the panes, in order, into so many columns."""

    def unevenness(split: list[Needs]) -> float:
        return sum(sum(need.wanted + 1 for _, need in column) ** 2 for column in split)

    splits = (
        [needs[first:stop] for first, stop in pairwise((0, *cuts, len(needs)))]
        for cuts in combinations(range(1, len(needs)), count - 1)
    )
    return heapq.nsmallest(SPLITS_TRIED if len(needs) < 9 else 2, splits, key=unevenness)


@lru_cache(maxsize=2048)
def _column(width: int, height: int, needs: Needs, titles: bool) -> tuple[Places, float, int]:
    """The panes' places from the top left corner, their merit, and the area that they use well."""
    places, charts = _stack(Rect(0, 0, width, height), needs, titles), dict(needs)
    sprawl = sum(
        max(0, place.width - WIDEST_COLUMN) * place.height
        for name, place in places.items()
        if charts[name].most < CHART and name != DIAGRAM
    )
    return places, _merit(places, needs, titles), _area(places) - sprawl


@lru_cache(maxsize=256)
def _columns(width: int, height: int, needs: Needs, titles: bool) -> Places:
    """The panes in order, in as many columns as suits them. They start at row 0."""
    options = []
    for count in range(1, max(1, min(len(needs), (width + GUTTER) // (COLUMN + GUTTER), 4)) + 1):
        pitch = (width + GUTTER) // count
        widths = [*[pitch - GUTTER] * (count - 1), width - pitch * (count - 1)]
        for split in _splits(needs, count):
            columns = [
                _column(w, height, own, titles) for w, own in zip(widths, split, strict=True)
            ]
            total = sum(merit + area / max(1, width * height) for _, merit, area in columns)
            options.append((total, pitch, columns))
    _, pitch, columns = max(options, key=lambda option: option[0])
    return {
        name: place._replace(x=index * pitch)
        for index, (places, _, _) in enumerate(columns)
        for name, place in places.items()
    }


def _bottoms(request: Request, width: int, height: int) -> Iterator[tuple[int, Places]]:
    """Bands for the update, with the diagram beside it if there is room. They start at row 0."""
    if not request.update:
        yield 0, {}
        if request.rule:
            yield 1, {RULE: Rect(0, 0, width, 1)}
        return
    for rows in (1, 2, 3, 4) if request.world else (2, 3, 4, 7, 11):
        yield rows, {UPDATE: Rect(0, 0, width, rows)}
    if width >= 100 and DIAGRAM in dict(request.needs):
        split = width - max(width * 45 // 100, 64)
        for rows in range(9, min(height // 2, 17)):
            left, right = (
                Rect(0, 1, split - GUTTER - 1, rows - 1),
                Rect(split, 1, width - split, rows - 1),
            )
            yield rows, {DIAGRAM: left, UPDATE: right}


def _moved(places: Places, down: int) -> Places:
    return {name: place._replace(y=place.y + down) for name, place in places.items()}


def _without(needs: Needs, names: Sequence[str] | Places) -> Needs:
    return tuple((name, need) for name, need in needs if name not in names)


def _beside(request: Request, width: int, height: int) -> Iterator[Places]:
    """The world on the left and a column of panes on the right, over a band for the update."""
    world, needs, _, titles, _ = request
    if world is None:
        return
    for rows, bottom in _bottoms(request, width, height):
        top, rest = height - rows, _without(needs, bottom)
        for least in {COLUMN, WIDE_COLUMN * (width >= 110), width // 4, width // 3, width // 2}:
            if not (COLUMN <= least <= width - 24 and rest):
                continue
            fit = world.fit(width - least - GUTTER, top)
            side = max(least, min(WIDEST_COLUMN, width - max(fit.width, 52) - GUTTER))
            left, right = Rect(0, 0, width - side - GUTTER, top), Rect(width - side, 0, side, top)
            yield {WORLD: left, **_stack(right, rest, titles), **_moved(bottom, top)}
            below = left._replace(y=fit.height + 1, height=top - fit.height - 1)
            for moved in (rest[-1:], rest[:1]) if below.height >= 5 else ():
                under = _stack(below, moved, titles)
                panes = _stack(right, _without(rest, under), titles)
                yield {
                    WORLD: left._replace(height=fit.height),
                    **under,
                    **panes,
                    **_moved(bottom, top),
                }


def _beneath(request: Request, width: int, height: int) -> Iterator[Places]:
    """The world across the top, then the update, then columns of panes."""
    world, needs, _, titles, _ = request
    least = 3 if height < TALL else height * 2 // 5
    tops = {world.fit(width, rows).height for rows in range(least, height + 1)} if world else {0}
    for top in sorted(tops | {max(1, height - request.update)} if world else tops):
        for rows, band in _bottoms(request, width, height):
            if (spare := height - top - rows) >= 0:
                gap = int(spare >= 12 and top > 0)
                panes = _columns(width, spare - 2 * gap, _without(needs, band), titles)
                panes = _moved(panes, top + rows + 2 * gap)
                above = {WORLD: Rect(0, 0, width, top)} if world else {}
                yield {**above, **_moved(band, top + gap), **panes}


def _update_merit(rows: int, width: int) -> float:
    """The numbers, the symbols, a title, a narrow screen's extra line, a number line, digits."""
    steps = {1: 1.0, 2: 3.5, 3: 1.0, 4: 1.5 * (width < 64), 7: 0.5, 10: 0.7}
    return sum(merit for least, merit in steps.items() if rows >= least)


@lru_cache(maxsize=256)
def arrange(request: Request, width: int, height: int) -> Arrangement:
    """For one learner. The update is not among the request's needs."""
    options = [*_beside(request, width, height), *_beneath(request, width, height)]

    def merit(places: Places) -> float:
        total, drawn = _merit(places, request.needs, request.titles_matter), dict(places)
        if request.world:
            fit = request.world.fit(*places[WORLD][2:])
            total, drawn[WORLD] = total + fit.merit, Rect(0, 0, fit.width, fit.height)
        total += RULE_MERIT * (RULE in places)
        if update := places.get(UPDATE):
            total += _update_merit(update.height, width)
            if update.height == 4 and width >= 64:
                drawn[UPDATE] = update._replace(height=3)
        return total + BLANK_COST * _area(drawn) / ((width + GUTTER) * max(1, height))

    if not options:
        return Arrangement({WORLD: Rect(0, 0, width, height)} if request.world else {}, 0.0)
    best = max(options, key=merit)
    return Arrangement(best, merit(best))


class Pair(NamedTuple):
    sides: tuple[Rect, Rect]  # each learner's part of the screen
    places: Mapping[str, Rect]  # within either of those
    shared: Mapping[str, Rect]


@lru_cache(maxsize=32)
def arrange_pair(request: Request, shared: Needs, width: int, height: int, title_rows: int) -> Pair:
    """Two learners, side by side or one above the other, over the panes that they share.

    `title_rows` are kept free above each for a name that is too long for its world's title.
    """
    options, least = [], 3 if request.world else 0
    below = {0, len(shared), 6, 8, 10, height // 4, height // 3, height // 2}
    if not request.world:
        below |= {height - title_rows - rows for rows in (0, 1, 2, 3, 4)}
    for rows in below if shared else {0}:
        top, half = height - rows, (width - GUTTER) // 2
        gap = int(rows >= 8 and top > 3)
        panes = _moved(_columns(width, rows - gap, shared, True), top + gap)
        for first, second in (
            (Rect(0, 0, half, top), Rect(width - half, 0, half, top)),
            (Rect(0, 0, width, top // 2), Rect(0, (top + 1) // 2, width, top // 2)),
        ):
            if rows >= 0 and first.height - title_rows >= least:
                inner = arrange(request, first.width, first.height - title_rows)
                merit = inner.merit + _merit(panes, shared, True) * 0.6 + 0.5 * (second.y == 0)
                merit += BLANK_COST * (_area(panes) - rows * width) / (width * height)
                options.append((merit, Pair((first, second), inner.places, panes)))
    whole = Rect(0, 0, width // 2, height)
    fallback = Pair(
        (whole, whole._replace(x=width // 2)), {WORLD: whole} if request.world else {}, {}
    )
    return max(options, key=lambda option: option[0])[1] if options else fallback
