"""Gather openly licensed pictures without faces from Debian's packages, with apt-get and dpkg."""

import subprocess
from pathlib import Path

from PIL import Image

# Package: (the pictures to take, their licences according to the package's copyright file).
BACKGROUNDS = {
    "lomiri-wallpapers-16.04": ("**/*.jpg", "CC BY 4.0, CC BY-SA 3.0 and 4.0, CC0"),
    "mate-backgrounds": ("**/nature/*.jpg", "GPL-2+, CC BY-SA 4.0"),
    "palapeli-data": ("**/collection/*.jpg", "GPL-2+, GFDL-1.2+, CC0"),
    "plasma-workspace-wallpapers": ("**/images/*", "GPL-2+"),
    "ukui-wallpapers": ("**/*.jpg", "CC BY-SA 3.0"),
}
OBJECTS = "tuxpaint-stamps-default"  # GPL-2
OBJECT_KINDS = "animals clothes food hobbies household medical plants sports town vehicles"


def unpack(package: str, work: Path) -> Path:
    folder = (work / "packages" / package).absolute()
    if not (folder / "usr").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder


def save(paths: list[Path], mode: str, side: int, folder: Path, prefix: str) -> None:
    folder.mkdir(exist_ok=True)
    for number, path in enumerate(paths):
        picture = Image.open(path).convert(mode)
        picture.thumbnail((side, side))
        picture.info.clear()  # A colour profile does not fit a grey picture.
        picture.save(folder / f"{prefix}-{number:03}.png", compress_level=1)


def collect(data: Path, work: Path) -> None:
    """Write grey pictures to DATA/backgrounds, and objects with their alpha to DATA/objects."""
    if (data / "objects").exists():
        return
    for package, (pattern, _) in BACKGROUNDS.items():
        paths = sorted(p for p in unpack(package, work).glob(pattern) if not p.is_symlink())
        save(paths, "L", 1024, data / "backgrounds", package)
    stamps = unpack(OBJECTS, work) / "usr/share/tuxpaint/stamps"
    for kind in OBJECT_KINDS.split():
        save(sorted((stamps / kind).rglob("*.png")), "LA", 200, data / "objects", kind)
