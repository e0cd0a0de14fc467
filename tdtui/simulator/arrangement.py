"""Where the world and each pane go, for any size of terminal.

A few shapes of screen are tried with several sizes of world, and the one that shows most wins.
Merits are on one scale: a world with numbers is worth about 12, and a pane about 2.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from tdtui.simulator.panes.pane import Need
from tdtui.simulator.views.world import WorldShape
from tdtui.terminal.canvas import Rect

WORLD, UPDATE, DIAGRAM = "world", "update", "diagram"
GUTTER, COLUMN, WIDE_COLUMN, WIDEST_COLUMN = 2, 24, 32, 60
CHART = 30  # a pane that can use this many rows is a chart, and can make do with few
BLANK_COST = 5.0  # of a screen that is all blank
TITLE_MERIT = 2.5  # of a pane being there at all, if only as its title

Needs = tuple[tuple[str, Need], ...]
Places = dict[str, Rect]


class Request(NamedTuple):
    world: WorldShape
    needs: Needs
    titles_matter: bool = True  # a pane that cannot be whole should still have a line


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


def _columns(area: Rect, needs: Needs, titles: bool) -> Places:
    """The panes in order, in as many columns as suits them."""
    options = [_stack(area, needs, titles)]
    for count in range(2, min(len(needs), (area.width + GUTTER) // (COLUMN + GUTTER), 4) + 1):
        width = (area.width + GUTTER) // count
        for cuts in combinations(range(1, len(needs)), count - 1):
            places: Places = {}
            for column, (first, stop) in enumerate(pairwise((0, *cuts, len(needs)))):
                x = area.x + column * width
                own = width - GUTTER if column < count - 1 else area.x + area.width - x
                places |= _stack(area._replace(x=x, width=own), needs[first:stop], titles)
            options.append(places)

    def merit(places: Places) -> float:
        sprawl = sum(
            max(0, p.width - WIDEST_COLUMN) * p.height
            for name, p in places.items()
            if dict(needs)[name].most < CHART and name != DIAGRAM
        )
        return _merit(places, needs, titles) + (_area(places) - sprawl) / max(
            1, area.width * area.height
        )

    return max(options, key=merit)


def _bottoms(width: int, height: int, needs: Needs) -> Iterator[tuple[int, Places]]:
    """Bands for the update, with the diagram beside it if there is room. They start at row 0."""
    for rows in (1, 2, 3, 4):
        yield rows, {UPDATE: Rect(0, 0, width, rows)}
    if width >= 100 and DIAGRAM in dict(needs):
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
    world, needs, titles = request
    for rows, bottom in _bottoms(width, height, needs):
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
    world, needs, titles = request
    for top in sorted(
        {world.fit(width, rows).height for rows in range(3, height)} | {max(1, height - 1)}
    ):
        for rows, band in _bottoms(width, height, needs):
            if (spare := height - top - rows) >= 0:
                gap = int(spare >= 12)
                rest = Rect(0, top + rows + 2 * gap, width, spare - 2 * gap)
                panes = _columns(rest, _without(needs, band), titles)
                yield {WORLD: Rect(0, 0, width, top), **_moved(band, top + gap), **panes}


@lru_cache(maxsize=256)
def arrange(request: Request, width: int, height: int) -> Arrangement:
    """For one learner. The update is always there, and is not among the request's needs."""
    options = [*_beside(request, width, height), *_beneath(request, width, height)]

    def merit(places: Places) -> float:
        fit = request.world.fit(*places[WORLD][2:])
        update = places[UPDATE].height
        total = fit.merit + _merit(places, request.needs, request.titles_matter)
        total += (
            (0, 1.0, 4.5, 5.5, 5.5 + 1.5 * (width < 64))[min(update, 4)]
            + 0.5 * (update >= 7)
            + 0.7 * (update >= 10)
        )
        drawn = places | {
            WORLD: Rect(0, 0, fit.width, fit.height),
            UPDATE: places[UPDATE]._replace(height=update if update != 4 or width < 64 else 3),
        }
        return total + BLANK_COST * _area(drawn) / ((width + GUTTER) * height)

    if not options:
        return Arrangement({WORLD: Rect(0, 0, width, height)}, 0.0)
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
    options = []
    for rows in (
        {0, len(shared), 6, 8, 10, height // 4, height // 3, height // 2} if shared else {0}
    ):
        top, half = height - rows, (width - GUTTER) // 2
        gap = int(rows >= 8)
        panes = _columns(Rect(0, top + gap, width, rows - gap), shared, True)
        for first, second in (
            (Rect(0, 0, half, top), Rect(width - half, 0, half, top)),
            (Rect(0, 0, width, top // 2), Rect(0, (top + 1) // 2, width, top // 2)),
        ):
            if first.height - title_rows >= 3:
                inner = arrange(request, first.width, first.height - title_rows)
                merit = inner.merit + _merit(panes, shared, True) * 0.6 + 0.5 * (second.y == 0)
                merit += BLANK_COST * (_area(panes) - rows * width) / (width * height)
                options.append((merit, Pair((first, second), inner.places, panes)))
    whole = Rect(0, 0, width // 2, height)
    fallback = Pair((whole, whole._replace(x=width // 2)), {WORLD: whole}, {})
    return max(options, key=lambda option: option[0])[1] if options else fallback
