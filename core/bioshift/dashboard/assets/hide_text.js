// Writes the switch's cookie, and tells this tab's session when it changes: see hide_text.py.
const SWITCH = ".st-key-hide-text-switch";
const LIFETIME_SECONDS = 400 * 24 * 60 * 60; // the longest that browsers allow
const POLL_MS = 250; // not every browser has an event for a cookie's change
const RETRY_MS = 2000;

// Streamlit loads this module once, and calls the function below whenever `data` changes.
let component;
let known = false; // what the session holds, or has been sent
let hasReported = false;

export default function (latest) {
  if (!component) listen();
  component = latest;
  // A link, or a click before this script had loaded. It also renews the cookie.
  if (component.data.hidden && !known && !hasReported) store((known = true));
  sync();
}

function stored() {
  return document.cookie.split("; ").includes(`${component.data.cookie}=True`);
}

function store(hidden) {
  const age = hidden ? LIFETIME_SECONDS : 0;
  document.cookie = `${component.data.cookie}=True; path=/; max-age=${age}; samesite=lax`;
}

function report(hidden) {
  known = hidden;
  hasReported = true;
  component.setStateValue("hidden", hidden);
}

function sync() {
  if (stored() !== known) report(!known);
}

function liveSwitch() {
  return document.querySelector(`${SWITCH} input:enabled`);
}

// The switch fires no `change` event under a mouse. Space on it is a click too. Streamlit takes a
// click on its help for one on the switch, which must not uncover the text.
function onClick({ target }) {
  const isHelp = target.closest('[data-testid="stTooltipIcon"]');
  if (!target.closest(`${SWITCH} label`) || isHelp || !liveSwitch()) return;
  store(!known);
  sync();
}

function listen() {
  addEventListener("click", onClick, { capture: true });
  setInterval(sync, POLL_MS);
  // Timers sleep in a background tab, which must catch up before it asks the server for anything.
  for (const type of ["visibilitychange", "pointerdown", "keydown", "popstate"]) {
    addEventListener(type, sync, { capture: true });
  }
  // A report is lost while the server is away, and Streamlit reconnects without running the page.
  setInterval(() => liveSwitch()?.checked === !known && report(stored()), RETRY_MS);

  // Back can restore a page just as it was left, with its text.
  addEventListener("pagehide", () => (document.body.hidden = true));
  addEventListener("pageshow", (event) => {
    if (event.persisted && stored()) location.reload();
    else document.body.hidden = false;
  });
}
