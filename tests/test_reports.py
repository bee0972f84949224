from dataclasses import replace

import pytest
from matplotlib.figure import Figure
from samples import class_folders

import mien
from mien import reports
from mien.reports.table import Table

HTML = r"<b id=x>$\bad{$"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    root = class_folders(tmp_path_factory.mktemp("reports") / HTML, classes=(HTML, "pain"))
    data = mien.load_dataset(root, subject_pattern=r"p\d+")
    data = replace(data, examples=[e._replace(subject=e.subject + HTML) for e in data.examples])
    face = {
        "file": HTML,
        "status": "ok",
        "person": 0,
        "width": 90,
        "height": 90,
        f"p_{HTML}": 0.8,
        "p_pain": 0.2,
    }
    return {
        "evaluate": mien.evaluate(data, "pixels"),
        "compare": mien.compare(data, [replace(mien.make_method("hog"), name=HTML), "lbp"]),
        "summarize": mien.summarize([face | {"time": n / 5} for n in range(9)]),
        "reproduce": mien.evaluation.Reproduction(
            "msflbp", HTML, "folds", [mien.evaluation.papers.replication.Row(HTML, None, 0.5, 0.4)]
        ),
    }


@pytest.mark.parametrize("command", ["evaluate", "compare", "summarize", "reproduce"])
def test_a_report_stands_alone_and_shows_html_as_text(command, results, browser, tmp_path):
    reports.write_report(results[command], tmp_path / "report.html", mistakes=2)
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url.partition(":")[0]))
    page.goto((tmp_path / "report.html").as_uri())
    assert HTML in page.inner_text("body") and not page.locator("#x").count()
    assert page.evaluate(
        "document.images.length && [...document.images].every(i => i.naturalWidth)"
    )
    assert [scheme for scheme in requests if scheme != "data"] == ["file"]


def test_faces_are_shown_only_when_asked_for(results, tmp_path):
    for mistakes in (0, 2):
        reports.write_report(results["evaluate"], tmp_path / "r.html", mistakes=mistakes)
        assert (tmp_path / "r.html").read_text().count("data:image/jpeg") == mistakes


def test_a_plot_is_a_matplotlib_figure(results):
    figure = reports.plot_confusion(results["evaluate"])
    assert isinstance(figure, Figure)
    assert sum(int(text.get_text()) for text in figure.axes[0].texts) == results["evaluate"].images


def test_text_stays_text_in_every_form_of_table():
    table = Table(["name", "%"], [["=a_b\x1b[2J", "1.5"]])
    assert "\x1b" not in table.text() and "'=a_b" in table.csv() and r"a\_b" in table.latex()
