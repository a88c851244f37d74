"""The guard in front of a stand-in app. tests/browser/test_server.py tries the real one."""

import asyncio

import pytest

from bioshift.dashboard.access import TokenGuard

HOST = "127.0.0.1:8501"


@pytest.fixture
def ask(monkeypatch):
    monkeypatch.setenv("BIOSHIFT_TOKEN", "sés ame;")

    async def app(scope, receive, send):
        await send({"type": "reached the app"})

    def ask(query="", kind="http", **headers):
        sent = []

        async def send(message):
            sent.append(message)

        headers = [(k.encode(), v.encode()) for k, v in ({"host": HOST} | headers).items()]
        scope = {"type": kind, "path": "/shift", "query_string": query.encode(), "headers": headers}
        asyncio.run(TokenGuard(app)(scope, None, send))
        return sent[0]

    return ask


@pytest.fixture
def admission(ask):
    answer = ask("study=a&token=s%C3%A9s+ame%3B")
    return {name.decode(): value.decode() for name, value in answer["headers"]}


@pytest.fixture
def cookie(admission):
    return admission["set-cookie"].split(";")[0]


def test_the_token_buys_a_cookie_and_leaves_the_address(admission):
    assert admission["location"] == f"http://{HOST}/shift?study=a"
    assert "HttpOnly" in admission["set-cookie"]


@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_the_cookie_admits(ask, cookie, kind):
    assert ask(kind=kind, cookie=cookie, origin=f"http://{HOST}")["type"] == "reached the app"


@pytest.mark.parametrize("query", ["", "token=", "token=wrong", "token=%FF"])
def test_anything_but_the_token_is_refused(ask, query):
    assert ask(query)["status"] == 403
    assert ask(query, "websocket")["type"] == "websocket.close"


def test_a_cookie_from_an_earlier_token_is_refused(ask, cookie, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_TOKEN", "another")
    assert ask(cookie=cookie)["status"] == 403


def test_an_empty_token_does_not_open_the_dashboard(ask, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_TOKEN", "")
    assert ask("token=")["status"] == 403


def test_a_page_on_another_port_cannot_borrow_the_cookie(ask, cookie):
    answer = ask(kind="websocket", cookie=cookie, origin="http://127.0.0.1:9000")
    assert answer["type"] == "websocket.close"
