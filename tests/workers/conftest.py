from importlib.util import find_spec

import pytest

from real_cluster import Cluster


@pytest.fixture(scope="session")
def dask_installed():
    if not find_spec("distributed"):
        pytest.skip("Dask is not installed: pip install '.[cluster]'")


@pytest.fixture(scope="session")
def shared_scheduler(dask_installed, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("scheduler")) as cluster:
        cluster.scheduler()
        yield cluster.address


@pytest.fixture
def cluster(shared_scheduler, tmp_path):
    """The shared scheduler, with no workers but those that the test starts."""
    with Cluster(tmp_path, shared_scheduler) as cluster:
        yield cluster


@pytest.fixture
def own_cluster(dask_installed, tmp_path):
    """For a test that starts its own scheduler."""
    with Cluster(tmp_path) as cluster:
        yield cluster
