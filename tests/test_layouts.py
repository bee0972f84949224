"""What the user arranged wins, and a layout with two readings is refused."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import save, texture

from mien import InputError, MienError, load_dataset


def lay_out(root, pattern, *levels):
    for number, names in enumerate(product(*levels)):
        save(texture(number, 0, 0), root / pattern.format(*names))
    return root


def summary(data):
    people = None if data.subjects is None else sorted({*data.subjects.tolist()})
    return data.classes, people, None if data.splits is None else sorted({*data.splits.tolist()})


FACES, OWN = ["happy", "sad"], ["pain", "rest"]
NAMED, SPLIT = ["happiness", "sadness"], ["test", "train"]


@pytest.mark.parametrize(
    ("pattern", "levels", "expected"),
    [
        ("{}/{}/1.png", (["p01", "p02"], FACES), (NAMED, ["p01", "p02"], None)),
        ("{}/{}/1.png", (FACES, ["Ann", "Bo"]), (NAMED, ["Ann", "Bo"], None)),
        ("all/{}/{}/1.png", (["Ann", "Bo"], FACES), (NAMED, ["Ann", "Bo"], None)),
        ("{}/{}/1.png", (["subject_1", "subject_2"], OWN), (OWN, ["subject_1", "subject_2"], None)),
        ("{}/{}/1.png", (["train_set", "test_set"], OWN), (OWN, None, SPLIT)),
        ("{}/{}/1.png", (["train", "eval"], FACES), (NAMED, None, SPLIT)),
        ("{}/{}/1.png", (["Training Data", "val"], ["1", "2"]), (["1", "2"], None, SPLIT)),
        ("{}/{}/1.png", (["day1", "day2"], OWN), (OWN, None, None)),
        ("{}/images/1.png", (OWN,), (OWN, None, None)),
        ("{}/{}/{}/1.png", (SPLIT, ["p1", "p2"], OWN), (OWN, ["p1", "p2"], SPLIT)),
        (
            "{}/{}.AN1.39.tiff",
            (["negative", "positive"], ["KA", "YM"]),
            (["negative", "positive"], ["KA", "YM"], None),
        ),
        ("{}/{}ANS.JPG", (OWN, ["AF01", "BM02"]), (OWN, ["F01", "M02"], None)),
        ("{0}/{0}.{1}1.39.tiff", (["KA", "YM"], ["HA", "SA"]), (NAMED, ["KA", "YM"], None)),
        ("{}/KA.{}1.39.tiff", (SPLIT, ["HA", "SA"]), (NAMED, ["KA"], SPLIT)),
    ],
)
def test_each_level_of_folders_gets_its_role(pattern, levels, expected, tmp_path):
    assert summary(load_dataset(lay_out(tmp_path, pattern, *levels))) == expected


def test_two_readings_are_refused_with_both_and_an_option_settles_it(tmp_path):
    lay_out(tmp_path, "{}/{}/1.png", ["Ann", "Bo"], OWN)
    both = "--layout class/person if the classes are Ann, Bo; or --layout person/class if"
    with pytest.raises(InputError, match=both):
        load_dataset(tmp_path)
    assert summary(load_dataset(tmp_path, layout="person/class")) == (OWN, ["Ann", "Bo"], None)
    with pytest.raises(MienError, match="must name each level"):
        load_dataset(tmp_path, layout="person/person")


@pytest.mark.parametrize("names", [["p01", "p02"], ["train", "test"], ["aligned", "original"]])
def test_folders_that_are_no_classes_are_not_taken_for_them(names, tmp_path):
    with pytest.raises(InputError, match=r"no level of its folders .* looks like classes"):
        load_dataset(lay_out(tmp_path, "{}/1.png", names))


def test_classes_within_classes_have_two_readings(tmp_path):
    for name in ("positive/happy", "negative/sad", "negative/angry"):
        save(texture(0, 0, 0), tmp_path / name / "1.png")
    with pytest.raises(InputError, match="two ways"):
        load_dataset(tmp_path)


def test_misnamed_kdef_files_and_other_people_do_not_lose_the_rest(tmp_path):
    lay_out(tmp_path, "{}/{}.JPG", FACES, ["AF01HAS", "BF01SAS", "AF31V", "AM31H"])
    assert summary(load_dataset(tmp_path))[1] == ["F01", "F31", "M31"]
    data = load_dataset(lay_out(tmp_path, "{}/mine.png", FACES))
    assert data.subjects is None and [e.recording for e in data.examples].count("F01") == 4


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("labels.csv", "file,label\nrest/1.png,g\xeane\n".encode("cp1252"), "not UTF-8"),
        ("sheet.csv", "file,label\nrest/1.png,sad\n".encode("utf-16"), "not UTF-8"),
        ("data.csv", b"photo,mood\nrest/1.png,sad\n", "no column 'file'"),
        ("Book1.xlsx", b"PK", "does not read spreadsheets"),
    ],
)
def test_a_label_table_that_cannot_be_read_is_not_passed_over(name, content, cause, tmp_path):
    (lay_out(tmp_path, "{}/1.png", OWN) / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}.*--layout class"):
        load_dataset(tmp_path)
    assert load_dataset(tmp_path, layout="class").classes == OWN


@pytest.mark.parametrize("heading", ["SubjectID", "ParticipantID", "participant no.", "SUBJ"])
def test_a_tsv_with_any_usual_heading_for_people(heading, tmp_path):
    table = f"FileName\tLabel\t{heading}\npain/1.png\thappy\t1\nrest/1.png\tsad\t2\n"
    (lay_out(tmp_path, "{}/1.png", OWN) / "labels.tsv").write_text(table)
    (tmp_path / "ages.csv").write_text("who,age\n1,30\n")
    assert summary(load_dataset(tmp_path)) == (NAMED, ["1", "2"], None)


def test_a_label_map_renames_and_merges(tmp_path):
    lay_out(tmp_path, "{}/1.png", ["1", "02", "3", "happy"])
    data = load_dataset(tmp_path, label_map="1=Surprised, 2=other,3=Other,Happy=surprise")
    assert data.labels.tolist() == ["other", "surprise", "other", "surprise"]
    for wrong, message in (
        ("9=fear", "names no class"),
        ("1", "is written as"),
        ("1=a,1=b", "two new"),
    ):
        with pytest.raises(MienError, match=message):
            load_dataset(tmp_path, label_map=wrong)


def test_raf_db(tmp_path):
    stems = ["train_00001", "train_00002", "test_0001"]
    lay_out(tmp_path, "basic/Image/original/{}.jpg", stems)
    (tmp_path / "basic/EmoLabel").mkdir()
    lines = [f"{stem}.jpg {code}\n" for stem, code in zip(stems, (1, 7, 4), strict=True)]
    (tmp_path / "basic/EmoLabel/list_patition_label.txt").write_text("".join(lines))
    data = load_dataset(tmp_path)
    assert data.labels.tolist() == ["surprise", "neutral", "happiness"]
    assert data.splits.tolist() == ["train", "train", "test"]
    aligned = load_dataset(lay_out(tmp_path, "basic/Image/aligned/{}_aligned.jpg", stems))
    assert aligned.examples[0].name == "basic/Image/aligned/train_00001_aligned.jpg"


def test_affectnet_with_arrays(tmp_path):
    lay_out(tmp_path, "{}/images/{}.jpg", ["train_set", "val_set"], [0, 1])
    for split, codes in (("train_set", ("1", "7")), ("val_set", ("2", "6"))):
        (tmp_path / split / "annotations").mkdir()
        for number, code in enumerate(codes):
            np.save(tmp_path / split / f"annotations/{number}_exp.npy", np.array(code))
    data = load_dataset(tmp_path)
    assert data.labels.tolist() == ["happiness", "contempt", "sadness", "anger"]
    assert data.splits.tolist() == ["train", "train", "test", "test"]


def test_affectnet_with_tables(tmp_path):
    lay_out(tmp_path, "Manually_Annotated_Images/689/{}.jpg", "abc")
    header = "subDirectory_filePath,face_x,expression,valence\n"
    (tmp_path / "training.csv").write_text(f"{header}689/a.jpg,1,3,0.1\n689/b.jpg,1,10,-2\n")
    (tmp_path / "validation.csv").write_text(f"{header}689/c.jpg,1,4,0.1\n")
    assert summary(load_dataset(tmp_path)) == (["surprise", "fear"], None, SPLIT)


def test_fer_plus_in_its_own_folders(tmp_path):
    lay_out(tmp_path, "data/FER2013{}/fer0.png", ["Train", "Test"])
    for split, votes in (("Train", "1,8,0,0,0,0,0,0,1,0"), ("Test", "0,0,0,0,0,0,0,9,1,0")):
        (tmp_path / f"data/FER2013{split}/label.csv").write_text(
            f'fer0.png,"(0, 0, 48, 48)",{votes}\n'
        )
    assert summary(load_dataset(tmp_path)) == (["happiness", "contempt"], None, SPLIT)


CELLS = [
    "a.png",
    "v.mp4",
    "sad",
    "",
    "1",
    "-2",
    "1:30",
    "1,5",
    "1e999",
    '"',
    "\0",
    "train",
    "/",
    "\u0663",
]


@given(
    st.sampled_from(
        ["file,label,subject,split", "file,label,onset,offset", "Begin Time - msec\tx", ""]
    ),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=4),
    st.sampled_from(",\t"),
)
def test_any_label_table_is_read_or_refused_by_name(tmp_path_factory, header, rows, delimiter):
    table = tmp_path_factory.mktemp("fuzz") / "t.csv"
    table.with_name("v.mp4").touch()
    table.write_text("\n".join([header, *map(delimiter.join, rows)]), "utf-8")
    try:
        assert len(load_dataset(table)) > 0
    except InputError as error:
        assert "t.csv" in str(error)


@pytest.mark.parametrize(
    ("layout", "people"),
    [("any/class/person", ["Ann", "Bo"]), ("class/person", ["Ann", "Bo"]), ("any/class", None)],
)
def test_a_layout_may_name_a_wrapper_or_not(layout, people, tmp_path):
    lay_out(tmp_path, "all/{}/{}/1.png", ["happy", "sad"], ["Ann", "Bo"])
    assert summary(load_dataset(tmp_path, layout=layout)) == (
        ["happiness", "sadness"],
        people,
        None,
    )


def test_a_layout_that_fits_with_and_without_a_wrapper_is_refused(tmp_path):
    lay_out(tmp_path, "all/{}/{}/1.png", ["pain", "calm"], ["Ann", "Bo"])
    with pytest.raises(InputError, match="a word for each of its 3 levels"):
        load_dataset(tmp_path, layout="any/class")
