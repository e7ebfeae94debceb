from importlib.util import find_spec

import pytest

from real_cluster import Cluster


@pytest.fixture
def dask_installed():
    if not find_spec("distributed"):
        pytest.skip("Dask is not installed: pip install '.[cluster]'")


@pytest.fixture
def cluster(dask_installed, tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster
