"""Run a command in the project's own environment, which is made on first use.

python packaging/run.py forewave [ARGUMENTS]     the program
python packaging/run.py pytest [ARGUMENTS]       the tests; likewise ruff, mypy and lint-imports
python packaging/run.py python SCRIPT            a benchmark or another script
python packaging/run.py bundle                   build dist/forewave, which needs no Python
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"forewave": "", "pytest": "test", "python": "test,benchmark", "bundle": "bundle"}


def call(*command, cure):
    if subprocess.call([str(part) for part in command], stdout=sys.stderr):
        sys.exit(cure)


def install(extras):
    """Install the project with `extras`, unless that was done for this pyproject.toml."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = HOME / f"installed-{extras}"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Setting up {HOME}. This happens once, and takes a minute or two.", file=sys.stderr)
    cure = "Could not make an environment. On Debian or Ubuntu: sudo apt install python3-venv"
    call(sys.executable, "-m", "venv", HOME, cure=cure)
    target = f"{ROOT}[{extras}]" if extras else ROOT
    call(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "-e", target, cure="Could not install; see above.")
    subprocess.call([PROGRAMS / "python", "-m", "compileall", "-qq", ROOT / "core", ROOT / "app"])  # for a quick start
    stamp.write_text(digest)


def main():
    if sys.version_info < (3, 11):  # noqa: UP036  # this script meets whatever Python the machine has
        sys.exit("Forewave needs Python 3.11 or newer.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    install(EXTRAS.get(program, "check"))
    if program == "bundle":
        program, arguments = "pyinstaller", ["--noconfirm", *arguments, "packaging/bundle/forewave.spec"]
    if program == "pytest":
        call(PROGRAMS / "python", "-m", "forewave_app.desktop", cure=1)
    return subprocess.call(
        [str(PROGRAMS / program), *arguments], cwd=None if program in ("forewave", "python") else ROOT
    )


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
