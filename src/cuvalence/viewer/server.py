"""A Bokeh server that only this computer's user, with the printed address, can reach."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from bokeh.document import Document
from bokeh.resources import Resources
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from tornado.httpserver import HTTPServer
from tornado.httputil import HTTPHeaders, HTTPServerRequest
from tornado.ioloop import IOLoop
from tornado.netutil import bind_sockets
from tornado.web import OutputTransform, RequestHandler, stream_request_body

from cuvalence.core.errors import InputError
from cuvalence.viewer.page import Page
from cuvalence.viewer.transfers import DownloadHandler, DropHandler, UploadHandler
from cuvalence.viewer.workspace import Workspace

LOOPBACK = "127.0.0.1"
MAX_MESSAGE_BYTES = 2_000_000  # from the page, uploads apart
HEADERS = {
    # The browser itself then refuses to fetch from, or send to, anywhere else.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
}


@asynccontextmanager
async def serving(workspace: Workspace, port: int = 0) -> AsyncIterator[str]:
    """Yields the page's address. Port 0 takes a free one."""
    try:
        (socket,) = bind_sockets(port, LOOPBACK)
    except OSError as error:
        raise InputError(f"cannot use port {port}: {error.strerror}; leave out --port") from error
    application = _Guarded(workspace, socket.getsockname()[1])
    http = HTTPServer(application, max_body_size=MAX_MESSAGE_BYTES)
    http.add_socket(socket)
    server = BaseServer(IOLoop.current(), application, http)
    server.start()
    try:
        yield f"http://{application.hosts[0]}{application.prefix}/"
    finally:
        await asyncio.to_thread(workspace.close)
        server.stop()


def _open_page(workspace: Workspace, document: Document) -> None:
    Page(workspace, document)  # its callbacks keep it alive


class _Guarded(BokehTornado):
    """Every route lies under the token.

    A cookie would not do: browsers send it to every port of a host, and so to other users' servers.
    """

    def __init__(self, workspace: Workspace, port: int) -> None:
        self.hosts = [f"{name}:{port}" for name in (LOOPBACK, "localhost")]
        uploads, downloads = {"uploads": workspace.uploads}, {"downloads": workspace.downloads}
        routes: Any = [
            (r"/upload/(\w{1,40})", UploadHandler, uploads),
            (r"/open/(\w{1,40})", DropHandler, uploads | {"take": workspace.open}),
            (r"/keep/(\w{1,40})", DropHandler, uploads | {"take": workspace.keep}),
            (r"/download/(\w+)", DownloadHandler, downloads),
        ]
        super().__init__(
            partial(_open_page, workspace),
            prefix=secrets.token_hex(24),
            extra_websocket_origins=self.hosts,
            extra_patterns=routes,
            websocket_max_message_size_bytes=MAX_MESSAGE_BYTES,
            include_cookies=[],
            include_headers=[],
            transforms=[_WithHeaders],
            log_function=lambda handler: None,  # a log of requests would hold the token
        )

    def find_handler(self, request: HTTPServerRequest, **kwargs: Any) -> Any:
        if self._admits(request):
            return super().find_handler(request, **kwargs)
        return self.get_handler_delegate(request, _Refusal)

    def _admits(self, request: HTTPServerRequest) -> bool:
        """The host stops a site whose name was pointed at this computer; the origin, any other."""
        host, token = request.headers.get("Host"), "/".join(request.path.split("/")[:2])
        return (
            host in self.hosts
            and request.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(token.encode(), self.prefix.encode())
        )

    def resources(self, absolute_url: Any = None) -> Resources:
        """Served from the installed package, whatever Bokeh's settings say.

        Without MathJax, no name with dollar signs in it can be taken for a formula.
        """
        parts: Any = ["bokeh", "bokeh-widgets", "bokeh-tables"]
        return Resources("server", root_url=f"{self.prefix}/", components=parts, log_level="warn")


@stream_request_body  # so that the refusal comes before any upload is read
class _Refusal(RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain")
        self.finish("Open the whole address that `cuvalence view` printed.\n")

    def data_received(self, chunk: bytes) -> None:
        pass


class _WithHeaders(OutputTransform):
    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, HTTPHeaders, bytes]:
        headers.update(HEADERS)
        return status_code, headers, chunk
