"""The machine code that this process has for each shape. It is made one at a time, on a thread."""

import os
import threading
import warnings
from typing import TYPE_CHECKING

from tdsim.runtime.compiler.shape import CannotCompileError, Shape

if TYPE_CHECKING:
    from tdsim.runtime.compiler.machine import Program


class Request:
    """When it is `done`, it has a program unless there is a `problem`."""

    def __init__(self, shape: Shape) -> None:
        self.done = threading.Event()
        self.program: Program | None = None
        self.problem = ""
        threading.Thread(target=self._compile, args=[shape], name="compiler").start()

    def _compile(self, shape: Shape) -> None:
        try:
            with _turn:
                if threading.main_thread().is_alive():  # or leaving would wait for the whole queue
                    self.program = _compiled(shape)
        except (ImportError, OSError) as error:
            self.problem = f"llvmlite would not load ({str(error).splitlines()[0]})"
        except (CannotCompileError, MemoryError, RuntimeError) as error:
            self.problem = str(error)
        finally:
            self.done.set()

    def warn_once(self) -> None:
        message = f"There is no machine code, so long runs will be slow: {self.problem}."
        if self.problem and message not in warnings_given:
            warnings_given.append(message)
            warnings.warn(message, stacklevel=2)


def _compiled(shape: Shape) -> "Program":
    from tdsim.runtime.compiler.machine import Program
    from tdsim.runtime.compiler.translator import translate

    return Program(translate(shape))


_requests: dict[Shape, Request] = {}
warnings_given: list[str] = []  # for a full-screen program, where nobody would see them
_turn = threading.Lock()


def existing(shape: Shape) -> Request | None:
    found = _requests.get(shape)
    return None if found and found.program and not found.program.translation.is_current() else found


def request(shape: Shape) -> Request:
    found = _requests[shape] = existing(shape) or Request(shape)
    return found


def _forget_unfinished() -> None:
    """A forked child has none of its parent's threads."""
    _turn.release()
    for shape in [shape for shape, each in _requests.items() if not each.done.is_set()]:
        del _requests[shape]


if hasattr(os, "register_at_fork"):  # LLVM must not be in the middle of anything
    os.register_at_fork(
        before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_forget_unfinished
    )
