"""The files that ship with the program: samples, icons and the manual."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def resource(*parts: str) -> Path:
    """A path under resources/, or under docs/ if the first part is "docs". A checkout's own files come first."""
    checkout = _PACKAGE.parent.parent
    if _PACKAGE.parent.name == "core" and (checkout / "resources").is_dir():
        return (checkout if parts[:1] == ("docs",) else checkout / "resources").joinpath(*parts)
    return _PACKAGE.with_name("forewave_resources").joinpath(*parts)
