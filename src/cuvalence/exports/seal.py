"""A checksum inside each file written, which shows whether replacing it would lose anything.

The seal reads `cuvalence:SUBJECT:CONTENT`. Both parts are CRC-32s: of a text that says what the
file is about, and of all the file's other bytes.
"""

import re
import struct
import zlib

BLANK = "cuvalence:00000000:00000000"  # holds the seal's place in a table
SEAL = re.compile(rb"cuvalence:([0-9a-f]{8}):([0-9a-f]{8})")
SEARCHED = 64  # bytes from the end
PNG_START, PNG_END, PNG_CHUNK = b"\x89PNG", 12, b"tEXtComment\0"
COMMENTS = {b"%PDF": "%{}\n", b"<?xm": "<!-- {} -->\n"}  # by a file's first bytes


def sealed(content: bytes, subject: str = "") -> bytes:
    """The seal takes the place of one that the content ends in, or else is added as a comment."""
    found = _find(content) or _find(content := _with_blank(content))
    assert found is not None
    before, after = content[: found.start()], content[found.end() :]
    seal = b"cuvalence:%s:%s" % (_digest(subject), _checksum(before, after))
    if content.startswith(PNG_START):
        after = struct.pack(">I", zlib.crc32(PNG_CHUNK + seal)) + after[4:]
    return before + seal + after


def is_intact(content: bytes, subject: str | None = None) -> bool:
    """Whether the content is as it was sealed and, if a subject is given, about that."""
    if (found := _find(content)) is None:
        return False
    is_unchanged = found[2] == _checksum(content[: found.start()], content[found.end() :])
    return is_unchanged and (subject is None or found[1] == _digest(subject))


def _find(content: bytes) -> re.Match[bytes] | None:
    return SEAL.search(content, max(len(content) - SEARCHED, 0))


def _with_blank(content: bytes) -> bytes:
    if not content.startswith(PNG_START):
        return content + COMMENTS.get(content[:4], "# {}\n").format(BLANK).encode()
    chunk = PNG_CHUNK + BLANK.encode()
    framed = struct.pack(">I", len(chunk) - 4) + chunk + bytes(4)
    return content[:-PNG_END] + framed + content[-PNG_END:]


def _checksum(before: bytes, after: bytes) -> bytes:
    """In a PNG, the four bytes after the seal are its chunk's CRC, and so depend on it."""
    return b"%08x" % zlib.crc32(after[4 * before.startswith(PNG_START) :], zlib.crc32(before))


def _digest(subject: str) -> bytes:
    return b"%08x" % zlib.crc32(subject.encode(errors="backslashreplace"))
