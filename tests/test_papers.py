"""The papers' protocols, on generated sets that are laid out as the real ones are."""

from dataclasses import replace

import pytest
from samples import save, texture

import mien
from mien.evaluation.papers import PAPERS, lbp_survey
from mien.methods.settings import settable
from mien.reports import score_tables

PEOPLE = range(3)
LAYOUTS = {
    "JAFFE": lambda p, k, t: f"K{'ABC'[p]}.{['AN', 'HA', 'SA'][k]}{t + 1}.{p}{k}{t}.tiff",
    "KDEF": lambda p, k, t: f"{'AB'[t % 2]}F0{p}{['AN', 'HA', 'SA'][k]}S.JPG",
    "CK+": lambda p, k, t: f"images/S00{p}/00{k}/S00{p}_00{k}_0000000{t}.png",
    "MUG": lambda p, k, t: f"00{p}/{['anger', 'happiness', 'sadness'][k]}/take0/img_000{t}.jpg",
    "TFEID": lambda p, k, t: f"dfh_{['anger', 'happy', 'sad'][k]}_x/f{p}{t}_dfh_x.jpg",
}


def lay_out(root, layout):
    for p in PEOPLE:
        for k in range(3):
            for t in range(5 if layout in ("CK+", "MUG") else 3):
                save(texture(p, k, t), root / LAYOUTS[layout](p, k, t))
            if layout == "CK+":
                (root / f"S00{p}_00{k}_00000004_emotion.txt").write_text(f"{k + 1}.0")
    return root


@pytest.mark.parametrize(
    ("layout", "paper"), [("JAFFE", 0.9429), ("KDEF", 0.9531), ("CK+", 0.9929), ("MUG", 0.9873)]
)
def test_the_survey(layout, paper, tmp_path, monkeypatch):
    published = lbp_survey.published
    assert len(published("ck")) == 46
    monkeypatch.setattr(
        lbp_survey, "published", lambda c: {n: published(c)[n] for n in ("lbp", "ltp")}
    )
    rows = {row.row: row for row in mien.reproduce("lbp-survey", lay_out(tmp_path, layout)).rows}
    assert (
        rows["lbp"].paper == paper and rows["lbp"].measured > 0.8 and rows["lbp"].new_people > 0.8
    )


@pytest.mark.parametrize(
    ("paper", "layout", "row", "figure", "plots"),
    [
        ("fusion-vote", "TFEID", "fusion-vote", 0.935, 3),
        ("gmrf-saae", "JAFFE", "improved GMRF + SAAE, order 5, grid 9-36", 0.9421, 3),
        ("msflbp", "KDEF", "SVM", 0.8908, 2),
    ],
)
def test_the_method_papers(paper, layout, row, figure, plots, tmp_path):
    result = mien.reproduce(paper, lay_out(tmp_path / "set", layout), repeats=1)
    found = {each["row"]: each for each in result.to_list()}[row]
    assert found["paper"] == figure and found["measured"] > 0.6
    headline = result.headline
    assert (
        headline.row.paper == figure
        and headline.interval[0] <= headline.row.measured <= headline.interval[1]
    )
    mien.reports.write_report(result, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count("<img") == plots


def test_a_set_that_the_paper_did_not_use(folders):
    with pytest.raises(mien.MienError, match="is reproduced on JAFFE"):
        mien.reproduce("gmrf-saae", folders)


def test_the_lead_has_the_gap_and_what_was_missing(tmp_path):
    (lay_out(tmp_path, "JAFFE") / "KA.AN9.99.tiff").touch()
    result = mien.reproduce("fusion-vote", tmp_path, repeats=1)
    low = result.headline._replace(
        row=result.headline.row._replace(measured=0.8258), interval=(0.8, 0.85)
    )
    citation, gap, counts = score_tables.reproduction_lead(replace(result, headline=low))
    assert citation.startswith("Wang, Li") and "Not reproduced: ours is 12.0 points lower" in gap
    assert "27 images of 3 people" in counts and "unreadable: 1 file." in counts


def test_readings_that_options_changed_are_not_stated(tmp_path):
    data = lay_out(tmp_path, "JAFFE")
    result = mien.reproduce("gmrf-saae", data, size=48, settings={"blur": 0, "grids": [1]})
    assert "size=48, blur=0" in result.notes[0] and len(result.readings) == 2
    assert not any("128" in text or "blurred" in text for text in result.readings)


@pytest.mark.parametrize("paper", PAPERS)
def test_each_reading_names_settings_that_exist(paper):
    methods = [mien.make_method("lbp" if paper == "lbp-survey" else paper)]
    methods += [mien.make_method("lbp", classifier=name) for name in ("svm", "knn")]
    known = {"size", "classifier"}.union(*map(settable, methods))
    assert {
        key for reading in PAPERS[paper].PAPER.readings for key in reading.keys.split()
    } <= known
