from contextlib import ExitStack

import pytest
from browser.harness import Tab, chromium, running_server


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright's event loop would break later tests that run their own."""
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def serve():
    """`serve(workspace, *options, **environment)` starts a dashboard that lasts for the module."""
    with ExitStack() as servers:
        yield lambda *args, **environment: servers.enter_context(
            running_server(*args, **environment)
        )


@pytest.fixture
def visit(browser):
    """`visit(server, "transfer", study="x")` opens a page in a new tab, and returns the `Tab`.

    The test fails if a page shows an exception or asks an outside host for anything.
    """
    tabs = []

    def open_tab(server, path="", *, dark=False, **view):
        tabs.append(Tab(browser, server, dark))
        return tabs[-1].open(path, **view)

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace")


@pytest.fixture(scope="module")
def server(serve, workspace):
    return serve(workspace)
