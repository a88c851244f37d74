"""What a user waits for, in a new workspace: python benchmarks/waiting.py

Times `--help`, the quick preset and its repeat, and then the pages in Chromium. The first page's
time includes the server's start.
"""

import os
import tempfile
import time
from pathlib import Path

from browsing import Tab, chromium, running_server, tour
from measuring import BIOSHIFT, measure

from bioshift.studies import presets

CORPORA = ("bc5cdr", "phaedra", "chemprot")
FIRST_PAGE = '.stApp[data-test-script-state="notRunning"] .stMain h1'
SHOWS_ANSWER = "word => document.querySelector('.marked-up')?.innerText.includes(word)"


def dashboard(workspace, name, visit=lambda tab: None):
    with chromium() as browser:
        browser.new_page().close()
        started = time.perf_counter()
        with running_server(workspace) as server:
            tab = Tab(browser, server)
            tab.page.goto(f"{server.url}/?token={server.token}")
            tab.page.wait_for_selector(FIRST_PAGE)
            print(f"first page, {name}: {time.perf_counter() - started:.1f} s", flush=True)
            visit(tab)


def everything(tab):
    tour(tab)
    tab.go_to("Try it").choose("Model", "Entities: bert-tiny")
    for text in ("Aspirin caused ulcers.", "Cisplatin caused seizures."):
        tab.main.get_by_label("Text", exact=True).fill(text)
        started = time.perf_counter()
        tab.main.get_by_role("button", name="Run").click()
        tab.page.wait_for_function(SHOWS_ANSWER, arg=text.split()[0])
        print(f"  Try it: {1000 * (time.perf_counter() - started):.0f} ms")
        tab.settle()


def main(folder: Path) -> None:
    os.environ["BIOSHIFT_HOME"] = str(folder / "workspace")
    print(f"--help: {measure(*BIOSHIFT, '--help').seconds:.2f} s")
    for _ in range(3):
        dashboard(folder / "workspace", "a shipped study")
    for task in ("entities", "relations"):
        (folder / "study.toml").write_text(presets.quick(CORPORA, task).to_toml())
        first, again = (measure(*BIOSHIFT, "run", folder / "study.toml").seconds for _ in range(2))
        print(f"quick preset, {task}: {first:.0f} s, repeated {again:.1f} s")
    dashboard(folder / "workspace", "that study", everything)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
