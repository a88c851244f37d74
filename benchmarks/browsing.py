"""Time clicks in Chromium, from the press until Streamlit has run the page again."""

import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser.harness import Tab, chromium, running_server

__all__ = ["TIMED_CLICK", "Tab", "chromium", "running_server", "tour"]

PAGES = ["Transfer", "Domain shift", "Compare models", "Errors", "Corpora", "Studies", "Overview"]
SLOW_MILLISECONDS = 300
TIMED_CLICK = """element => new Promise(resolve => {
  const app = document.querySelector('.stApp'), started = performance.now();
  let ran = false;
  new MutationObserver((changes, observer) => {
    ran ||= changes.some(change => change.oldValue === 'running');
    if (ran && app.dataset.testScriptState === 'notRunning') {
      observer.disconnect();
      resolve(performance.now() - started);
    }
  }).observe(app, {attributeFilter: ['data-test-script-state'], attributeOldValue: true});
  element.click();
})"""


def _clicks(tab):
    """Open each page, and press each button of its first row."""
    for title in PAGES:
        link = _at_rest(tab).page.get_by_test_id("stSidebarNav").get_by_text(title)
        yield title, link.evaluate(TIMED_CLICK)
        row = _at_rest(tab).main.get_by_test_id("stButtonGroup").first.locator("button")
        for number in [*range(1, row.count()), 0] if row.count() else []:
            _at_rest(tab)
            yield f"{title}: {row.nth(number).inner_text()}", row.nth(number).evaluate(TIMED_CLICK)


def _at_rest(tab):
    """Waits for a map that is being computed, as a reader would."""
    tab.settle()
    while tab.main.get_by_text("This is done once, and then kept.").count():
        time.sleep(0.5)
        tab.settle()
    return tab


def tour(tab):
    for visit in ("first visits", "later visits"):
        times = dict(_clicks(tab))
        slow = [f"{what} {ms:,.0f}" for what, ms in times.items() if ms > SLOW_MILLISECONDS]
        print(f"  {visit}: {len(times)} clicks, median {statistics.median(times.values()):.0f} ms.")
        print(f"    Over {SLOW_MILLISECONDS} ms: {', '.join(slow) or 'none'}", flush=True)
