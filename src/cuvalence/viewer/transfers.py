"""Files on their way from the browser, and to it."""

import mimetypes
import re
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from tornado.web import HTTPError, RequestHandler, stream_request_body

from cuvalence.core.errors import printable

MAX_UPLOAD_BYTES = 2_000_000_000  # of the files in one drop
MAX_UPLOAD_FILES = 5_000
UPLOAD_LIMIT = f"{MAX_UPLOAD_BYTES / 1e9:g} GB and {MAX_UPLOAD_FILES:,} files at a time"
LONGEST_NAME = 200  # bytes; file systems allow 255


class Uploads:
    """Copies of dropped files, each drop in a folder of its own under `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.received: dict[str, list[Path]] = {}
        self.sizes: dict[str, int] = {}

    def place_for(self, drop: str, name: str, size: int) -> Path:
        """Where to keep one more file. The browser's name for it never decides the folder."""
        self.sizes[drop] = self.sizes.get(drop, 0) + size
        count = len(self.received.get(drop, ()))
        if self.sizes[drop] > MAX_UPLOAD_BYTES or count >= MAX_UPLOAD_FILES:
            raise HTTPError(413, reason=f"the limit is {UPLOAD_LIMIT}")
        name = re.sub(r'[\\/:*?"<>|]', "_", printable(name)).strip(". ") or "unnamed"
        name = name.encode()[-LONGEST_NAME:].decode(errors="ignore")
        path = self.folder / drop / name
        if path.exists():
            raise HTTPError(409, reason="another of these files has the same name")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def without_folder(self, text: str) -> str:
        return re.sub(re.escape(str(self.folder)) + r"[\\/]\w+[\\/]", "", text)

    def discard(self, drop: str) -> None:
        self.received.pop(drop, None)
        shutil.rmtree(self.folder / drop, ignore_errors=True)


@stream_request_body
class UploadHandler(RequestHandler):
    """Writes each file to disk as it comes, so that its size costs no memory."""

    file: BinaryIO | None = None

    def initialize(self, uploads: Uploads) -> None:
        self.uploads = uploads

    def prepare(self) -> None:
        size = self.request.headers.get("Content-Length", "")
        if self.request.method != "PUT" or not size.isdecimal():
            raise HTTPError(400)
        self.path = self.uploads.place_for(self.path_args[0], self.get_argument("name"), int(size))
        self.request.connection.set_max_body_size(int(size))  # type: ignore[union-attr]
        self.file = self.path.open("xb")

    def data_received(self, chunk: bytes) -> None:
        assert self.file
        self.file.write(chunk)

    def put(self, drop: str) -> None:
        assert self.file
        self.file.close()
        self.uploads.received.setdefault(drop, []).append(self.path)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        if self.file and not self.file.closed:
            self.file.close()
            self.uploads.discard(self.path_args[0])


class DropHandler(RequestHandler):
    """Opens the files of a drop once they have all come."""

    def initialize(self, uploads: Uploads, take: Callable[[list[Path]], None]) -> None:
        self.uploads, self.take = uploads, take

    def post(self, drop: str) -> None:
        if drop not in self.uploads.received:
            raise HTTPError(404)
        self.take(self.uploads.received.pop(drop))


class Downloads:
    """Exports that wait in memory until the browser fetches them, once."""

    def __init__(self) -> None:
        self.waiting: dict[str, tuple[str, bytes]] = {}

    def offer(self, name: str, content: bytes) -> str:
        """Returns the address, relative to the page."""
        key = secrets.token_hex(8)
        self.waiting[key] = name, content
        return f"download/{key}"


class DownloadHandler(RequestHandler):
    def initialize(self, downloads: Downloads) -> None:
        self.downloads = downloads

    def get(self, key: str) -> None:
        if key not in self.downloads.waiting:
            raise HTTPError(404)
        name, content = self.downloads.waiting.pop(key)
        self.set_header("Content-Type", mimetypes.guess_type(name)[0] or "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(name)}")
        self.write(content)
