"""Some hosts answer a script with no error and no file."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bioshift.corpora import fetch
from bioshift.corpora.catalogue import Known
from bioshift.corpora.model import Schema
from bioshift.errors import UserError


class Answer(BaseHTTPRequestHandler):
    """The path gives the status, then the body."""

    def do_GET(self):
        _, status, body = self.path.split("/")
        self.send_response(int(status))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("checked", [{}, {"checksum": "md5:" + "0" * 32}])
@pytest.mark.parametrize("answer", ["202/", "202/prove-that-you-are-a-browser", "200/", "204/"])
def test_an_answer_that_is_not_the_file_is_named_as_such(host, answer, checked):
    source = {"address": f"{host}/{answer}", **checked}
    known = Known("web", "Web", "social", "", "", Schema(("Drug",)), 4, downloads=[source])
    with pytest.raises(UserError, match=f"answered {answer[:3]} .*browser.*corpus add PATH"):
        fetch.download(known, lambda _: None)
