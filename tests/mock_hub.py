"""A model hub on loopback, which answers `huggingface_hub` as the real one does."""

import hashlib
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

TOKEN = "hf_made_up"


@dataclass
class Repository:
    access: str = "public"  # or gated, or private
    commits: dict[str, dict[str, bytes]] = field(default_factory=dict)
    refs: dict[str, str] = field(default_factory=dict)


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories = {}
        self.is_down = False  # it hangs up on every request
        self.status = None  # or answers every request with this
        self.withheld = set()  # files whose download fails
        self.requests = []

    def publish(self, name, folder, ref="main", access="public"):
        """Returns the commit."""
        files = {file.name: file.read_bytes() for file in sorted(folder.iterdir())}
        commit = _hash(repr((name, files)).encode())
        repository = self.repositories.setdefault(name, Repository())
        repository.access, repository.commits[commit], repository.refs[ref] = access, files, commit
        return commit

    def downloads(self):
        gets = (path for method, path in self.requests if method == "GET" and "/resolve/" in path)
        return sorted(path.rpartition("/")[2] for path in gets)


def _hash(content):
    return hashlib.sha1(content).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append((self.command, path))
        if hub.is_down:
            return None
        if hub.status:
            return self.answer(hub.status)
        is_listing = path.startswith("/api/models/")
        name, _, rest = path.removeprefix("/api/models").partition(
            "/tree/" if is_listing else "/resolve/"
        )
        revision, _, file = rest.partition("/")
        repository = hub.repositories.get(name[1:])
        is_known = self.headers["Authorization"] == f"Bearer {TOKEN}"
        if not repository or (repository.access == "private" and not is_known):
            return self.refuse(404 if is_known else 401, "RepoNotFound")
        if repository.access == "gated" and not is_known and not is_listing:
            return self.refuse(401, "GatedRepo")
        commit = repository.refs.get(revision, revision)
        if (files := repository.commits.get(commit)) is None:
            return self.refuse(404, "RevisionNotFound")
        if is_listing:
            entries = [
                {"type": "file", "path": each, "size": len(content), "oid": _hash(content)}
                for each, content in files.items()
            ]
            return self.answer(200, json.dumps(entries).encode())
        if file not in files:
            return self.refuse(404, "EntryNotFound")
        if file in hub.withheld and self.command == "GET":
            return self.answer(500)
        headers = {"X-Repo-Commit": commit, "ETag": f'"{_hash(files[file])}"'}
        return self.answer(200, files[file], headers)

    do_HEAD = do_GET

    def refuse(self, status, code):
        self.answer(status, headers={"X-Error-Code": code})

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(home, monkeypatch):
    """This process and its children ask the mock alone, with no token and an empty cache."""
    with Hub() as hub:
        address = f"http://127.0.0.1:{hub.server_port}"
        both = {
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN_PATH": str(home / "token"),
        }
        local = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        for name, value in (both | local | {"HF_ENDPOINT": address}).items():
            monkeypatch.setenv(name, value)
        for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        # The client reads the environment only when it is imported.
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        read = {"ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template}
        for name, value in (both | read | {"HF_HUB_OFFLINE": False}).items():
            monkeypatch.setattr(constants, name, value)
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        try:
            yield hub
        finally:
            hub.shutdown()
