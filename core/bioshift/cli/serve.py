"""`bioshift serve`: the dashboard, on loopback and behind a token."""

import contextlib
import html
import os
import runpy
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from bioshift import workspace
from bioshift.errors import UserError

LOOPBACK = "127.0.0.1"
DEFAULT_PORTS = range(8501, 8521)


def serve(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="By default the first free port from 8501."),
    ] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Show results; no launch, import or delete.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Open the dashboard."""
    import uvicorn

    from bioshift.dashboard import warm_up
    from bioshift.dashboard.access import ensure_token
    from bioshift.studies import retention

    private = workspace.folder("server")
    listener = _listen(port)
    port = listener.getsockname()[1]
    link = f"http://{LOOPBACK}:{port}/?{urlencode({'token': ensure_token()})}"
    if read_only:
        os.environ["BIOSHIFT_READ_ONLY"] = "1"
    else:
        with contextlib.suppress(OSError, UserError):
            retention.sweep()
    repository = workspace.checkout() or Path(workspace.__file__).parent / "site"
    app = runpy.run_path(str(repository / "app.py"))["app"]
    warm_up.begin()

    print(f"The dashboard is at {link}", flush=True)
    print("Ctrl-C stops it; studies that it started go on.", flush=True)
    if browser and _has_screen():
        _open_browser(link, private / f"open-{port}.html")
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run(sockets=[listener])


def _listen(port: int | None) -> socket.socket:
    for candidate in DEFAULT_PORTS if port is None else [port]:
        try:
            return socket.create_server((LOOPBACK, candidate))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
    raise UserError(f"Cannot listen on port {candidate}: {cause}. Choose another with --port.")


def _has_screen() -> bool:
    """Over SSH, `webbrowser` would start a text browser in the terminal."""
    desktop = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform != "linux" or any(map(os.environ.get, desktop))


def _open_browser(link: str, redirect: Path) -> None:
    """Go through a private file, because any account can read a browser's command line."""
    redirect.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    threading.Thread(target=webbrowser.open, args=[redirect.as_uri()], daemon=True).start()
