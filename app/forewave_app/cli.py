"""The `forewave` command: a subcommand, or else the window."""

import gc
import multiprocessing
import os
import sys
from collections.abc import Sequence
from pathlib import Path


def main(arguments: Sequence[str] | None = None) -> int:
    # A windowed program has no streams, and neither have the workers that it starts.
    sys.stdout = sys.stdout or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stderr = sys.stderr or sys.stdout
    # The matrices are small: more BLAS threads gain nothing, slow the start, and compete with the drawing.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    multiprocessing.freeze_support()  # in a bundle, the workers of a batch start through this same program

    gc.disable()  # imports leave no garbage, and searching them for it takes a tenth of the start
    from forewave.errors import ForewaveError
    from forewave_app.command.parser import parse
    from forewave_app.command.terminal import ReaderLeft, guarded_streams

    gc.freeze()
    gc.enable()
    try:
        with guarded_streams():
            asked = parse(sys.argv[1:] if arguments is None else arguments)
            return int(asked.run(asked) or 0)
    except ForewaveError as error:
        print(f"forewave: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("forewave: There is not enough memory for this: use fewer points or orders.", file=sys.stderr)
        return 2
    except ReaderLeft:
        return 0  # a reader such as head closes the pipe on purpose
    except KeyboardInterrupt:
        return 130
