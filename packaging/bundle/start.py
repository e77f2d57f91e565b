"""What both of the bundle's programs run."""

import os
import sys
from pathlib import Path

from forewave_app.cli import main

# A windowed program has no streams, and neither have the workers that it starts.
sys.stdout = sys.stdout or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
sys.stderr = sys.stderr or sys.stdout
sys.exit(main())
