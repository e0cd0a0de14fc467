"""python -m benchmarks [engine] [methods] [worlds] [screen] [figures] [classroom]"""

import importlib
import os
import platform
import sys

SECTIONS = ("engine", "methods", "worlds", "screen", "figures", "classroom")

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"Unknown section {unknown.pop()!r}. Choose from: {', '.join(SECTIONS)}.")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n{section.capitalize()}", flush=True)
        for label, result in importlib.import_module(f"benchmarks.{section}").measure():
            print(f"  {label}: {result}", flush=True)
