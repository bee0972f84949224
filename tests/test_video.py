import av
import numpy as np
import pytest
from samples import PHOTO, run, scene, write_clip

from mien.media.images import read_grey
from mien.media.video import read_frames

SMALL = (240, 320)
STILL = scene((70, 30), size=SMALL)


def watch(recognizer, tmp_path, frames, **options):
    return list(recognizer.predict_video(write_clip(tmp_path / "clip.mp4", frames), **options))


def test_variable_rate_and_its_annotated_copy(recognizer, tmp_path):
    times = [0, 0.04, 0.05, 0.4, 0.43, 1.5, 1.52]
    clip = write_clip(tmp_path / "v.mkv", [STILL] * 7, times=times)
    assert [record["time"] for record in recognizer.predict_video(clip)] == times
    run("predict", clip, "--annotate", tmp_path / "out", "--fps", 2)
    with av.open(tmp_path / "out/v.mkv.mp4") as copy:
        frames = list(copy.decode(video=0))
        assert (copy.streams.video[0].codec_context.name, frames[0].format.name) == (
            "h264",
            "yuv420p",
        )
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert np.abs(frames[1].to_ndarray(format="rgb24") - STILL.astype(int)).max() > 80


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mjpeg")])
def test_grey_frames_have_the_full_range(name, codec, tmp_path):
    picture = np.ascontiguousarray(PHOTO[:250, :330])
    frame = next(read_frames(write_clip(tmp_path / name, [picture], codec=codec)))
    assert np.abs(frame.pixels() - read_grey(frame.pixels("rgb24")).astype(int)).mean() < 2


@pytest.mark.parametrize("fps", [None, 2, 10])
def test_sampled_frames_stand_for_the_whole_video_at_a_variable_rate(fps, recognizer, tmp_path):
    times = [0, 0.04, 0.08, 0.5, 0.54, 1, 1.04, 1.08, 1.12]
    clip = write_clip(tmp_path / "v.mp4", [STILL] * 9, times=times)
    records = list(recognizer.predict_video(clip, fps=fps))
    ends = [record["time"] + record["duration"] for record in records]
    assert ends == pytest.approx([*(record["time"] for record in records[1:]), 1.16], abs=0.011)


def test_fps_chooses_frames(recognizer, tmp_path):
    assert [r["frame"] for r in watch(recognizer, tmp_path, [STILL] * 30, fps=5)] == [
        0,
        5,
        10,
        15,
        20,
        25,
    ]


def test_no_face_at_all(recognizer, tmp_path):
    assert [r["status"] for r in watch(recognizer, tmp_path, [PHOTO[272:, :320]] * 5)] == [
        "no_face"
    ] * 5


@pytest.mark.parametrize(
    ("name", "options"), [("t.mkv", {}), ("t.mp4", {"movflags": "faststart"}), ("t.avi", {})]
)
def test_a_truncated_video_gives_what_it_has_and_one_error(name, options, recognizer, tmp_path):
    clip = write_clip(tmp_path / name, [scene((x, 30), size=SMALL) for x in range(100)], **options)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    write_clip(tmp_path / "whole.mp4", [STILL] * 3)
    statuses = [record["status"] for record in recognizer.predict_files(tmp_path)]
    assert statuses == ["ok"] * (len(statuses) - 4) + ["error"] + ["ok"] * 3 and len(statuses) > 20


def test_a_tag_that_is_not_utf_8_does_no_harm(recognizer, tmp_path):
    clip = write_clip(tmp_path / "old.avi", [STILL] * 3, codec="mpeg4")
    clip.write_bytes(clip.read_bytes().replace(b"Lavf", b"L\xe4vf"))
    assert [record["status"] for record in recognizer.predict_video(clip)] == ["ok"] * 3


def test_a_playlist_is_not_followed(recognizer, tmp_path):
    write_clip(tmp_path / "real.mp4", [STILL])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    assert [record["status"] for record in recognizer.predict_video(tmp_path / "list.mp4")] == [
        "error"
    ]


def test_frames_fed_one_at_a_time(recognizer):
    stream = recognizer.stream("camera")
    fed = [stream.feed(scene((10 + 5 * n, 30), size=SMALL), n / 30) for n in range(9)]
    assert [faces[0].person for faces in fed] == [0] * 9 and fed[3].to_records()[0]["time"] == 0.1


def test_reading_goes_on_after_damage_in_the_middle(recognizer, tmp_path):
    clip = write_clip(tmp_path / "d.mp4", [scene((x, 30), size=SMALL) for x in range(100)])
    content = bytearray(clip.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 3000] = b"\xff" * 3000
    clip.write_bytes(content)
    *read, last = recognizer.predict_video(clip)
    assert last["status"] == "error" and 50 < len(read) < 100 and read[-1]["frame"] == 99
    assert all(record["time"] == pytest.approx(record["frame"] / 25) for record in read)
    assert [record["duration"] for record in read] == pytest.approx([0.04] * len(read))
