"""The real server: where it listens, whom it answers, and what it leaves unloaded."""

import http.client
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    return serve(tmp_path_factory.mktemp("workspace"))


def ask(server, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


@pytest.mark.parametrize(
    ("method", "path", "headers"),
    [
        ("GET", "/", {}),
        ("GET", "/studies?token=wrong", {}),
        ("GET", "/media/table.csv", {}),
        ("PUT", "/_stcore/upload_file/session/file", {}),
        ("GET", "/_stcore/stream", UPGRADE),
    ],
)
def test_nothing_answers_without_the_token(server, method, path, headers):
    assert ask(server, path, method, **headers).status == 403


def test_the_token_opens_pages_and_the_websocket(server):
    cookie = ask(server, f"/?token={server.token}").headers["set-cookie"].split(";")[0]
    assert ask(server, "/studies", Cookie=cookie).status == 200
    assert ask(server, "/_stcore/stream", Cookie=cookie, **UPGRADE).status == 101


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]


def test_every_page_opens_on_an_empty_workspace_without_torch(server, visit):
    tab = visit(server, dark=True)
    assert server.token not in tab.page.url
    for link in tab.page.get_by_test_id("stSidebarNavLink").all():
        link.click()
        assert tab.settle().main.locator("h1").count() == 1
    if sys.platform == "linux":
        libraries = [each.path for each in psutil.Process(server.process.pid).memory_maps()]
        assert not any("libtorch" in library for library in libraries)


def test_a_busy_port_is_a_message():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        command = [sys.executable, "-m", "bioshift", "serve", "--port", port]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: Cannot listen on port {port}")
