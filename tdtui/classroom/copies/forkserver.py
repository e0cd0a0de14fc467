"""The process that forks own copies, so that they start at once and share most of their memory.

A request is two sockets. One is the copy's line to the hall. The other is its leash: the copy is
killed when the hall lets go of that, and the hall reads the copy's exit status from it.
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
from tdtui.classroom.copies.messages import Ending, Snapshot
from tdtui.classroom.limits import Limits
from tdtui.classroom.terminal import Terminal
from tdtui.simulator.session import Session

ROUND_SECONDS = 0.03  # the longest that a copy stays dead and unnoticed


def warm_up() -> None:
    """Run a copy once, so that whatever it imports and caches is shared by all the real ones."""
    screens = ("editor.screen", "picker.screen", "simulator.prompts", "questions.screen")
    for module in screens:
        importlib.import_module(f"tdtui.{module}")
    session = Session.start(load_world("windy"), {})
    for _ in session.step(3):
        session.learners()

    async def leave(pilot: Pilot[Any]) -> None:
        await pilot.pause()
        pilot.app.exit()

    line, other_end = socket.socketpair()
    with line, other_end:
        app = CopyApp(Snapshot(session.to_bytes()), Terminal(), line, Meter(Limits()))
        app.run(headless=True, auto_pilot=leave)
    for thread in threading.enumerate():  # a fork must not catch one holding a lock
        if thread is not threading.current_thread():
            thread.join(10)


class Nursery:
    def __init__(self, requests: socket.socket, limits: Limits) -> None:
        self._requests, self._limits = requests, limits
        self._readable = [*program_folders(), cache_folder()]
        self._leashes: dict[int, socket.socket] = {}  # by process id, until it is reaped
        self._selector = selectors.PollSelector()  # it has no descriptor for a child to inherit
        self._selector.register(requests, selectors.EVENT_READ)

    def serve(self) -> None:
        try:
            while True:
                for key, _ in self._selector.select(ROUND_SECONDS if self._leashes else None):
                    if key.fileobj is not self._requests:
                        self._selector.unregister(key.fileobj)
                        os.kill(key.data, signal.SIGKILL)
                    elif not self._take_request():
                        return
                self._tend()
        finally:
            for pid in self._leashes:
                os.kill(pid, signal.SIGKILL)
            for pid in self._leashes:
                os.waitpid(pid, 0)

    def _take_request(self) -> bool:
        message, descriptors, *_ = socket.recv_fds(self._requests, 1, 2)
        if not message:
            return False
        line, leash = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        with line:
            try:
                pid = os.fork()
            except OSError:  # the hall takes a dropped leash for a failure
                leash.close()
                return True
            if pid == 0:
                self._become_copy(line, leash)
        self._leashes[pid] = leash
        self._selector.register(leash, selectors.EVENT_READ, pid)
        return True

    def _become_copy(self, line: socket.socket, leash: socket.socket) -> NoReturn:
        ending = Ending.FAILED
        try:
            for other in (self._requests, leash, *self._leashes.values()):
                other.close()
            set_hard_limits(self._limits)
            forbid_the_host(self._readable)
            meter = Meter(self._limits)
            meter.start()
            run_copy(line, meter)
            ending = Ending.LEFT
        except MemoryError:
            ending = Ending.OUT_OF_MEMORY
        finally:
            os._exit(ending)

    def _tend(self) -> None:
        """Report the copies that have ended."""
        while self._leashes:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            if leash := self._leashes.pop(pid, None):
                with contextlib.suppress(KeyError):
                    self._selector.unregister(leash)
                with leash, contextlib.suppress(OSError):
                    ending = os.WEXITSTATUS(status) if os.WIFEXITED(status) else Ending.FAILED
                    leash.send(bytes([ending]))


def main() -> None:
    descriptor, cpu, memory = map(int, sys.argv[1:])
    warm_up()
    gc.collect()
    gc.freeze()  # or each copy's collector would write to every shared page
    Nursery(socket.socket(fileno=descriptor), Limits(copy_cpu=cpu, copy_memory=memory)).serve()
    os._exit(0)  # the hall is waiting, and there is nothing to tidy


if __name__ == "__main__":
    main()
