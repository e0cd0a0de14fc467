"""Heavy work beside the screen. One job runs at a time, so abandoned jobs cannot pile up."""

import threading
from collections.abc import Callable

ONE_AT_A_TIME = threading.Lock()


def run_in_background(
    job: Callable[[], object],
    cancelled: threading.Event,
    crash: Callable[[Exception], object],
    delay: float = 0.0,
) -> None:
    """A job that is cancelled during the delay, or while it waits its turn, never begins."""

    def run() -> None:
        try:
            if not cancelled.wait(delay):
                with ONE_AT_A_TIME:
                    if not cancelled.is_set():
                        job()
        except Exception as error:
            crash(error)

    threading.Thread(target=run, name="background", daemon=True).start()
