# PyInstaller's recipe for dist/forewave, a folder that needs no Python:  python packaging/run.py bundle
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(SPECPATH)
ROOT = HERE.parent.parent
sys.path.insert(0, SPECPATH)

import contents
import icons
import licences

from forewave import __version__

found = Analysis(
    [str(HERE.parents[1] / "app" / "forewave_app" / "__main__.py")],
    pathex=[str(ROOT / "core"), str(ROOT / "app")],
    datas=[(str(ROOT / "resources"), "forewave_resources"), (str(ROOT / "docs"), "forewave_resources/docs")],
    hiddenimports=contents.hidden_modules(ROOT),
    excludes=contents.unwanted_modules(),
)
binaries, datas = contents.pruned(found.binaries, found.datas)
code = PYZ(found.pure)
icon = str(icons.render(ROOT / "resources/icons/forewave.svg", Path(workpath)))

# Linux makes no difference between the two programs, so a link saves a second copy of the code.
consoles = {"forewave": True} if sys.platform == "linux" else {"forewave": True, "forewave-window": False}
programs = [
    EXE(
        code,
        found.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        argv_emulation=not console,  # macOS sends a double-clicked file as an event
        upx=False,
    )
    for name, console in consoles.items()
]
collected = COLLECT(*programs, binaries, datas, name="forewave", upx=False)

folder = Path(DISTPATH) / "forewave"
licences.gather(folder / "licences", binaries)
if sys.platform == "linux":
    # Only these: stripping can break the libraries that were patched to fit in a wheel.
    for pattern in ("libpython*", "python3*/lib-dynload/*.so", "pyreadstat/*.so"):
        for library in (folder / "_internal").glob(pattern):
            subprocess.run(["strip", "--strip-debug", library], check=True)
    (folder / "forewave-window").symlink_to("forewave")
    shutil.copytree(HERE / "linux", folder / "desktop")
    shutil.copy(ROOT / "resources/icons/forewave.svg", folder / "desktop")
    shutil.copy(icon, folder / "desktop")
elif sys.platform == "win32":
    shutil.copytree(HERE / "windows", folder / "desktop")
else:
    project = "org.forewave.project"
    texts = [file for file in (folder / "licences").rglob("*") if file.is_file()]
    BUNDLE(
        collected,
        [(str(file.relative_to(folder)), str(file), "DATA") for file in texts],
        name="Forewave.app",
        icon=icon,
        bundle_identifier="org.forewave.Forewave",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "forewave-window",
            "LSBackgroundOnly": False,
            "CFBundleDocumentTypes": [{"CFBundleTypeRole": "Editor", "LSItemContentTypes": [project]}],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeDescription": "Forewave project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["forewave"]},
                }
            ],
        },
    )
