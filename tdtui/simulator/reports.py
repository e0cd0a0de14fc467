"""The simulator's pages: help, a step in full, the estimators of a return, and the command line."""

from functools import partial

from tdsim.experiments.estimators import compare_returns
from tdtui.screens.background import run_in_background
from tdtui.screens.page import PageScreen
from tdtui.simulator.command_line import CommandLine, command_line
from tdtui.simulator.panes import pages
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.session import Session


def show_help(screen: RunScreen) -> None:
    keys = [(action.group, action.shown, action.title) for action in screen.available_actions()]
    screen.app.push_screen(PageScreen("Help", partial(pages.help_lines, keys)))


def show_in_full(screen: RunScreen) -> None:
    content = partial(pages.full_lines, screen.learner, screen.view)
    screen.app.push_screen(PageScreen("In full", content))


def show_returns(screen: RunScreen) -> None:
    learner = screen.learner
    if learner.sweeps:
        return screen.tell("Dynamic programming samples no returns, so there are none to compare.")
    subject = pages.subject_of(learner, screen.view)
    if subject is None:
        return screen.tell("That state is terminal, so it has no return.")
    page = PageScreen("Compare returns", partial(pages.prose, "Computing from the model…"))

    def compute() -> None:
        found = compare_returns(learner.tables, *subject)
        page.soon(page.show, partial(pages.estimator_lines, found))

    screen.app.push_screen(page)
    page.call_after_refresh(run_in_background, compute, page.closed, screen.crash)


def show_command_line(screen: RunScreen) -> None:
    guest = screen.app.guest

    def own_and_shared(session: Session) -> list[CommandLine]:
        return [command_line(session, shared=shared) for shared in (guest, True)]

    def show(lines: list[CommandLine]) -> None:
        screen.app.copy_to_clipboard(lines[0].text)
        own = partial(pages.command_lines, *lines[0], not guest)
        shared = partial(pages.command_lines, *lines[1], False)
        screen.app.push_screen(PageScreen("Command line", own, shared))

    screen.request(own_and_shared, show)
