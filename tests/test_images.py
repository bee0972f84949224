import io
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, PngImagePlugin
from samples import ASTRONAUT, HEAD, PHOTO, save

from mien import InputError
from mien.media.images import read_grey

GREY = cv2.cvtColor(HEAD, cv2.COLOR_RGB2GRAY)


def encoded(picture, form, **options):
    picture.save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


def test_every_route_gives_the_same_records(recognizer):
    rgba = np.dstack([PHOTO, np.full(PHOTO.shape[:2], 255, np.uint8)])
    routes = [
        *(ASTRONAUT.read_bytes(), Image.open(ASTRONAUT), PHOTO, rgba, PHOTO / 255),
        *(io.BytesIO(ASTRONAUT.read_bytes()), PHOTO[..., ::-1].copy()[..., ::-1]),
        *(PHOTO.astype(np.uint16) * 257, np.asfortranarray(read_grey(PHOTO))),
    ]
    expected = recognizer.predict(ASTRONAUT)[0]
    assert all(recognizer.predict(route)[0] == expected for route in routes)


@pytest.mark.parametrize("name", ["a.png", "B.TIFF", "ç.bmp", "顔.webp", "e.ppm"])
def test_lossless_formats(name, tmp_path):
    assert np.array_equal(read_grey(save(HEAD, tmp_path / name, lossless=True)), GREY)


@pytest.mark.parametrize(
    ("form", "mode"),
    [("JPEG", "CMYK"), ("GIF", "RGB"), ("TIFF", "P"), ("AVIF", "RGB"), ("PPM", "L")],
)
def test_other_formats_and_modes(form, mode):
    assert (
        np.abs(
            read_grey(encoded(Image.fromarray(HEAD).convert(mode), form)) - GREY.astype(int)
        ).mean()
        < 12
    )


def test_heic():
    pillow_heif.from_pillow(Image.fromarray(HEAD)).save(buffer := io.BytesIO(), quality=90)
    assert np.abs(read_grey(buffer.getvalue()) - GREY.astype(int)).mean() < 3


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("form", ["PNG", "TIFF", "WEBP"])
def test_exif_orientation_is_applied_as_pillow_applies_it(form, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = encoded(Image.fromarray(HEAD), form, exif=exif, lossless=True)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    assert np.array_equal(read_grey(content), read_grey(np.asarray(upright)))


def test_odd_exif_does_no_harm():
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    text_for_a_number = struct.pack("<HHI4s", 0x011A, 2, 4, b"abc")
    odd = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + text_for_a_number + bytes(4)
    assert read_grey(encoded(Image.fromarray(np.rot90(HEAD)), "JPEG", exif=odd)).shape == GREY.shape
    for form in ("JPEG", "PNG", "WEBP"):
        content = encoded(Image.fromarray(HEAD), form, exif=b"Exif\0\0nonsense")
        assert read_grey(content).shape == GREY.shape


def test_large_metadata_in_a_png():
    metadata = PngImagePlugin.PngInfo()
    metadata.add_itxt("XML:com.adobe.xmp", "<x/>" * 1_000_000, zip=True)
    assert np.array_equal(read_grey(encoded(Image.fromarray(HEAD), "PNG", pnginfo=metadata)), GREY)


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("extra", [None, "unspecified", "unassalpha"])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("byteorder", "<>")
def test_every_arrangement_of_a_16_bit_tiff(compression, extra, planar, byteorder):
    pixels = HEAD.astype(np.uint16) * 257
    if extra:
        pixels = np.dstack(
            [pixels, np.full(GREY.shape, 0 if extra == "unspecified" else 65535, np.uint16)]
        )
    tifffile.imwrite(
        file := io.BytesIO(),
        pixels.transpose(2, 0, 1) if planar else pixels,
        photometric="rgb",
        planarconfig="separate" if planar else "contig",
        extrasamples=extra and [extra],
        compression=compression,
        byteorder=byteorder,
    )
    assert np.array_equal(read_grey(file), GREY)


@pytest.mark.parametrize(("magic", "pixels"), [("P6", HEAD), ("P5", GREY)])
def test_a_12_bit_ppm(magic, pixels):
    header = f"{magic} {pixels.shape[1]} {len(pixels)} 4095\n".encode()
    content = header + np.rint(pixels / 255 * 4095).astype(">u2").tobytes()
    assert np.abs(read_grey(content) - GREY.astype(int)).max() <= 1


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("suffix", [".png", ".tiff"])
def test_deep_pixels(bits, suffix):
    for pixels in (GREY, HEAD[..., ::-1]):
        content = cv2.imencode(suffix, pixels.astype(np.uint16) << (bits - 8))[1].tobytes()
        assert np.array_equal(read_grey(content), GREY)


def test_what_is_transparent_is_white():
    assert read_grey(np.zeros((2, 2, 4), np.uint8)).min() == 255


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"file,label\n", "not an image"),
        (ASTRONAUT.read_bytes()[:9000], "truncated"),
    ],
    ids=["empty", "text", "cut"],
)
def test_bad_files_name_themselves_and_the_cause(content, cause, tmp_path):
    (tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.jpg: .*{cause}"):
        read_grey(tmp_path / "bad.jpg")


@pytest.mark.parametrize("side", [16_000, 60_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_huge_image_is_refused_by_its_header(side):
    small, header = (
        encoded(Image.new("L", (1, 1)), "PNG"),
        b"IHDR" + struct.pack(">IIB4x", side, side, 8),
    )
    with pytest.raises(InputError, match="limit of 250 megapixels"):
        read_grey(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:])


@pytest.mark.parametrize(
    "array",
    [
        np.zeros((0, 4)),
        np.zeros((3, 9, 9)),
        np.full((4, 4), 200.0),
        np.full((4, 4), np.nan),
        np.zeros(4),
    ],
)
def test_unclear_arrays_are_refused(array):
    with pytest.raises(InputError):
        read_grey(array)


@given(st.sampled_from(["JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF"]), st.floats(0, 0.95))
def test_a_cut_file_is_never_guessed_at(form, share):
    content = encoded(Image.fromarray(HEAD), form)
    with pytest.raises(InputError):
        read_grey(content[: int(len(content) * share)])


def test_a_cameras_hif_files_are_found_in_folders(recognizer, tmp_path):
    pillow_heif.from_pillow(Image.fromarray(HEAD)).save(tmp_path / "DSC01.HIF")
    assert [record["label"] for record in recognizer.predict_files(tmp_path)] == ["happiness"]


def test_pillows_own_limits_are_left_as_they_were(tmp_path):
    program = f"""
from PIL import Image
before = Image.MAX_IMAGE_PIXELS = 1000
import mien
assert mien.Recognizer().predict({str(save(HEAD, tmp_path / "a.png"))!r})
assert Image.MAX_IMAGE_PIXELS == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)
