import shutil

import pytest
from samples import class_folders, save, texture

from mien import InputError, MienError, load_dataset


def lay_out(root, *names):
    for number, name in enumerate(names):
        save(texture(number, 0, 0), root / name)
    return root


def listing(data):
    return [(example.name, example.label, example.subject) for example in data.examples]


def test_class_folders(tmp_path):
    lay_out(
        tmp_path, "Happy/a.PNG", "Pain/deep/b.jpg", "Happy/.hidden.png", ".git/c.png", "loose.png"
    )
    (tmp_path / "notes.txt").touch()
    data = load_dataset(tmp_path)
    assert listing(data) == [("Happy/a.PNG", "happiness", None), ("Pain/deep/b.jpg", "Pain", None)]
    assert data.cropped and data.skipped == {
        "not an image": ["notes.txt"],
        "in no class folder": ["loose.png"],
    }
    assert "2 cropped images, 2 classes, people unknown" in data.describe()


def test_train_and_test_folders(tmp_path):
    data = load_dataset(
        lay_out(tmp_path, "x/Train/sad/a.png", "x/test/sad/b.png", "x/val/fear/c.png")
    )
    assert dict(zip(data.splits, data.labels, strict=True)) == {
        "train": "sadness",
        "test": "sadness",
        "validation": "fear",
    }


@pytest.mark.parametrize(
    ("layout", "names", "expected"),
    [
        ("JAFFE", ["KA.AN1.39.tiff", "YM.NE3.51.tiff"], [("anger", "KA"), ("neutral", "YM")]),
        (
            "KDEF",
            ["AF01/AF01AFS.JPG", "AF01/AF01AFHL.JPG", "AF31/AF31V.JPG", "BF01/BF01SUS.JPG"],
            [("fear", "F01"), ("surprise", "F01")],
        ),
        ("CK+48", ["happy/S010_006_00000013.png"], [("happiness", "S010")]),
        ("TFEID", ["dfh_disguest_x/f01_dfh_dx.jpg"], [("disgust", "F01")]),
        ("MUG", [f"001/anger/take000/img_{n:04}.jpg" for n in range(9)], [("anger", "001")] * 4),
        (
            "class folders of KDEF",
            ["sad/AF01ANS.JPG", "fear/BF01AFS.JPG"],
            [("fear", "F01"), ("sadness", "F01")],
        ),
    ],
)
def test_research_sets(layout, names, expected, tmp_path):
    data = load_dataset(lay_out(tmp_path, *names))
    assert data.layout == layout and [row[1:] for row in listing(data)] == expected


def test_ck(tmp_path):
    frames = [
        f"cohn-kanade-images/S005/00{s}/S005_00{s}_0000000{n}.png"
        for s in (1, 2)
        for n in (1, 2, 3)
    ]
    with pytest.raises(InputError, match="without their labels"):
        load_dataset(lay_out(tmp_path, *frames))
    label = tmp_path / "Emotion/S005/001/S005_001_00000003_emotion.txt"
    label.parent.mkdir(parents=True)
    label.write_text("   3.0000000e+00\n")
    assert listing(load_dataset(tmp_path)) == [(frames[2], "disgust", "S005")]
    assert load_dataset(tmp_path, neutral=True).labels.tolist() == ["neutral", "disgust", "neutral"]


def test_fer2013_and_fer_plus(tmp_path):
    pixels = " ".join(["7"] * 48 * 48)
    rows = f"0,{pixels},Training\n3,{pixels},Training\n6,{pixels},PrivateTest\n"
    (tmp_path / "fer2013.csv").write_text(f"emotion,pixels,Usage\n{rows}")
    assert load_dataset(tmp_path).labels.tolist() == ["anger", "happiness", "neutral"]
    (tmp_path / "fer2013new.csv").write_text(
        "Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,"
        "unknown,NF\n"
        "Training,z.png,0,0,0,5,5,0,0,0,0,0\nTraining,,0,0,0,0,0,0,0,0,0,10\n"
        "PrivateTest,a.png,0,0,0,0,0,0,0,9,1,0\n"
    )
    data = load_dataset(tmp_path)
    assert (data.layout, data.labels.tolist(), data.splits.tolist()) == (
        "FER+",
        ["sadness", "contempt"],
        ["train", "test"],
    )
    (tmp_path / "fer2013.csv").write_text(f"emotion,pixels,Usage\n{rows[:-900]}")
    with pytest.raises(InputError, match="line 4"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "file,label,subject\nd/a.png,happy,7\nd/b.png,pain,7\n",
        "file,label,subject\nd/a.png,\uff48appy.,7.00\nd/b.png,pain,7\n",
        "\ufeffFile ; LABEL ;Subject\r\n\r\n d\\a.png ; Happy ;007\r\n;;\r\nD\\B.PNG;pain;7.0\r\n",
        "My study\nsep=\t\nimage\temotion\tperson\n"
        '"d/a.png"\thappy\t7\nd/b.png\tpain\t7\nd/b.png\tpain\t7',
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    lay_out(tmp_path, "d/a.png", "d/b.png")
    (tmp_path / "labels.csv").write_bytes(text.encode())
    for source in (tmp_path, tmp_path / "labels.csv"):
        rows = [
            (e.image.relative_to(tmp_path).as_posix(), e.label, e.subject)
            for e in load_dataset(source).examples
        ]
        assert rows == [("d/a.png", "happiness", "7"), ("d/b.png", "pain", "7")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"file,who\na.png,x\n", "no column 'label'"),
        (b"file,label\na,b.png,sad\n", "line 2: there are more cells"),
        (b"file,label,subject\na.png,sad,1\nb.png,sad,\n", "line 3: the subject is missing"),
        (b"file,label,subject\na,sad,KM\nb,sad,NA\nc,sad,NaN\n", "line 4: the subject is missing"),
        (b"file,label,split\na.png,sad,maybe\n", "line 2: the split 'maybe'"),
        (b"file,label\na.png,sad\na.png,fear\n", "line 3: a.png is listed before"),
        (b'file,label,note\na.png,sad,"so\nb.png,sad,\n', "line 2: a quotation mark"),
        (b"file,label\n\xe9.png,sad\n", "not UTF-8"),
    ],
)
def test_unclear_tables_are_refused(content, message, tmp_path):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"t.csv.*{message}"):
        load_dataset(tmp_path / "t.csv")


def test_our_own_results_are_not_taken_for_labels(tmp_path):
    class_folders(tmp_path, people=[0])
    (tmp_path / "results.csv").write_text("file,label,face_score\nanger/p00_0.png,fear,1\n")
    assert load_dataset(tmp_path).layout == "class folders"


def test_choices(folders):
    data = load_dataset(folders, classes="Angry, pain", subject_pattern=r"p(\d+)")
    assert data.classes == ["anger", "pain"] and len(set(data.subjects)) == 8
    for choice, message in (
        ({"classes": "fear"}, "no class"),
        ({"subject_pattern": "zz"}, "no person"),
        ({"subject_pattern": "("}, "no regular"),
    ):
        with pytest.raises(MienError, match=message):
            load_dataset(folders, **choice)


def test_a_link_in_a_circle_is_followed_once(folders, tmp_path):
    root = shutil.copytree(folders, tmp_path / "set")
    (root / "anger" / "again").symlink_to(root)
    assert len(load_dataset(root)) == 48
