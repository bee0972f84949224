"""Gather openly licensed pictures without faces from Debian's packages, with apt-get and dpkg."""

import io
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from training.label_faces import find_faces

# Package: (the pictures to take, their licences according to the package's copyright file).
WALLPAPERS = {
    "lomiri-wallpapers-16.04": ("**/*.jpg", "CC BY 4.0, CC BY-SA 3.0 and 4.0, CC0"),
    "mate-backgrounds": ("**/nature/*.jpg", "GPL-2+, CC BY-SA 4.0"),
    "palapeli-data": ("**/collection/*.jpg", "GPL-2+, GFDL-1.2+, CC0"),
    "plasma-workspace-wallpapers": ("**/images/*", "GPL-2+"),
    "ukui-wallpapers": ("**/*.jpg", "CC BY-SA 3.0"),
}
# Photos of animals, buildings, tools and hands: public domain, CC BY, CC BY-SA, GFDL and GPL.
PHOTOS = "gcompris-qt-data"
PHOTO_BUNDLES = re.compile(r"categorization|clickgame|erase|explore_\w+|leftright")
SMALLEST_PHOTO = 200
OBJECTS = "tuxpaint-stamps-default"  # GPL-2
OBJECT_KINDS = "animals clothes food hobbies household medical plants sports town vehicles"


def _unpack(package: str, work: Path) -> Path:
    folder = (work / "packages" / package).absolute()
    if not (folder / "usr").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder


def _save(pictures: Iterable[Image.Image], mode: str, side: int, folder: Path, name: str) -> None:
    folder.mkdir(exist_ok=True)
    for number, original in enumerate(pictures):
        picture = original.convert(mode)
        picture.thumbnail((side, side))
        picture.info.clear()  # A colour profile does not fit a grey picture.
        picture.save(folder / f"{name}-{number:03}.png", compress_level=1)


def _bundled_photos(package: Path, models: Path) -> Iterator[Image.Image]:
    """The WebP files inside Qt's resource bundles, but for those in which YuNet sees a face."""
    for bundle in sorted(package.rglob("*.rcc")):
        content = bundle.read_bytes() if PHOTO_BUNDLES.fullmatch(bundle.stem) else b""
        for header in re.finditer(rb"RIFF(....)WEBP", content, re.DOTALL):
            end = header.start() + 8 + int.from_bytes(header[1], "little")
            photo = Image.open(io.BytesIO(content[header.start() : end])).convert("RGB")
            scores = find_faces(models, np.asarray(photo)[..., ::-1], 320 / max(photo.size))[:, 14]
            if min(photo.size) >= SMALLEST_PHOTO and scores.max(initial=0) < 0.8:
                yield photo


def collect(data: Path, work: Path) -> None:
    """Write DATA/backgrounds and DATA/things in grey, and DATA/objects with their alpha."""
    if not (data / "backgrounds").exists():
        for package, (pattern, _) in WALLPAPERS.items():
            paths = sorted(p for p in _unpack(package, work).glob(pattern) if not p.is_symlink())
            _save(map(Image.open, paths), "L", 1024, data / "backgrounds", package)
    if not (data / "things").exists():
        photos = _bundled_photos(_unpack(PHOTOS, work), data / "models")
        _save(photos, "L", 800, data / "things", PHOTOS)
    if not (data / "objects").exists():
        stamps = _unpack(OBJECTS, work) / "usr/share/tuxpaint/stamps"
        for kind in OBJECT_KINDS.split():
            paths = sorted((stamps / kind).rglob("*.png"))
            _save(map(Image.open, paths), "LA", 200, data / "objects", kind)
