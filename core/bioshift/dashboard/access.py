"""The token: other accounts on a server can reach loopback, so the dashboard asks for one."""

import hashlib
import os
import secrets

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

REFUSAL = "This dashboard needs its token. Open the link that `bioshift serve` printed."


def ensure_token() -> str:
    if not os.environ.get("BIOSHIFT_TOKEN"):
        os.environ["BIOSHIFT_TOKEN"] = secrets.token_urlsafe(24)
    return os.environ["BIOSHIFT_TOKEN"]


def _cookie_value(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class TokenGuard:
    """ASGI middleware that swaps `?token=` for a cookie, and refuses every request without one."""

    def __init__(self, app: ASGIApp) -> None:
        if not os.environ.get("BIOSHIFT_TOKEN"):  # started by `streamlit run`, which prints none
            print(f"Add /?token={ensure_token()} to the dashboard's address.", flush=True)
        self.app = app
        self.expected = _cookie_value(ensure_token()).encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        is_http = request.scope["type"] == "http"
        host = request.headers.get("host", "")
        # Browsers share cookies between ports, so two dashboards need two names, and a page
        # served from another port must not be able to borrow ours.
        cookie = f"bioshift-{_cookie_value(host)[:12]}"
        if request.headers.get("origin") in (None, f"http://{host}", f"https://{host}"):
            offered = _cookie_value(request.query_params.get("token", ""))
            if is_http and self._matches(offered):
                return self._admit(request, cookie)
            if self._matches(request.cookies.get(cookie, "")):
                return self.app
        return PlainTextResponse(REFUSAL, 403) if is_http else WebSocketClose(1008)

    def _matches(self, value: str) -> bool:
        return secrets.compare_digest(value.encode(), self.expected)

    def _admit(self, request: HTTPConnection, cookie: str) -> Response:
        """Redirect to the same view, so that a link copied from the address bar has no token."""
        response = RedirectResponse(request.url.remove_query_params("token"), 303)
        response.set_cookie(cookie, self.expected.decode(), httponly=True, samesite="lax")
        return response
