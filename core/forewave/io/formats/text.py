"""Read a text file."""

from pathlib import Path

from forewave.errors import ForewaveError

# Latin-1 takes any bytes. Other code pages are left out, as a short heading is too little to tell them by, and a wrong
# multi-byte one would swallow separators. So their letters come out garbled, but their numbers never do.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def read(path: Path) -> tuple[str]:
    from charset_normalizer import from_bytes

    decoded = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False).best()
    if decoded is None:
        raise ForewaveError("It is in no format that Forewave reads. If it holds data, save it as CSV in UTF-8.")
    return (str(decoded),)
