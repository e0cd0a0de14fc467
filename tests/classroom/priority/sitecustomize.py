"""Tests put this on a server's path. At the lowest priority, a busy machine would starve copies."""

import os

os.nice = lambda _: 0
