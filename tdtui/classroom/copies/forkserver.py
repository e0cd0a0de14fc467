"""The process that forks own copies, so that they start at once and share most of their memory.

A request is two sockets. One is the copy's channel to the server. The other is for control: the
copy is killed when the server closes that, and the server reads the copy's exit status from it.
"""

import contextlib
import gc
import importlib
import os
import selectors
import signal
import socket
import sys
import threading
from typing import Any, NoReturn

from textual.pilot import Pilot

from tdsim.runtime.compiler.cache import cache_folder
from tdsim.worlds.loading import load_world
from tdtui.classroom.copies.app import CopyApp, run_copy
from tdtui.classroom.copies.confinement import (
    Meter,
    forbid_the_host,
    program_folders,
    set_hard_limits,
)
from tdtui.classroom.copies.driver import Channel
from tdtui.classroom.copies.messages import Ending
from tdtui.classroom.copies.place import Place, saved_copy
from tdtui.classroom.limits import Limits
from tdtui.classroom.terminal import Terminal
from tdtui.simulator.frame import View
from tdtui.simulator.session import Session

ROUND_SECONDS = 0.03  # the longest that a copy stays dead and unnoticed
LATE_IMPORTS = ("picker.screen", "questions.asking", "simulator.prompts", "simulator.reports")


def warm_up() -> None:
    """Run a copy once, so that whatever it imports and caches is shared by all the real ones."""
    for module in LATE_IMPORTS:
        importlib.import_module(f"tdtui.{module}")
    session = Session.start(load_world("windy"), {})
    for _ in session.step(3):
        session.learners()
    session.timelines[0].simulation.compile_ahead()  # so that all copies share one compiler

    async def leave(pilot: Pilot[Any]) -> None:
        await pilot.pause()
        pilot.app.exit()

    saved = saved_copy(session, Place(View(), None))
    channel, other_end = socket.socketpair()
    with channel, other_end:
        app = CopyApp(saved, Terminal(), Channel(channel), Meter(Limits()))
        app.run(headless=True, auto_pilot=leave)
    for thread in threading.enumerate():  # a fork must not catch one holding a lock
        if thread is not threading.current_thread():
            thread.join(10)


class ForkServer:
    def __init__(self, requests: socket.socket, limits: Limits) -> None:
        self._requests, self._limits = requests, limits
        self._readable = [*program_folders(), cache_folder()]
        self._controls: dict[int, socket.socket] = {}  # by process id, until it is reaped
        self._selector = selectors.PollSelector()  # it has no descriptor for a child to inherit
        self._selector.register(requests, selectors.EVENT_READ)

    def serve(self) -> None:
        try:
            while True:
                for key, _ in self._selector.select(ROUND_SECONDS if self._controls else None):
                    if key.fileobj is not self._requests:
                        self._selector.unregister(key.fileobj)
                        os.kill(key.data, signal.SIGKILL)
                    elif not self._take_request():
                        return
                self._reap()
        finally:
            for pid in self._controls:
                os.kill(pid, signal.SIGKILL)
            for pid in self._controls:
                os.waitpid(pid, 0)

    def _take_request(self) -> bool:
        message, descriptors, *_ = socket.recv_fds(self._requests, 1, 2)
        if not message:
            return False
        channel, control = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        with channel:
            try:
                pid = os.fork()
            except OSError:  # the server takes a closed socket for a failure
                control.close()
                return True
            if pid == 0:
                self._become_copy(channel, control)
        self._controls[pid] = control
        self._selector.register(control, selectors.EVENT_READ, pid)
        return True

    def _become_copy(self, channel: socket.socket, control: socket.socket) -> NoReturn:
        ending = Ending.FAILED
        try:
            for other in (self._requests, control, *self._controls.values()):
                other.close()
            set_hard_limits(self._limits)
            forbid_the_host(self._readable)
            meter = Meter(self._limits)
            meter.start()
            run_copy(channel, meter)
            ending = Ending.LEFT
        except MemoryError:
            ending = Ending.OUT_OF_MEMORY
        finally:
            os._exit(ending)

    def _reap(self) -> None:
        """Report the copies that have ended."""
        while self._controls:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            if control := self._controls.pop(pid, None):
                with contextlib.suppress(KeyError):
                    self._selector.unregister(control)
                with control, contextlib.suppress(OSError):
                    ending = os.WEXITSTATUS(status) if os.WIFEXITED(status) else Ending.FAILED
                    control.send(bytes([ending]))


def main() -> None:
    descriptor, cpu, memory = map(int, sys.argv[1:])
    warm_up()
    gc.collect()
    gc.freeze()  # or each copy's collector would write to every shared page
    ForkServer(socket.socket(fileno=descriptor), Limits(copy_cpu=cpu, copy_memory=memory)).serve()
    os._exit(0)  # the server is waiting, and there is nothing to tidy


if __name__ == "__main__":
    main()
