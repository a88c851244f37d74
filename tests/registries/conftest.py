"""One set of checks for everything that is registered. A new entry gets them with no new test."""

from dataclasses import replace

import pytest

from bioshift.corpora import library, store


@pytest.fixture(scope="session")
def _one_workspace(tmp_path_factory):
    """It has the samples with concept ids, so that every task can study them."""
    folder = tmp_path_factory.mktemp("workspace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSHIFT_HOME", str(folder))
        for name in ("abstracts", "notes", "posts"):
            record = library.record(f"sample-{name}")
            documents = [
                replace(
                    d, mentions=[m._replace(concepts=(str(n),)) for n, m in enumerate(d.mentions)]
                )
                for d in library.load(record.info.id).documents
            ]
            info, digest = replace(record.info, name=name), store.save_documents(documents)
            store.save(replace(record, info=info, documents_digest=digest))
    return folder


@pytest.fixture(autouse=True)
def home(_one_workspace, monkeypatch):
    """These checks share a workspace, so that the samples are imported once."""
    monkeypatch.setenv("BIOSHIFT_HOME", str(_one_workspace))
    monkeypatch.delenv("BIOSHIFT_CORPORA", raising=False)
    return _one_workspace
