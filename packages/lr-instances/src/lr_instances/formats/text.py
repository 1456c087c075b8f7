"""From a file, gzipped or not, to its text."""

import gzip
import io
import zlib
from pathlib import Path

from ..errors import InputError

MAX_BYTES = 2**29


def read_text(path: Path) -> str:
    """The file's text, with every line end as a line feed."""
    content = bytearray()
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            while chunk := stream.read(2**20):
                if b"\0" in chunk:
                    raise InputError("is binary or UTF-16; save it as UTF-8 text")
                content += chunk
                if len(content) > MAX_BYTES:
                    raise InputError(f"holds more than the limit of {MAX_BYTES >> 20} MiB of text")
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the gzip data is damaged: {error}") from None
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "backslashreplace").read()
    if not text or text.isspace():
        raise InputError("is empty")
    return text
