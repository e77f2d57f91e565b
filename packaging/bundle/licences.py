"""The licence texts of what the bundle includes. third-party/ keeps those that the wheels leave out."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from pathlib import Path

from contents import Entry, dependencies, is_from_system

_KEPT = Path(__file__).with_name("third-party")
_SAME_TERMS = {"shiboken6": "pyside6-essentials"}
_IS_TEXT = re.compile(r"licen[cs]e|copying|notice|authors|sboms/.*\.(cdx|cyclonedx)\.json", re.IGNORECASE)
_IS_LEFT_OUT = re.compile(r"\.pyc?$|^OpenGL/DLLS/|pyside6-tools")


def gather(folder: Path, binaries: list[Entry]) -> None:
    """A folder for each part, and an index. A part that has no text stops the build."""
    parts = {f"python-{platform.python_version()}": _of_python()}
    for name, package in {**dependencies(), "pyinstaller": distribution("pyinstaller")}.items():
        parts[f"{name}-{package.version}"] = _of_package(name, package)
    for _, source, _ in filter(is_from_system, binaries):
        if not Path(source).name.startswith("libpython"):
            parts[Path(source).name] = _of_system_library(Path(source))
    if missing := [part for part, texts in parts.items() if not texts]:
        sys.exit(f"No licence text was found for {', '.join(missing)}. Put each in a folder of its name in {_KEPT}.")
    for part, texts in parts.items():
        for name, text in texts.items():
            (target := folder / part / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, target)
    opening = "This bundle includes the work of others. Each folder here holds the terms of one part.\n"
    (folder / "README.txt").write_text("\n".join([opening, *sorted(parts), ""]), encoding="utf-8")


def _kept(name: str) -> dict[str, Path]:
    return {file.name: file for file in (_KEPT / _SAME_TERMS.get(name, name)).glob("*")}


def _of_python() -> dict[str, Path]:
    places = (Path(home, "LICENSE.txt") for home in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return _kept("python") | {file.name: file for file in places if file.is_file()}


def _of_package(name: str, package: Distribution) -> dict[str, Path]:
    return _kept(name) | {
        re.sub(r"^[^/]+\.dist-info/(licenses/)?", "", place): Path(file.locate())
        for file in package.files or ()
        if _IS_TEXT.search(place := file.as_posix()) and not _IS_LEFT_OUT.search(place)
    }


def _of_system_library(library: Path) -> dict[str, Path]:
    """Debian's and Ubuntu's notice, with the common licences to which it refers."""
    if (kept := _kept(library.name)) or not shutil.which("dpkg-query"):
        return kept
    owner = subprocess.run(["dpkg-query", "-S", f"*/{library.name}"], capture_output=True, text=True).stdout
    if not (notice := Path("/usr/share/doc", owner.partition(":")[0], "copyright")).is_file():
        return {}
    common = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text(errors="replace"))
    return {file.name: file for file in (notice, *map(Path, common)) if file.is_file()}
