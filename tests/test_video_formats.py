"""Videos are shown and timed as a player shows and times them."""

from fractions import Fraction
from unittest import mock

import av
import cv2
import numpy as np
import pytest
from samples import run, scene, write_clip

from mien.media.video import frames_at, read_frames

STILL = scene((70, 30), size=(240, 320))


def numbered(count):
    """Frames whose brightness gives their number."""
    return [np.full((64, 64, 3), 20 + 3 * number, np.uint8) for number in range(count)]


def listing(clip, start=0, end=None):
    """Each frame's number, its time, and the number that its picture shows."""
    return [
        (frame.number, round(frame.time, 3), round((frame.pixels().mean() - 20) / 3))
        for frame in read_frames(clip, start, end)
    ]


def with_open_groups(stream):
    stream.codec_context.max_b_frames, stream.codec_context.gop_size = 2, 12
    stream.codec_context.options |= {"x264-params": "open-gop=1:b-adapt=0:keyint=12"}


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((name, "libx264") for name in ("a.mp4", "a.MOV", "a.mkv", "a.avi", "a.MTS", "a.flv")),
        *((name, "libx264") for name in ("a.m2ts", "a.3gp")),
        *(("b.avi", "mpeg4"), ("a.ts", "mpeg2video"), ("a.mpg", "mpeg2video")),
        *(("a.webm", "libvpx"), ("a.wmv", "wmv2")),
    ],
)
def test_every_container_at_29_97_from_any_start(name, codec, tmp_path):
    prepare = with_open_groups if codec in ("libx264", "mpeg4", "mpeg2video") else None
    clip = write_clip(tmp_path / name, numbered(60), Fraction(30000, 1001), None, codec, prepare)
    whole = listing(clip)
    assert np.allclose(whole, [(n, n * 1.001 / 30, n) for n in range(60)], atol=0.002)
    for first in (1, 10, 11, 12, 13, 24, 37):
        assert listing(clip, (first - 0.5) / 29.97) == whole[first:]
    wanted = [0, 10, 11, 23, 37, 38, 59]
    with mock.patch("mien.media.video._LONGEST_GAP", 0.3):
        frames = frames_at(clip, [(number + 0.5) / 29.97 for number in wanted])
        assert [round((frame.pixels().mean() - 20) / 3) for frame in frames] == wanted


def test_a_folder_of_camcorder_files(recognizer, tmp_path):
    for name in ("a.MTS", "b.mpg"):
        write_clip(tmp_path / name, [STILL] * 3, codec="mpeg2video")
    assert [record["label"] for record in recognizer.predict_files(tmp_path)] == ["happiness"] * 6


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_time_counts_from_the_start_of_the_file(name, tmp_path):
    clip = write_clip(tmp_path / name, numbered(30), times=[100 + n / 25 for n in range(30)])
    assert listing(clip) == [(n, n / 25, n) for n in range(30)]
    assert listing(clip, 0.4, 0.5) == [(n, n / 25, n) for n in (10, 11, 12)]


def test_camcorder_takes_that_were_joined_run_on(tmp_path):
    take = write_clip(tmp_path / "take.ts", numbered(10), codec="mpeg2video").read_bytes()
    (tmp_path / "joined.ts").write_bytes(take + take)
    assert listing(tmp_path / "joined.ts") == [(n, n / 25, n % 10) for n in range(20)]


def test_a_late_start_does_not_hide_a_cut(recognizer, tmp_path):
    times = [10 + n / 25 for n in range(70)]
    clip = write_clip(tmp_path / "a.mp4", numbered(70), times=times, movflags="faststart")
    with av.open(clip) as file:
        middle = list(file.demux())[35].pos
    clip.write_bytes(clip.read_bytes()[:middle])
    assert [record["status"] for record in recognizer.predict_video(clip)][-2:] == [
        "no_face",
        "error",
    ]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_every_display_matrix(turns, mirrored, tmp_path):
    # The flag says: turn anticlockwise, and then mirror.
    stored = np.rot90(STILL[:, ::-1] if mirrored else STILL, -turns)
    clip = write_clip(
        tmp_path / "a.mp4",
        [stored],
        prepare=lambda s: s.set_display_rotation(90 * turns, hflip=mirrored),
    )
    assert np.abs(next(read_frames(clip)).pixels("rgb24") - STILL.astype(int)).mean() < 4


def test_wide_pixels_are_made_square_also_in_the_annotated_copy(tmp_path):
    def wide_pixels(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(10, 7)

    clip = write_clip(tmp_path / "a.mp4", [cv2.resize(STILL, (224, 240))] * 2, prepare=wide_pixels)
    assert np.abs(next(read_frames(clip)).pixels("rgb24") - STILL.astype(int)).mean() < 4
    run("predict", clip, "--annotate", tmp_path / "out")
    assert next(read_frames(tmp_path / "out/a.mp4")).pixels().shape == (240, 320)


@pytest.mark.parametrize("space", [8, 10, 13, 14])
def test_a_rare_colour_space_does_not_end_the_batch(space, recognizer, tmp_path):
    def ten_bits(stream):
        stream.codec_context.pix_fmt, stream.codec_context.colorspace = "yuv420p10le", space

    write_clip(tmp_path / "a.mp4", [STILL], prepare=ten_bits)
    write_clip(tmp_path / "b.mp4", [STILL])
    odd, plain = recognizer.predict_files(tmp_path)
    assert odd["label"] == "happiness" or "a.mp4: FFmpeg cannot convert" in odd["message"]
    assert plain["label"] == "happiness"


def test_a_link_to_itself_does_not_end_the_batch(recognizer, tmp_path):
    for name in ("a.mp4", "b.jpg", "c"):
        (tmp_path / name).symlink_to(name)
    write_clip(tmp_path / "d.mp4", [STILL])
    statuses = [record["status"] for record in recognizer.predict_files(tmp_path)]
    assert statuses == ["error", "error", "ok"]


@pytest.mark.parametrize("layout", ["gray", "rgb24"])
def test_interlaced_video_shows_one_moment(layout, tmp_path):
    def interlaced(stream):
        stream.codec_context.options |= {"x264-params": "tff=1"}

    combed = STILL.copy()
    combed[1::2] = scene((85, 30), size=(240, 320))[1::2]
    shown, still = (
        next(read_frames(write_clip(tmp_path / name, [picture] * 2, prepare=how))).pixels(layout)
        for name, picture, how in (("a.mts", combed, interlaced), ("b.mts", STILL, None))
    )
    assert np.abs(shown - still.astype(int)).mean() < 4 < np.abs(combed - STILL.astype(int)).mean()


def test_grey_is_the_videos_own_luma_in_any_colour_space(tmp_path):
    green = np.full((64, 64, 3), (0, 200, 0), np.uint8)
    frame = next(read_frames(write_clip(tmp_path / "green.mp4", [green] * 2)))
    untagged, frame.source.colorspace = frame.pixels(), 1  # BT.709, as in most HD video.
    assert np.array_equal(frame.pixels(), untagged)
