"""The "Backup diagram" pane, for terminals with room for it beside everything else."""

from tdtui.simulator.close_up.page import diagram_rows, draw_diagram, explain_diagram
from tdtui.simulator.panes.pane import Need, Pane, titled
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas


def _draw(canvas: Canvas, subject: Subject) -> None:
    draw_diagram(titled(canvas, subject, "Backup diagram"), subject)


def _need(subject: Subject) -> Need:
    rows = diagram_rows(subject) + 1
    return Need(max(rows, 8), 2.0, min(rows, 8), 16, width=44)


DIAGRAM = Pane("diagram", _draw, _need, explain_diagram, lambda s: not s.learner.settings.batch)
