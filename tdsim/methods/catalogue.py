"""Every method and setting by name. A file in this folder is found by itself."""

import importlib
import pkgutil

import tdsim.methods
from tdsim.given.settings import BATCH, EXPERIENCE
from tdsim.methods.explanation import Task
from tdsim.methods.method import METHODS
from tdsim.settings import common
from tdsim.settings.common import SETTINGS

__all__ = ["METHODS", "SETTINGS"]


def _load() -> None:
    for module in pkgutil.iter_modules(tdsim.methods.__path__, "tdsim.methods."):
        importlib.import_module(module.name)
    methods = sorted(METHODS.values(), key=lambda m: (list(Task).index(m.task), m.section))
    METHODS.clear()
    METHODS.update({method.name: method for method in methods})
    # The methods' own settings are listed after the common ones that are most often typed.
    own = [setting for method in methods for setting in method.uses if setting not in common.ALL]
    for setting in (*own, *common.LISTED_LAST, EXPERIENCE, BATCH):
        SETTINGS[setting.name] = SETTINGS.pop(setting.name)


_load()
