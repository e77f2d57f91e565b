"""Saving that never leaves half a file."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from forewave.errors import ForewaveError

PathLike = str | os.PathLike[str]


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
        draft = target.with_name(f".{target.stem[:40]}-{secrets.token_hex(4)}{Path(path).suffix}")
        draft.touch(exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # there may be no old file, or no modes on this disk
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise ForewaveError(f"Could not save {path}: {cause}. Nothing was changed; try another folder.") from None
