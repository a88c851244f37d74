"""The switch "Hide corpus text" holds for a browser, until it is switched off."""

from urllib.parse import urlsplit

import pytest
from browser.harness import chromium, running_server
from corpora.writers import as_files, brat, note
from playwright.sync_api import expect

from bioshift.corpora import importing

SWITCH, WORD = "Hide corpus text", "Zyxwv"
DOCUMENTS = {"path": "corpora", "tab": "Documents", "corpus": "notes"}


@pytest.fixture(scope="module")
def browser():
    """With the cache of left pages that users' browsers have, and Playwright turns off."""
    with chromium(ignore_default_args=["--disable-back-forward-cache"]) as launched:
        yield launched


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSHIFT_HOME", str(folder))
        notes = [note("n1", "A case .", f"{WORD} took zinc .", ("zinc", "Drug"))]
        notes.append(note("n2", "A case .", f"{WORD} took zinc .", ("zinc", "Drug")))  # a repeat
        importing.add(as_files(brat(notes)), "notes")
    return folder


def leaks(tab):
    """Grows by each message with corpus text, on the connections that the tab opens from now."""
    found = []

    def listen(socket):
        socket.on("framereceived", lambda data: WORD.encode() in data and found.append(data))

    tab.page.on("websocket", listen)
    return found


def switch(tab):
    return tab.page.get_by_label(SWITCH, exact=True)


def hides(tab):
    expect(tab.main).to_contain_text("Corpus text is hidden.", timeout=20_000)
    expect(switch(tab)).to_be_checked()
    assert WORD not in tab.settle().text()


def shows(tab):
    expect(tab.main).to_contain_text(WORD, timeout=20_000)
    expect(switch(tab.settle())).not_to_be_checked()
    assert "hide_text" not in tab.page.url


def test_it_holds_through_back_forward_and_refresh(server, visit):
    tab = visit(server).another()
    sent = leaks(tab)
    assert WORD in tab.open(**DOCUMENTS, hide_text=False).text() and sent
    tab.go_to("Studies").click(SWITCH)
    sent.clear()
    hides(tab.back())
    expect(switch(tab.forward())).to_be_checked()
    hides(tab.back().refresh())
    assert not sent
    shows(tab.click(SWITCH))
    shows(tab.forward().back().refresh())


def test_a_new_tab_is_sent_no_text_and_another_browser_is(server, visit):
    first = visit(server).click(SWITCH)
    for view in ({}, {"hide_text": False}):
        tab = first.another()
        sent = leaks(tab)
        hides(tab.open(**DOCUMENTS, **view))
        assert not sent
    shows(visit(server, **DOCUMENTS))


def test_open_tabs_follow_untouched_even_without_their_sidebar(server, visit):
    laptop = visit(server, **DOCUMENTS)
    projector = laptop.another().open(**DOCUMENTS)
    projector.page.get_by_test_id("stSidebar").hover()
    projector.page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    projector.refresh()
    for _ in range(2):
        hides(laptop.click(SWITCH))
        hides(projector)
        shows(laptop.click(SWITCH))
        shows(projector)


def test_a_tab_whose_timers_sleep_follows_before_its_next_click(server, visit):
    first = visit(server)
    tab = first.another()
    tab.page.add_init_script("window.setInterval = () => 0")
    sent = leaks(tab)
    tab.open(**DOCUMENTS | {"tab": "Schema"})
    first.click(SWITCH)
    hides(tab.click("Documents"))
    assert not sent
    expect(switch(first)).to_be_checked()


def test_a_link_turns_it_on_for_the_browser_and_the_switch_turns_it_off(server, visit):
    first = visit(server, **DOCUMENTS)
    tab = first.another()
    sent = leaks(tab)
    hides(tab.open(**DOCUMENTS, hide_text=True))
    hides(first)
    hides(tab.open(**DOCUMENTS))
    assert not sent and "hide_text=True" in tab.page.url
    shows(tab.click(SWITCH))
    shows(first)
    shows(tab.refresh())


def test_the_keyboard_works_the_switch_and_its_help_never_turns_it_off(server, visit):
    tab = visit(server, **DOCUMENTS)
    switch(tab).press("Space")
    hides(tab)
    tab.page.get_by_test_id("stSidebar").get_by_test_id("stTooltipIcon").click()
    hides(tab.settle())
    switch(tab).press("Space")
    shows(tab)


def test_a_page_that_the_browser_kept_comes_back_without_its_text(server, visit):
    tab = visit(server, **DOCUMENTS)
    tab.page.evaluate(
        """word => addEventListener("pageshow", () => requestAnimationFrame(() => {
          if (document.body.checkVisibility() && document.body.innerText.includes(word))
            sessionStorage.painted = true;
        }))""",
        WORD,
    )
    entries = "navigation.currentEntry.index"
    left_at = tab.page.evaluate(entries)
    tab.open("studies").click(SWITCH).page.evaluate(f"history.go({left_at} - {entries})")
    hides(tab)
    assert tab.page.evaluate("sessionStorage.painted") is None


@pytest.mark.parametrize("was_on", [False, True])
def test_the_first_click_after_a_restart_counts(workspace, visit, was_on):
    with running_server(workspace, BIOSHIFT_TOKEN="same") as first:
        tab = visit(first, **DOCUMENTS, hide_text=was_on)
    expect(switch(tab)).to_be_disabled()
    port = str(urlsplit(first.url).port)
    with running_server(workspace, "--port", port, BIOSHIFT_TOKEN="same"):
        expect(switch(tab)).to_be_enabled()
        (shows if was_on else hides)(tab.click(SWITCH))


def test_it_outlasts_the_server_and_writes_nothing_to_the_workspace(workspace, visit):
    def written():
        return {path: path.stat().st_mtime_ns for path in workspace.rglob("*")}

    before = written()
    with running_server(workspace, "--read-only", BIOSHIFT_TOKEN="same") as first:
        tab = visit(first).another()
        sent = leaks(tab)
        tab.open(**DOCUMENTS).click(SWITCH)
        sent.clear()
        (cookie,) = [each for each in tab.page.context.cookies() if "hide" in each["name"]]
        assert cookie["expires"] > 0  # so that it outlasts the browser too
    expect(switch(tab)).to_be_disabled()
    port = str(urlsplit(first.url).port)
    with running_server(workspace, "--read-only", "--port", port, BIOSHIFT_TOKEN="same"):
        expect(switch(tab)).to_be_enabled()  # it has connected again
        hides(tab.click("Schema").click("Documents"))
        with running_server(workspace, "--read-only") as elsewhere:
            other = tab.another(elsewhere)
            sent_elsewhere = leaks(other)
            hides(other.open(**DOCUMENTS))
            assert not sent and not sent_elsewhere
            shows(other.click(SWITCH))
            shows(tab)
    assert written() == before


def test_the_health_check_names_no_document_while_it_is_on(server, visit):
    view = {"tab": "Health", "corpus": "notes"}
    details = [
        visit(server, "corpora", **view, **hidden).main.get_by_text("Details").count()
        for hidden in ({}, {"hide_text": True})
    ]
    assert details[0] == details[1] + 1
