import os

import pytest
from hypothesis import HealthCheck, settings

from support import ARCHITECTURES, copy_lists, save_tiny_model

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_data(tmp_path_factory):
    os.environ["TONEBOOK_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("TONEBOOK_MIRROR", None)
    os.environ["TONEBOOK_DEVICE"] = "cpu"  # Where the references run. tests/test_cuda.py chooses for itself.


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache for one test."""
    monkeypatch.setenv("TONEBOOK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A small random model of each architecture, by name."""
    root = tmp_path_factory.mktemp("models")
    return {name: save_tiny_model(name, root / name) for name in ARCHITECTURES}


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    return copy_lists(tmp_path_factory.mktemp("private") / "my recordings")


@pytest.fixture(scope="session")
def speech(recordings):
    import tonebook

    return tonebook.load_corpus(recordings, language="cmn")
