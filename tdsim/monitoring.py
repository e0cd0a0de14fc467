"""The public face of the monitor, which needs Gymnasium only when it is called."""

from typing import TYPE_CHECKING, Any, Unpack

from tdsim.extras import require_extra
from tdsim.keywords import Keywords, showing_keywords

if TYPE_CHECKING:
    import gymnasium

    from tdsim.checking.monitor import Monitor


@showing_keywords
def monitor(env: "gymnasium.Env[Any, Any]", table: Any, **settings: Unpack[Keywords]) -> "Monitor":
    """Wrap a discrete Gymnasium environment, and watch your own table between its calls.

    The settings say what your program is meant to be, as in `algo="sarsa", alpha=0.5, gamma=1`.
    The first wrong update raises `WrongUpdate`.
    """
    require_extra("gym", "monitor")
    from tdsim.checking.monitor import Monitor

    return Monitor(env, table, settings)
