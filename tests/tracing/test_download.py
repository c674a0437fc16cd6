"""The installer against a channel on loopback that is unreliable and wants a login."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pqdse.base.conda import FROZEN_AT
from pqdse.base.installer import install, prefix_of


def package(name, version, depends=(), days_after_freezing=-1):
    built = int(FROZEN_AT.timestamp() + days_after_freezing * 86_400) * 1000
    index = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": "noarch"}
    index |= {"depends": list(depends), "timestamp": built, "noarch": "generic"}
    files = {"info/index.json": json.dumps(index), "info/files": name, name: version}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:bz2") as tar:
        for path, text in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    content = archive.getvalue()
    return f"{name}-{version}-0.tar.bz2", content, index | {"sha256": hashlib.sha256(content).hexdigest()}


class Channel(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path)
        status = 404 if content is None else 200
        if self.headers["Authorization"] != "Bearer token":
            status = 401
        elif content and self.path not in self.server.failed_once:
            self.server.failed_once.add(self.path)
            status = 503
        body = content if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def test_a_download_logs_in_retries_and_takes_no_later_dependency(tmp_path, monkeypatch):
    packages = [package("tool", "1", ["library"]), package("library", "1"), package("library", "2", (), 1)]
    listing = {"packages": {name: index for name, _, index in packages}}
    (tmp_path / "logins.json").write_text(json.dumps({"127.0.0.1": {"BearerToken": "token"}}))
    with ThreadingHTTPServer(("127.0.0.1", 0), Channel) as server:
        server.files = {f"/mirror/noarch/{name}": content for name, content, _ in packages}
        server.files["/mirror/noarch/repodata.json"] = json.dumps(listing).encode()
        server.failed_once = set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("PQDSE_CACHE", str(tmp_path))
        monkeypatch.setenv("RATTLER_AUTH_FILE", str(tmp_path / "logins.json"))
        monkeypatch.setenv("PQDSE_CONDA_CHANNEL", f"http://127.0.0.1:{server.server_port}/mirror")
        try:
            prefix = install("tool", ["tool=1"])
        finally:
            server.shutdown()
    assert (prefix / "library").read_text() == "1"
    assert len(server.failed_once) == 3


def test_a_tool_is_installed_where_a_link_in_the_cache_leads(tmp_path, monkeypatch):
    (tmp_path / "tools").symlink_to(tmp_path / "lasting")
    monkeypatch.setenv("PQDSE_CACHE", str(tmp_path))
    assert prefix_of("tool", ["tool=1"]).parent == tmp_path / "lasting"
