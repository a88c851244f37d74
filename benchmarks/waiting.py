"""What a user waits for, in a new workspace: python benchmarks/waiting.py

Times `--help`, the quick preset beside its estimate, and then each page in Chromium. A page's time
runs from the click until Streamlit has run it; the first page's includes the server's start.
"""

import os
import tempfile
import time
from pathlib import Path

from large_grid import TIMED_CLICK, Tab, chromium, running_server
from measuring import BIOSHIFT, measure

from bioshift.studies import estimate, presets
from bioshift.studies.plan import plan

CORPORA = [("maccrobat", "chia"), ("bc5cdr", "phaedra", "chemprot")]
PAGES = ["Transfer", "Domain shift", "Compare models", "Errors", "Corpora", "Studies", "Overview"]


def main(folder: Path) -> None:
    os.environ["BIOSHIFT_HOME"] = str(folder / "workspace")
    print(f"--help: {measure(*BIOSHIFT, '--help').seconds:.2f} s")
    for corpora in CORPORA:
        design = presets.quick(corpora=corpora)
        expected = estimate.of_design(design).seconds
        (folder / "study.toml").write_text(design.to_toml())
        taken = measure(*BIOSHIFT, "run", folder / "study.toml").seconds
        print(f"quick preset on {', '.join(corpora)}: {taken:.0f} s, estimated {expected:.0f} s")
    study = plan(design).id
    with chromium() as browser:
        browser.new_page().close()
        started = time.perf_counter()
        with running_server(folder / "workspace") as server:
            tab = Tab(browser, server)
            tab.page.goto(f"{server.url}/overview?study={study}&token={server.token}")
            tab.page.wait_for_selector('.stApp[data-test-script-state="notRunning"] .stMain h1')
            print(f"first page: {time.perf_counter() - started:.1f} s")
            for visit in ("first visits", "later visits"):
                times = []
                for title in PAGES:
                    link = tab.settle().page.get_by_test_id("stSidebarNav").get_by_text(title)
                    times.append(f"{title} {link.evaluate(TIMED_CLICK):.0f}")
                print(f"{visit}, ms: {', '.join(times)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
