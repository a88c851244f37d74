import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("corpora.writers")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

REAL_CORPORA = Path(
    os.environ.get("BIOSHIFT_CORPORA", Path(__file__).parents[2] / "shared" / "corpora")
).absolute()


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses among them
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).with_name("browser")):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a workspace of its own."""
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "workspace"))
    monkeypatch.delenv("BIOSHIFT_CORPORA", raising=False)
    return tmp_path / "workspace"


@pytest.fixture(autouse=True, scope="session")
def _state_folder(tmp_path_factory):
    """What bioshift remembers of its outputs stays out of the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def real_corpora(monkeypatch):
    if not REAL_CORPORA.is_dir():
        pytest.skip("set BIOSHIFT_CORPORA to a folder of corpus archives")
    monkeypatch.setenv("BIOSHIFT_CORPORA", str(REAL_CORPORA))
    return REAL_CORPORA


@pytest.fixture(scope="session")
def shared():
    """The folder beside the corpora, with stored releases and files that were once misread."""
    if not (REAL_CORPORA.parent / "releases").is_dir():
        pytest.skip("BIOSHIFT_CORPORA has no releases folder beside it")
    return REAL_CORPORA.parent
