"""Every pane by name, in the order in which they are laid out."""

from tdtui.simulator.panes.batch import MEAN, PASS
from tdtui.simulator.panes.changes import CHANGES
from tdtui.simulator.panes.curve import CURVE
from tdtui.simulator.panes.diagram import DIAGRAM
from tdtui.simulator.panes.estimates import ESTIMATES
from tdtui.simulator.panes.given import GIVEN
from tdtui.simulator.panes.queue import QUEUE
from tdtui.simulator.panes.ratio import RATIO
from tdtui.simulator.panes.returns import RETURN
from tdtui.simulator.panes.step_size import STEP_SIZE
from tdtui.simulator.panes.sweep import BACKUP, SWEEP
from tdtui.simulator.panes.targets import BOUND, TARGETS
from tdtui.simulator.panes.td_error import TD_ERROR
from tdtui.simulator.panes.update import UPDATE
from tdtui.simulator.panes.weights import WEIGHTS

PANES = {
    pane.name: pane
    for pane in (
        UPDATE, DIAGRAM, PASS, MEAN, GIVEN, TD_ERROR, RETURN, RATIO, BACKUP, SWEEP, QUEUE, WEIGHTS,
        CHANGES, STEP_SIZE, TARGETS, BOUND, ESTIMATES, CURVE,
    )
}  # fmt: skip
