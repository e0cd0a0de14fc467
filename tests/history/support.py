import tdsim
from tdtui.simulator.frame import Frame, View
from tdtui.simulator.picture import draw_simulator
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK

LEARNING = [name for name, info in tdsim.METHODS.items() if info.task != "planning"]


def finish(work):
    for _ in work:
        pass


def start(world="windy", versus=None, **choices):
    return Session.start(tdsim.load_world(world), choices, versus)


def canvas_of(session, size=(120, 40), palette=DARK, **view):
    deep = "cursor" in view
    finish(session.recall(deep=deep))
    return draw_simulator(Frame(session.learners(deep=deep)), View(**view), palette, *size)


def picture(session, **view):
    canvas = canvas_of(session, **view)
    return canvas.text, canvas.inks


def state_bytes(simulation):
    runner = getattr(simulation, "_runner", simulation)
    return {name: array.tobytes() for name, array in runner.capture().items()}
