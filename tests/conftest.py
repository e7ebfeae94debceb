import pytest
from hypothesis import settings

from conquian_arena.hosting.crew import cores

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test reads the user's preferences or leaves a run in their cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        for name in ("CONQUIAN_SANDBOX", "NO_COLOR", "FORCE_COLOR", "COLUMNS"):
            patch.delenv(name, raising=False)
        yield


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests spend a while waiting for a clock."""
    return cores() + 1
