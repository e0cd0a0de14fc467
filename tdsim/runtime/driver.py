"""Advances a job in slices of time: interpreted at first, compiled as soon as that pays."""

import time
from enum import StrEnum

from tdsim.kernel.run import Job
from tdsim.runtime.compiler import library
from tdsim.runtime.compiler.shape import Shape, shape_of

PATIENCE = 0.06  # seconds of interpreting before machine code is worth making
FEW_STEPS = 16  # interpreting this many is quicker than one call into machine code
LONG_WINDOW = 128  # from this n on, the updates that end an episode are too slow to interpret
INTERPRETED_SLICE = 0.01  # seconds, after which it looks whether machine code has come


class Engine(StrEnum):
    INTERPRETED = "interpreted"
    COMPILING = "compiling"
    COMPILED = "compiled"


class _Progress:
    """What the drivers of one piece of work share."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self.known_to_be_long = patience == 0
        self.last_was_fast = False


class Driver:
    """`compiled` is True to wait for machine code, False to interpret, None for what is quicker.

    The results are the same in every case. A driver serves jobs of one shape.
    """

    def __init__(
        self, compiled: bool | None = None, patience: float = PATIENCE, *, n: int = 1
    ) -> None:
        self._compiled, self._dear_steps = compiled, n >= LONG_WINDOW
        self._shape: Shape | None = None
        self._request: library.Request | None = None
        self._progress = _Progress(patience)
        self._seconds_per_step = 1e-5  # in machine code; cautious until measured

    @property
    def engine(self) -> Engine:
        if self._request and not self._request.done.is_set():
            return Engine.COMPILING
        return Engine.COMPILED if self._request and self._request.program else Engine.INTERPRETED

    @property
    def releases_gil(self) -> bool:
        """Whether the work is now running machine code, which other threads can run beside."""
        return self._progress.last_was_fast

    def sibling(self) -> "Driver":
        """A driver for a job of another shape that is part of the same work."""
        sibling = Driver(self._compiled)
        sibling._progress = self._progress
        return sibling

    def prepare(self, job: Job) -> None:
        """Have machine code made for this job in the background."""
        if self._request is None and self._compiled is not False:
            self._request = library.request(self._shape or shape_of(job))

    def advance(self, job: Job, steps: int, seconds: float) -> None:
        """Take up to this many steps in about this long."""
        dear = self._dear_steps and self._compiled is None
        if self._compiled or dear or self._progress.patience <= 0:
            self.prepare(job)
        elif self._shape is None and self._compiled is None and steps > FEW_STEPS:
            self._shape = shape_of(job)
            self._request = self._request or library.existing(self._shape)
        request = self._request
        # In long work, interpreting meanwhile would gain little and would hold the compiler up.
        waits = self._compiled or dear or self._progress.known_to_be_long
        if request and waits and not request.done.wait(None if self._compiled else seconds):
            return
        worth_a_call = steps > FEW_STEPS or self._compiled or dear
        program = request.program if request and worth_a_call else None
        self._progress.last_was_fast = program is not None
        started = time.perf_counter()
        if program:
            allowed = job.steps_allowed = min(steps, max(1, int(seconds / self._seconds_per_step)))
            program(job)
            if taken := allowed - job.steps_allowed:
                # Grow gently: steps get dearer as windows and traces fill.
                measured = (time.perf_counter() - started) / taken
                self._seconds_per_step = max(measured, self._seconds_per_step / 8)
            return
        if request:
            request.warn_once()
        _interpret(job, steps, started + min(seconds, INTERPRETED_SLICE))
        self._progress.patience -= time.perf_counter() - started


def _interpret(job: Job, steps: int, deadline: float) -> None:
    """A few steps at a time, since there is no telling how dear the next will be."""
    while steps:
        job.steps_allowed = min(steps, FEW_STEPS)
        steps -= job.steps_allowed
        job.advance()
        if job.steps_allowed or job.has_paused() or time.perf_counter() > deadline:
            return
