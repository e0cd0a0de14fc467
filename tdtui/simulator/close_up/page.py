"""The close-up: the diagram above, the target beneath it, and then the change."""

from collections.abc import Callable
from typing import NamedTuple

from tdsim.methods.explanation import Family, Rule
from tdtui.simulator.close_up.chain import draw_chain
from tdtui.simulator.close_up.change import LINE_ROWS, draw_large_change, draw_number_line
from tdtui.simulator.close_up.fan import draw_fan
from tdtui.simulator.close_up.mixture import draw_mixture
from tdtui.simulator.close_up.target import target_lines
from tdtui.simulator.panes.batch import PASS, WIDEST
from tdtui.simulator.panes.changes import draw_changes
from tdtui.simulator.panes.equation import improved_actions, symbols_line
from tdtui.simulator.panes.pane import Gloss, wordings
from tdtui.simulator.panes.sweep import explain_backup
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.compass import is_compass
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Canvas, Rect, width_of
from tdtui.terminal.digits import ROWS

TILED = 74  # columns in which two states have a tile for each move


class Listing(NamedTuple):
    """What a family shows between the target and the change."""

    draw: Callable[[Canvas, Subject], None]
    rows: int  # the least
    width: int  # the most


LISTS = {
    Family.TRACES: Listing(draw_changes, 4, 66),
    Family.LAMBDA_RETURN: Listing(draw_mixture, 5, 120),
}


def diagram_rows(subject: Subject, width: int = TILED) -> int:
    """The rows in which this method's diagram is whole, at its smallest."""
    world, explanation = subject.learner.world, subject.learner.settings.explanation
    if explanation.family is Family.SWEEP:
        return max(3, min(world.width, 9)) + 3 * (not world.deterministic)
    plain = explanation.after_rewards is not None or explanation.family is not Family.N_STEP
    averages = explanation.family is Family.TREE or "V̄" in explanation.target
    if "max" in explanation.target and is_compass(world.action_names) and width >= TILED:
        return 5  # a tile for each move
    leaves = min(world.width, 4) * (averages or "max" in explanation.target)
    leaves += explanation.family is Family.TREE  # and their sum
    return 4 + 3 * explanation.uses_ratios + max(leaves, 2 * (not plain))


def draw_diagram(canvas: Canvas, subject: Subject) -> None:
    step = subject.step
    if not (canvas.width and canvas.height):
        return
    if step and step.batch:
        width = min(canvas.width, WIDEST)
        PASS.draw(canvas.part((canvas.width - width) // 2, 0, width, canvas.height), subject)
    elif step and step.backup:
        draw_fan(canvas, subject, step, step.backup)
    elif step or not subject.learner.sweeps:
        draw_chain(canvas, subject)


def explain_diagram(subject: Subject) -> list[Gloss]:
    if subject.learner.sweeps:
        return explain_backup(subject)
    if subject.step and subject.step.batch:
        return PASS.explain(subject)
    palette, update = subject.palette, subject.update
    glosses = [
        Gloss("Time runs from left to right. What is learned flows back the other way."),
        Gloss("The state whose estimate changes, with its new value.", "updated", palette.updated),
        Gloss("An estimate that goes into the target.", "read", palette.read),
        Gloss("An action that was chosen at random, to explore.", "explored", palette.warning),
        Gloss("An action A, and the reward R that followed it.", "─●─▶"),
    ]
    if update and update.ratios:
        glosses.append(
            Gloss(
                "That action's chance under π, under b, and the one over the other.",
                "π b ρ",
                palette.ratio,
            )
        )
    if update and update.branches:
        glosses.append(
            Gloss("An action that was not taken: its chance under π, times its estimate.", "├●")
        )
    return glosses


def _key(subject: Subject) -> list[str]:
    """What the diagram's small numbers are, in wordings of falling length."""
    explanation = subject.explanation
    if explanation.uses_ratios:
        return [
            "π: an action's chance under the policy being learned   b: its actual chance",
            "chances under π, and as taken (b)",
        ]
    if explanation.family is Family.TREE or "V̄" in explanation.target:
        return ["under a state: an action's chance under π × its estimate", "chance × estimate"]
    uncertain = subject.learner.sweeps and not subject.learner.world.deterministic
    return ["q = Σ p × (r + γ V), where p is an outcome's chance"] * uncertain


def _rows(subject: Subject, width: int, height: int) -> list[tuple[int, int]]:
    """The rows, and the gap after them, of a margin, the diagram, its key, the target, a list,
    the number line and the large digits."""
    explanation, least = subject.explanation, diagram_rows(subject, width)
    listed = LISTS[explanation.family].rows if explanation.family in LISTS else 0
    listed *= not subject.settings.batch
    long = explanation.family in (Family.N_STEP, Family.TREE) or width < 70
    target = 1 + long + (explanation.rule is Rule.WEIGHTED_ERROR)
    target += 2 * (width < 70 and height >= 36)
    large = 2 * ROWS if height >= 36 and width >= 110 else ROWS
    for line, digits in ((LINE_ROWS, large), (0, ROWS), (0, 1)):
        spare = height - least - target - listed - line - digits
        if spare >= 0:
            break
    key = int(bool(_key(subject)) and spare > 1)
    spare, gaps = spare - key, [0] * 7
    wanted = [2, 5, 0, 3, *[4] * bool(listed)] * (1 + (height >= 36))  # the most needed first
    for part in wanted[: max(0, spare)]:
        gaps[part] += 1
    spare -= sum(gaps)
    more = max(0, min(spare * 2 // 3 + 1, spare, 9)) * bool(listed)
    rows = 0, max(1, least + spare - more), key, target, listed + more, line, digits
    return list(zip(rows, gaps, strict=True))


def draw_close_up(canvas: Canvas, subject: Subject) -> dict[str, Rect]:
    """Gives the places of the parts that can be explained."""
    step, update, palette = subject.step, subject.update, subject.palette
    parts, y = [], 0
    for rows, gap in _rows(subject, canvas.width, canvas.height):
        parts.append(canvas.part(0, y, canvas.width, rows))
        y += rows + gap
    _, diagram, key, target, listed, line, digits = parts
    if update:
        key.centre(0, first_that_fits(wordings(palette.dim, *_key(subject)), key.width))
    draw_diagram(diagram, subject)
    lines = target_lines(subject, target.width, target.height)
    target.lines(0, lines, max(0, (target.width - max(map(width_of, lines))) // 2))
    if update:
        if listed.height and (listing := LISTS.get(subject.explanation.family)):
            x = (listed.width - listing.width) // 2
            listing.draw(listed.part(x, 0, listing.width, listed.height), subject)
        draw_number_line(line, subject, update)
        draw_large_change(digits, subject, update)
    elif step and step.backup:
        line.centre(1, [(f" π({step.state}) ← {improved_actions(step.backup)} ", palette.updated)])
    else:
        line.centre(1, symbols_line(subject, line.width))
    top = target.y - canvas.y
    return {
        "diagram": Rect(0, 0, canvas.width, top),
        "update": Rect(0, top, canvas.width, canvas.height - top),
    }
