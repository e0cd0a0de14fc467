"""python -m benchmarks [SECTION…], where the sections are those of `SECTIONS`."""

import compileall
import importlib
import os
import platform
import sys
from pathlib import Path

SECTIONS = ("engine", "methods", "worlds", "given", "screen", "figures", "classroom", "checking")

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"Unknown section {unknown.pop()!r}. Choose from: {', '.join(SECTIONS)}.")
    for package in ("tdsim", "tdtui"):  # as installing does; a clone may have no bytecode
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n{section.capitalize()}", flush=True)
        for label, result in importlib.import_module(f"benchmarks.{section}").measure():
            print(f"  {label}: {result}", flush=True)
