"""One set of checks for everything that is registered. A new entry gets them with no new test."""

import pytest


@pytest.fixture(scope="session")
def _one_workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(autouse=True)
def home(_one_workspace, monkeypatch):
    """These checks share a workspace, so that the samples are imported once."""
    monkeypatch.setenv("BIOSHIFT_HOME", str(_one_workspace))
    monkeypatch.delenv("BIOSHIFT_CORPORA", raising=False)
    return _one_workspace
