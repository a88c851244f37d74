"""A real dashboard on a loopback port, and a Chromium tab that knows Streamlit's widgets."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

TIMEOUT_MS = 60_000
QUIET_MS = 300  # a page has settled when it has been idle for this long
IS_SETTLED = """quiet => {
  const busy = location.pathname === '/'
    || !document.querySelector('.stApp[data-test-script-state="notRunning"] .stMain .stElementContainer')
    || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    || [...document.querySelectorAll('.stPlotlyChart')].some(
      chart => chart.checkVisibility() && !chart.querySelector('.main-svg'));
  if (busy) window.quietSince = performance.now();
  return performance.now() - window.quietSince > quiet;
}"""  # noqa: E501


class Server(NamedTuple):
    url: str
    token: str
    process: subprocess.Popen


@contextmanager
def running_server(workspace, *options, **environment):
    process = subprocess.Popen(
        [sys.executable, "-m", "bioshift", "serve", "--port", "0", "--no-browser", *options],
        env=os.environ | {"BIOSHIFT_HOME": str(workspace)} | environment,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        link = re.search(r"(http://\S+)/\?token=(\S+)", process.stdout.readline())
        assert link, "the server printed no link"
        yield Server(*link.groups(), process)
    finally:
        process.kill()
        process.wait()
        process.stdout.close()


@contextmanager
def chromium(**options):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    # An outside request is recorded as a failure, and goes nowhere.
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[*flags, "--enable-unsafe-swiftshader"], **options
        )


class Tab:
    """Each action waits until the page has settled. `page` is Playwright's own.

    A tab has cookies of its own, unless it is given another's `context`.
    """

    def __init__(self, browser, server, dark=False, size=(1440, 900), context=None):
        self.server = server
        self.problems = []
        context = context or browser.new_context(
            color_scheme="dark" if dark else "light",
            viewport={"width": size[0], "height": size[1]},
        )
        self.page = context.new_page()
        self.page.set_default_timeout(TIMEOUT_MS)
        self.page.on("pageerror", lambda error: self.problems.append(f"script error: {error}"))
        self.page.on("request", self._note_outside_request)
        self.main = self.page.get_by_test_id("stMain")

    def _note_outside_request(self, request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != "127.0.0.1":
            self.problems.append(f"outside request: {request.url}")

    def open(self, path="", **view):
        self.page.goto(f"{self.server.url}/{path}?{urlencode(view | {'token': self.server.token})}")
        return self.settle()

    def settle(self):
        self.page.evaluate("window.quietSince = performance.now()")
        self.page.wait_for_function(IS_SETTLED, arg=QUIET_MS, polling=50)
        assert self.page.get_by_test_id("stException").all_inner_texts() == []
        assert self.page.get_by_role("dialog").filter(has_text="Page not found").count() == 0
        assert self.problems == []
        return self

    def refresh(self):
        self.page.reload()
        return self.settle()

    def back(self):
        self.page.go_back(wait_until="commit")  # a page from the browser's cache never loads
        return self.settle()

    def forward(self):
        self.page.go_forward(wait_until="commit")
        return self.settle()

    def another(self, server=None):
        """An empty tab of the same browser."""
        return Tab(None, server or self.server, context=self.page.context)

    def go_to(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        return self.settle()

    def click(self, text):
        """Click the button, switch, tab or expander with exactly these words."""
        self.page.get_by_text(text, exact=True).filter(visible=True).first.click()
        return self.settle()

    def choose(self, label, *options):
        """Pick from the drop-down list, or add to the multiple choice, that has this label."""
        widgets = self.page.locator(".stSelectbox, .stMultiSelect")
        field = widgets.filter(has=self.page.get_by_text(label, exact=True)).locator("input").first
        for option in options:
            field.click()
            field.fill(option)
            self.page.get_by_role("option").filter(has_text=option).first.click()
            self.page.keyboard.press("Escape")
            self.settle()
        return self

    def download(self, label, nth=0):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).nth(nth).click()
        return Path(started.value.path()).read_bytes()

    def text(self):
        return self.main.inner_text()

    def figures(self):
        """The traces of every figure on the page, as Plotly holds them."""
        return self.page.locator(".js-plotly-plot").evaluate_all(
            "plots => plots.map(plot => JSON.parse(JSON.stringify(plot.data)))"
        )

    def screenshot(self, path):
        """The whole page: Streamlit scrolls inside the window, so the window grows to fit."""
        size = self.page.viewport_size
        self.page.set_viewport_size(size | {"height": self.main.evaluate("m => m.scrollHeight")})
        self.settle().page.screenshot(path=path)
        self.page.set_viewport_size(size)
