"""Saving that never leaves half a file, and never replaces an input."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from forewave.errors import Cancelled, ForewaveError

PathLike = str | os.PathLike[str]

_TOKEN = re.compile(r"[0-9a-f]{8}(?=(\.[^.]*)?$)")  # the random end of a draft's stem


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a new path beside `path`, with the same extension, that takes its place if the block succeeds."""
    name = Path(path).name
    try:
        target = Path(os.path.realpath(path))  # a link stays a link
        if target.is_dir():
            raise ForewaveError(f"{path} is a folder. Give the name of a file.")
        if target.exists() and not target.is_file():
            raise ForewaveError(f"{path} is not an ordinary file. Save under another name.")
        if target.exists() and not os.access(target, os.W_OK):
            raise ForewaveError(f"{name} is read-only. Save under another name.")
        if not target.parent.is_dir():
            raise ForewaveError(f"Could not save {name}: there is no folder {Path(path).parent}. Make it first.")
        with _not_held(name), suppress(FileNotFoundError):  # found now, and not after a long save
            target.open("rb+").close()
        draft = target.with_name(_draft_name(path, target, secrets.token_hex(4)))
        draft.touch(exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # there may be no old file, or no modes on this disk
                shutil.copymode(target, draft)
            with _not_held(name):
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise ForewaveError(f"Could not save {path}: {cause}. Nothing was changed; try another folder.") from None


def discard_drafts(paths: Iterable[PathLike]) -> None:
    """Remove what a process that was ended in the middle of `replacing` these files has left."""
    wanted: dict[Path, set[str]] = {}
    for path in paths:
        target = Path(os.path.realpath(path))
        wanted.setdefault(target.parent, set()).add(_draft_name(path, target, ""))
    for folder, names in wanted.items():
        for file in folder.glob(".*"):
            if file.name not in names and _TOKEN.sub("", file.name) in names:
                with suppress(OSError):
                    file.unlink()


def _draft_name(path: PathLike, target: Path, token: str) -> str:
    return f".{target.stem[:40]}-{token}{Path(path).suffix}"


@contextmanager
def _not_held(name: str) -> Iterator[None]:
    """Windows denies access to a writable file while another program, as a rule Excel, has it open."""
    try:
        yield
    except PermissionError:
        raise ForewaveError(
            f"Could not save {name}: another program seems to have it open. Nothing was changed; close it there."
        ) from None


def check_targets(targets: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Before any work, refuse a file that is also read, is written twice, or cannot be saved."""
    taken = {_identity(path): "one of the inputs" for path in filter(None, inputs)}
    for target in filter(None, targets):
        if role := taken.get(_identity(target)):
            raise ForewaveError(f"{target} is {role}, and would be overwritten. Save under another name.")
        taken[_identity(target)] = "another of the outputs"
        with suppress(Cancelled), replacing(target):
            raise Cancelled


def _identity(path: PathLike) -> object:
    """The same for all the names of one file."""
    with suppress(OSError):
        if (status := Path(path).stat()).st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))
