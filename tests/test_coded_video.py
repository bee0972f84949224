"""Intervals that a human coded are labelled data."""

import json

import pytest
from samples import HEAD, run, scene, texture, write_clip, write_table

import mien
from mien.media.images import read_grey
from mien.methods.cropping import read_pictures, tasks_of


def intervals(data):
    return [(e.image.path.name, round(e.image.time, 3), e.label, e.subject) for e in data.examples]


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "talk.mp4", [scene(size=(64, 64), shade=4 * n) for n in range(50)])


@pytest.mark.parametrize(
    "text",
    [
        "file,onset,offset,label\ntalk.mp4,0.5,1.5,happy\n",
        "video;start;duration;label\ntalk;0:00,5;1;happy\n",
        "face\t\t00:00:00.500\t0.5\t00:00:01.500\t1.5\t00:00:01.000\t1.0\thappy\n",
        "face\t500\t1500\thappy\n",
        '"#file:///C:/lab/talk.mp4 -- offset: 0, duration: 2.000"\n\nface\t\t0.5\t1.5\thappy\n',
        "face\t\t0.5\t1.5\t1.0\thappy\ttalk.eaf\tC:/lab/talk.eaf\n",
        "Begin Time - msec\tEnd Time - msec\tDuration - msec\tface\n500\t1500\t1000\thappy\n",
        '"Begin Time - msec","End Time - msec","emotion","File"\n500,1500,"happy","talk.eaf"\n',
        '"face","",00:00:00.500,0.5,00:00:01.500,1.5,"happy","Lips, raised"\n',
        "face\t\t0.5\t1.5\t1.0\thappy\tThe lip corners rise\ttalk.eaf\n",
        "face\t00:00:00.500\t0.500\t00:00:01.500\t1.500\thappy\ttalk.eaf\n",
        '"#file:///C:/lab/talk.mp4 -- offset: 500"\n\nface\t\t0.0\t1.0\thappy\n',
        '"#file:///talk.wav -- offset: 9"\n"#file:///a/talk.mp4 -- offset: 0"\n500\t1500\thappy\n',
    ],
)
def test_tables_and_elans_exports(text, clip):
    clip.with_name("codes.txt").write_text(text)
    assert intervals(mien.load_dataset(clip.with_name("codes.txt"))) == [
        ("talk.mp4", 0.75, "happiness", None),
        ("talk.mp4", 1.25, "happiness", None),
    ]


def test_an_export_of_several_files_with_numbers_and_quotes_as_values(clip):
    for folder in ("day 1", "day 2"):
        write_clip(clip.parent / folder / "p.mp4", [scene(size=(64, 64))] * 50)
    clip.with_name("codes.txt").write_text(
        '"#a.eaf"\n"#file:///C:/day%202/p.mp4 -- offset: 1000"\nface\t07\t0\t500\t"fake\n\n'
        '"#talk.eaf"\nface\t8\t1000\t1500\t2\n'
    )
    data = mien.load_dataset(clip.with_name("codes.txt"))
    assert intervals(data) == [("p.mp4", 1.25, '"fake', "7"), ("talk.mp4", 1.25, "2", "8")]
    assert data.examples[0].image.path.parent.name == "day 2"


def test_the_stimulus_is_not_taken_for_the_person_in_a_recording(clip):
    clip.with_name("codes.csv").write_text("file,actor,onset,offset,label\ntalk,eve,0,1,sad\n")
    assert mien.load_dataset(clip.with_name("codes.csv")).subjects is None


def test_na_is_a_label_only_among_codes(clip):
    for other, classes in (("PA", ["NA", "PA", "null"]), ("sad", ["sadness", "null"])):
        rows = f"file,onset,offset,label\ntalk,0,1,NA\ntalk,1,1.5,{other}\ntalk,1.5,2,null\n"
        clip.with_name("codes.csv").write_text("Study 3,2020,2021,\n" + rows)
        assert mien.load_dataset(clip.with_name("codes.csv")).classes == classes


def test_each_example_is_the_frame_on_show_and_one_past_the_end_is_named(clip):
    clip.with_name("codes.csv").write_text("file,onset,offset,label\ntalk,1,2.5,sad\n")
    *pictures, error = read_pictures(mien.load_dataset(clip.with_name("codes.csv")).examples)
    assert [round(picture.mean() / 4) for picture in pictures] == [31, 43]
    assert "ends before its coded intervals do" in str(error)


def test_a_long_video_is_opened_a_few_times_however_many_its_intervals(tmp_path):
    times = [n + 30 * (n // 2) for n in range(60)]
    frames = [scene(size=(64, 64), shade=4 * n) for n in range(60)]
    write_clip(tmp_path / "long.mp4", frames, times=times)
    rows = [{"file": "long", "onset": t + 9, "duration": 1, "label": "a"} for t in times[1:-1:2]]
    (task,) = tasks_of(mien.load_dataset(write_table(tmp_path / "c.csv", rows), frames=1).examples)
    assert [round(each.mean() / 4) for each in read_pictures(task)] == [*range(1, 59, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\ntalk.mp4,sad\n", "needs an onset and an offset"),
        ("file,onset,offset,label\ngone,0,1,sad\n", "there is no video 'gone'"),
        ("file,onset,offset,label\ntalk,500,1500,sad\n", "look like milliseconds"),
        ("face\t0\t1000\t2000\tsmile\n", "can be read in two ways"),
        ("face\t\t0.0\t1.0\tsad\nspeech\t\t0.5\t1.5\thello\n", "overlaps that of line 1"),
        ("Begin Time - msec\tEnd Time - msec\tface\tspeech\n0\t9\ta\tb\n", "export only the tier"),
    ],
)
def test_unclear_codes_are_refused(text, message, clip):
    clip.with_name("codes.txt").write_text(text)
    with pytest.raises(mien.InputError, match=message):
        mien.load_dataset(clip.with_name("codes.txt"))


def test_agreement_with_a_coder(tmp_path):
    write_clip(tmp_path / "a.mp4", [HEAD] * 50)
    (tmp_path / "codes.csv").write_text(
        "file,onset,offset,label\na.mp4,0,1.5,happy\na.mp4,1.5,2,sad\n"
    )
    result = json.loads(
        run("evaluate", tmp_path / "codes.csv", "--model", "builtin", "--json").stdout
    )
    assert (result["images"], result["accuracy"], result["kappa"]) == (4, 0.75, 0)


def test_training_on_footage_keeps_each_recording_in_one_fold(tmp_path):
    rows = []
    for person in range(5):
        frames = [texture(person, n // 10, n)[..., None].repeat(3, axis=2) for n in range(20)]
        write_clip(tmp_path / f"{person}.mp4", frames, rate=5)
        rows += [
            {"file": f"{person}.mp4", "onset": 2 * k, "offset": 2 * k + 2, "label": "ab"[k]}
            for k in (0, 1)
        ]
    data = mien.load_dataset(write_table(tmp_path / "codes.csv", rows), cropped=True)
    result = mien.evaluate(data, "hog")
    assert (result.unit, result.folds, result.images) == ("recording", 5, 40) and result.kappa > 0.8
    assert (
        mien.Recognizer(mien.train(data, "hog")).predict(read_grey(texture(9, 1, 0)), True)[0].label
        == "b"
    )
