"""Notes and progress, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from forewave.progress import watched


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


@contextmanager
def progress(label: str) -> Iterator[None]:
    """A bar for work that takes over a second, when someone is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    with (
        tqdm(desc=label, total=1.0, delay=1, leave=False, miniters=0, bar_format="{l_bar}{bar}|") as bar,
        watched(lambda fraction: bar.update(fraction - bar.n)),
    ):
        yield
