import pytest

from tdsim.exact import horizon, matrix, sweeps


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """Also takes a small world, whose answer can be checked, down the paths of a large one."""
    if request.param == "large":
        monkeypatch.setattr(matrix, "SMALL", 1)
        monkeypatch.setattr(sweeps, "GROUP_SIZE", 2)
        monkeypatch.setattr(horizon, "DENSE", 0)
