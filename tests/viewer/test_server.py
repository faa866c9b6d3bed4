"""The real command's server, without a browser."""

import http.client
import os
import socket
import sys
from urllib.parse import quote, urlsplit

import psutil
import pytest
from driver import running

from cuvalence.cli.main import main
from cuvalence.viewer.transfers import MAX_UPLOAD_BYTES

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


class Server:
    def __init__(self, process, address, scratch):
        self.process, self.scratch = process, scratch
        self.port, self.root = urlsplit(address).port, urlsplit(address).path

    def ask(self, path, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    @property
    def kept_files(self):
        return [path for path in self.scratch.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    # Bokeh's own settings must not loosen anything.
    settings = {"TMPDIR": str(scratch), "BOKEH_RESOURCES": "cdn", "BOKEH_ALLOW_WS_ORIGIN": "*"}
    with running(env=os.environ | settings) as (process, address):
        yield Server(process, address, scratch)
    assert process.returncode == 0
    assert list(scratch.iterdir()) == []


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [s.laddr for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", server.port)]


def test_the_page_names_no_other_site_and_may_fetch_from_none(server):
    reply = server.ask(server.root)
    assert reply.status == 200
    assert b"://" not in reply.read()
    assert reply.headers["Content-Security-Policy"].startswith("default-src 'self'")


@pytest.mark.parametrize("route", ["", "ws", "autoload.js", "static/js/bokeh.min.js", "upload/a"])
def test_every_route_needs_the_token_and_this_host_and_origin(server, route):
    method, headers = "PUT" if "upload" in route else "GET", WEBSOCKET if route == "ws" else {}
    for root, changed in (
        ("/", {}),
        (f"{server.root[:-2]}/", {}),
        (f"{server.root[:-1]}0/", {}),
        (server.root, {"Host": f"example.invalid:{server.port}"}),
        (server.root, {"Origin": "http://example.invalid"}),
        (server.root, {"Origin": f"http://127.0.0.1:{server.port + 1}"}),
        (server.root, {"Origin": "null"}),
    ):
        reply = server.ask(f"{root}{route}?name=a.csv", method, **headers, **changed)
        assert reply.status == 403
        assert server.root.strip("/").encode() not in reply.read()


def test_no_route_gives_out_files(server):
    assert server.ask(f"{server.root}static/js/bokeh.min.js").status == 200
    for route in ("static/../tornado.py", "static/%2e%2e/tornado.py", "download/a", "open/a"):
        assert server.ask(server.root + route).status in (403, 404, 405)


def test_an_upload_stays_in_its_folder_whatever_its_name(server):
    for name in ("../../a.csv", "..\\..\\b.csv", "c" * 300 + ".csv", "..", "C:d.csv"):
        assert server.ask(f"{server.root}upload/a?name={quote(name)}", "PUT", b"1,2").status == 200
    assert [path.parent.name for path in server.kept_files] == ["a"] * 5
    assert server.ask(f"{server.root}upload/a?name=..", "PUT", b"3,4").status == 409


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    before, size = server.kept_files, {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}
    reply = server.ask(f"{server.root}upload/b?name=big.hspy", "PUT", **size)
    assert (reply.status, "2 GB" in reply.reason) == (413, True)
    assert server.kept_files == before


def test_it_says_why_it_cannot_start(capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["view", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "leave out --port" in capsys.readouterr().err
    assert main(["view", "--watch"]) == 2
    assert "give a folder" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "bokeh", None)
    assert main(["view"]) == 2
    assert "cuvalence[view]" in capsys.readouterr().err
