"""Windows reports a closed pipe as an invalid argument. test_process.py has the real pipes."""

import errno
import sys

import pytest

from tdtui.cli.group import is_closed_pipe


@pytest.mark.parametrize(
    ("platform", "error", "closed"),
    [
        ("linux", OSError(errno.EPIPE, ""), True),
        ("linux", OSError(errno.EINVAL, ""), False),
        ("win32", OSError(errno.EINVAL, ""), True),
        ("win32", OSError(errno.EINVAL, "", "a?b.csv"), False),
        ("win32", OSError(errno.ENOSPC, ""), False),
    ],
)
def test_only_a_closed_pipe_is_passed_over(capsys, monkeypatch, platform, error, closed):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert is_closed_pipe(error) == closed
