"""Blackjack: the book's two tables of hands, and the hand that is being played."""

from dataclasses import dataclass

from tdsim.model.layouts import BlackjackLayout, Ending, Hand
from tdtui.simulator.views.cell import fixed
from tdtui.simulator.views.contents import Contents
from tdtui.simulator.views.drawing import Fit, Notes
from tdtui.simulator.views.grid import draw_cells
from tdtui.simulator.views.legend import ramp
from tdtui.simulator.views.modes import has_fixed_policy
from tdtui.simulator.views.viewport import GridFit, GridShape, Viewport, fit_grid
from tdtui.terminal.canvas import Canvas, Spot

SHAPE = GridShape(
    len(BlackjackLayout.TOTALS), len(BlackjackLayout.DEALER_CARDS), whole=True, margin=2
)
GAP = 2
LETTERS = {"stick": "S", "hit": "h"}  # of different heights, so that the boundary shows


def _card(number: int) -> str:
    return "A" if number == 1 else str(number)


def _describe(state: Hand | Ending) -> str:
    if isinstance(state, Hand):
        held = (
            "a natural"
            if state.natural
            else f"{'soft' if state.usable_ace else 'hard'} {state.total}"
        )
        return f"{held} against {_card(state.dealer_card)}"
    if state is Ending.BUST:
        return "bust"
    return f"dealer has {state.dealer_total}" if state.dealer_total else "dealer bust"


def _fitted(width: int, height: int) -> tuple[GridFit, bool]:
    """Each table, under a title of its own; and whether the two stand side by side."""
    abreast = fit_grid(SHAPE, (width - GAP) // 2, height - 1)
    stacked = fit_grid(SHAPE, width, height // 2 - 1)
    better = (abreast.share, abreast.size.merit) >= (stacked.share, stacked.size.merit)
    return (abreast, True) if better else (stacked, False)


@dataclass(frozen=True)
class BlackjackDrawing:
    layout: BlackjackLayout

    def fit(self, width: int, height: int) -> Fit | None:
        fitted, abreast = _fitted(width, height)
        across, down, merit = fitted.size
        size = (2 * across + GAP, down + 1) if abreast else (across, 2 * down + 2)
        # Even without numbers its shape says more than a list of hands does.
        return Fit(*size, 1.5 * merit + 4) if fitted.share == 1 else None

    def draw(self, canvas: Canvas, contents: Contents) -> Notes:
        layout, world, palette = self.layout, contents.world, contents.palette
        fitted, abreast = _fitted(canvas.width, canvas.height)
        viewport = Viewport(fitted, 0, 0)
        ten = "10" if fitted.cell.width > 2 else "T"
        names = (
            [str(total) for total in reversed(layout.TOTALS)],
            [ten if card == 10 else _card(card) for card in layout.DEALER_CARDS],
        )
        width, height = canvas.width // (1 + abreast), canvas.height // (2 - abreast)
        # In small cells, a policy that is being learned is shown by colour as well.
        by_action = not (fitted.cell.width > 4 or has_fixed_policy(contents.subject.learner))
        by_action &= contents.mode.name in ("values", "exact")
        inks = {"stick": palette.path, "hit": palette.heat[0]}
        for place, ace in enumerate((True, False)):
            half = canvas.part(
                place * width * abreast, place * height * (not abreast), width, height
            )
            title = "usable ace" if ace else "no usable ace"
            half.centre(0, [(title, palette.title)])
            half, states = viewport.centred(half.below(1)), layout.table(ace)[::-1]
            of_states, cells = contents.cells(states.ravel()), {}
            for row, column, spot in viewport.places():
                cell = of_states[states.item(row, column)]
                if by_action and len(cell.arrows) == 1 and cell.ink in contents.scale.inks:
                    cell = cell._replace(ink=inks[cell.arrows[0]])
                if fitted.cell.width < 4 and cell.marked:  # there is room for a number or a letter
                    cell = cell._replace(arrows=(), tied=False)
                elif fitted.cell.width < 4 and cell.ink is palette.unvisited:
                    cell = cell._replace(text=fixed(""))  # zeros would hide the letters
                cells[spot] = cell._replace(arrows=[LETTERS[action] for action in cell.arrows])
                half.clickable(spot, Spot.STATE, world.states[states.item(row, column)])
            viewport.draw_names(half, palette, names)
            draw_cells(half, cells, palette)
        step, hands = contents.subject.step, [contents.agent]
        if step and contents.agent and world.terminal[world.numbers[contents.agent]]:
            hands.insert(0, step.state)
        caption = ": ".join(_describe(layout.states[world.numbers[h]]) for h in hands if h)
        key = [
            (f" {LETTERS[a]} {a} ", ink if by_action else palette.dim) for a, ink in inks.items()
        ]
        signs = [[("dealer's card across", palette.dim)]]
        signs += [ramp(contents.scale, palette)] * (not by_action)
        return Notes(caption=caption, signs=signs, key=key)
