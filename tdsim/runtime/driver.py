"""Advances a batch in slices of time: interpreted at first, compiled as soon as that pays."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from tdsim.compiled.shape import shape_of
from tdsim.kernel.run import Batch

if TYPE_CHECKING:
    from tdsim.compiled.cache import KernelSource

Engine = Literal["interpreted", "compiling", "compiled"]
PATIENCE = 0.02  # seconds of interpreting before machine code is worth asking for
FEW_STEPS = 16  # interpreting this many is quicker than one call into machine code


class _Job:
    """What sibling drivers share."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self.last_was_fast = False


class Driver:
    """`compiled` is True to wait for machine code, False to interpret, None for what is quicker.

    The results are the same in every case. A driver serves batches of one shape.
    """

    def __init__(self, compiled: bool | None = None, patience: float = PATIENCE) -> None:
        self._compiled = compiled
        self._source: KernelSource | None = None
        self._job = _Job(patience)
        self._seconds_per_step = {False: 1e-3, True: 1e-5}  # cautious until measured

    @property
    def engine(self) -> Engine:
        if self._source and self._source.kernel:
            return "compiled"
        return "compiling" if self._source and self._source.compiling else "interpreted"

    @property
    def releases_gil(self) -> bool:
        """Whether the job is now running machine code, which other threads can run beside."""
        return self._job.last_was_fast

    def _kernel(self, batch: Batch) -> Callable[[Batch], None] | None:
        if self._source is None:
            if not (self._compiled or (self._compiled is None and self._job.patience <= 0)):
                return None
            from tdsim.compiled.cache import kernel_source

            self._source = kernel_source(shape_of(batch))
        return self._source.get(wait=bool(self._compiled))

    def sibling(self) -> "Driver":
        """A driver for a batch of another shape that is part of the same job."""
        sibling = Driver(self._compiled)
        sibling._job = self._job
        return sibling

    def advance(self, batch: Batch, steps: int, seconds: float) -> int:
        """Take up to this many steps in about this long, and say how many were taken."""
        kernel = self._kernel(batch) if steps > FEW_STEPS or self._compiled else None
        fast = self._job.last_was_fast = kernel is not None
        cost = self._seconds_per_step[fast]
        allowed = min(steps, max(1, int((seconds if fast else min(seconds, PATIENCE / 2)) / cost)))
        batch.steps_allowed = allowed
        started = time.perf_counter()
        (kernel or Batch.advance)(batch)
        elapsed = time.perf_counter() - started
        taken = allowed - batch.steps_allowed
        if not fast:
            self._job.patience -= elapsed
        if taken:  # Grow gently: steps get dearer as windows and traces fill.
            self._seconds_per_step[fast] = max(elapsed / taken, cost / 8)
        return taken
