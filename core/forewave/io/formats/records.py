"""The records that Excel and Lotus files are made of: a type, a length and a body."""

import struct
from collections.abc import Iterator

from forewave.errors import ForewaveError
from forewave.progress import report

CUT_SHORT = "It ends too soon, so it is damaged or was not copied in full. Get a new copy of it."


def record(kind: int, body: bytes = b"") -> bytes:
    return struct.pack("<HH", kind, len(body)) + body


def records(data: bytes, last: int) -> Iterator[tuple[int, bytes]]:
    """The records before the one of type `last`, which must come."""
    at = 0
    while at + 4 <= len(data):
        report(at / len(data))
        kind, size = struct.unpack_from("<HH", data, at)
        if kind == last:
            return
        at += 4 + size
        if at <= len(data):
            yield kind, data[at - size : at]
    raise ForewaveError(CUT_SHORT)
