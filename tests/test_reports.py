import base64
import re
import shutil
import subprocess
import warnings
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from matplotlib.figure import Figure
from samples import HEAD, class_folders, frame_record, generated_study, scene, write_table

import mien
from mien import reports
from mien.errors import counted
from mien.evaluation.papers.replication import Headline, Row
from mien.faces import Box
from mien.media.images import read_grey
from mien.reports.annotation import place_tags
from mien.reports.plotting import class_colours
from mien.reports.table import Table, number, percent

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
    row = Row(HTML, None, 0.5, 0.4)
    return {
        "evaluate": mien.evaluate(data, "pixels"),
        "compare": mien.compare(data, [replace(mien.make_method("hog"), name=HTML), "lbp"]),
        "summarize": mien.summarize([face | {"time": n / 5} for n in range(9)]),
        "reproduce": mien.evaluation.Reproduction(
            "msflbp", HTML, "folds", [row], Headline(row, (0.4, 0.6), 9, 3, 0)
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


LONG = "a very long name for the class of faces that show " * 2
NAMES = ["高兴", "[note] *", LONG.strip(), *"defghi"]


@pytest.fixture(scope="module")
def pages(results, tmp_path_factory):
    """A report of each kind, with awkward names, and a study with something missing."""
    folder, result = tmp_path_factory.mktemp("pages"), results["evaluate"]
    examples = [e._replace(label=NAMES[n % len(NAMES)]) for n, e in enumerate(result.examples)]
    records, events = generated_study(3)
    path = "studies/" + "a_long_folder_name/" * 6
    records += [frame_record(n, None, file=f"{path}empty.mp4") for n in range(5)]
    records += [frame_record(n, 0.2, file=f"{path}late.mp4") for n in range(20, 30)]
    records.append({"file": "p01.mp4", "status": "error", "message": "p01.mp4: it is cut short."})
    made = {
        "names": replace(result, classes=tuple(NAMES), examples=examples),
        "compare": results["compare"],
        "reproduce": results["reproduce"],
        "study": mien.summarize(
            records, events=write_table(folder / "e.csv", events), baseline="rest"
        ),
        "totals": mien.summarize(records, rest=(0, 1)),
    }
    for name, each in made.items():
        reports.write_report(each, folder / f"{name}.html")
    return folder, made


def plots_of(page):
    """The SVG and the scale of each plot, as the page now shows them."""
    shown = page.evaluate("[...document.images].map(i => [i.currentSrc, i.width / i.naturalWidth])")
    return [(base64.b64decode(url.partition(",")[2]).decode(), scale) for url, scale in shown]


@pytest.mark.parametrize("name", ["names", "compare", "reproduce", "study", "totals"])
def test_a_report_can_be_read_on_a_phone_and_prints_whole(name, pages, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((pages[0] / f"{name}.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for svg, scale in plots_of(page):
        points = min(map(float, re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", svg)))
        assert points * 4 / 3 * scale >= 8.9
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins.
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    edges = page.locator("td, img").evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().right)"
    )
    assert max(edges) <= 701


def test_names_appear_as_typed_and_do_not_squeeze_the_matrix(pages, browser):
    page = browser.new_page()
    page.goto((pages[0] / "names.html").as_uri())
    assert ">高兴</text>" in plots_of(page)[0][0]
    figure = reports.plot_confusion(pages[1]["names"])
    with warnings.catch_warnings(action="ignore"):
        figure.draw_without_rendering()
    assert figure.axes[0].get_position().width > 0.6
    assert len({*class_colours([*NAMES, *map(str, range(30))]).values()}) == len(NAMES) + 30


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_the_latex_compiles(pages, tmp_path):
    texts = [
        (pages[0] / f"{name}.html").read_text("utf-8") for name in ("names", "compare", "study")
    ]
    tables = re.findall(r"Copy as LaTeX</summary><pre>(.*?)</pre>", "".join(texts), re.DOTALL)
    tables.append(Table(NAMES[1:], [[LONG, *["-0.123 to 0.456"] * 7]] * 133).latex())
    # pdfLaTeX has no Chinese without a package, and that is the writer's choice.
    body = unescape("\n\n".join(tables)).replace("高兴", "glad")
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert len(tables) >= 5 and done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


def test_a_bracket_at_the_start_of_a_row_is_no_length_in_latex():
    assert "\n{[}a{]} & {*}" in Table(["x", "y"], [["b", ""], ["[a]", "*"]]).latex()


@pytest.mark.parametrize("name", ["study", "totals"])
def test_a_report_repeats_every_note_and_lists_every_recording(name, pages, browser):
    page, study = browser.new_page(), pages[1][name]
    page.goto((pages[0] / f"{name}.html").as_uri())
    assert len(study.notes) >= 2 and page.locator(".note").all_inner_texts() == study.notes
    remarks = page.locator("table:has(th:text('remark')) td:last-child").all_text_contents()
    relative = ["relative, damaged", "relative", "relative", "", ""]
    assert remarks == (relative if name == "totals" else ["damaged", "", "", "", ""])


def test_a_study_opens_with_its_answer_and_keeps_p_beside_its_label(pages, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((pages[0] / "study.html").as_uri())
    assert page.locator(".verdict").bounding_box()["y"] < 400
    assert page.locator("#tests").bounding_box()["y"] < 1600
    holm = page.locator("th:text('p (Holm)')").bounding_box()
    assert holm["x"] + holm["width"] <= 390 and not page.locator("details[open]").count()
    methods = page.inner_text(".methods")
    assert all(words in methods for words in ("10 frames a second", "'rest'", "50%", "Holm"))


def test_participants_keep_their_whole_names_in_a_plot(tmp_path):
    names = [f"{'long ' * 60}{number}" for number in (1, 2)]
    records = [frame_record(n, 0.5, file=f"p{k}/webcam.mp4") for k in (0, 1) for n in range(9)]
    events = [
        {"file": f"p{k}", "participant": name, "onset": 0, "offset": 1, "condition": "a"}
        for k, name in enumerate(names)
    ]
    for table, expected in (
        (write_table(tmp_path / "e.csv", events), names),
        (None, ["p0/webcam.mp4", "p1/webcam.mp4"]),
    ):
        figure = reports.plot_overview(mien.summarize(records, events=table).recordings())
        labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
        assert [label.replace("\n", " ") for label in labels] == expected


def test_a_figure_is_saved_without_type_3_fonts(pages, tmp_path):
    reports.plot_time_course(pages[1]["study"]).savefig(tmp_path / "a.pdf")
    content = (tmp_path / "a.pdf").read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content


def test_the_most_robust_are_named_and_keep_their_colours(data):
    comparison = mien.compare(data, ["lbp"], degrade=["noise=9", "blur=1"], folds=2)
    rows = []
    for each in comparison.conditions:
        for rank in range(12):
            # The last on unharmed images is the best under noise.
            wrong = 11 - rank if each.condition == "noise=9" else rank
            predicted = np.where(np.arange(48) < 2 * wrong, -1, each[0].truth)
            rows.append(replace(each[0], method=f"_m{rank}", predicted=predicted))
    colours = []
    for kind in ("noise", "blur"):
        (legend,) = reports.plot_robustness(mien.Comparison.of(rows), kind).legends
        pairs = zip(legend.texts, legend.legend_handles, strict=True)
        colours.append({text.get_text(): line.get_color() for text, line in pairs})
    noise, blur = colours
    assert {"_m0", "_m11"} <= {*noise} and all(blur.get(m, c) == c for m, c in noise.items())


def test_an_evaluation_shows_its_harm_its_peoples_names_and_its_matrix(data, tmp_path):
    examples = [e._replace(subject=f"{e.subject} McTavish-Okonkwo") for e in data.examples]
    result = mien.evaluate(replace(data, examples=examples), "hog", degrade="cover=1")
    labels = reports.plot_people(result).axes[0].get_yticklabels()
    assert {label.get_text() for label in labels} == {e.subject for e in examples}
    reports.write_report(result, tmp_path / "r.html", mistakes=1)
    page = (tmp_path / "r.html").read_text()
    face = base64.b64decode(re.search('image/jpeg;base64,(.*?)"', page)[1])
    assert read_grey(face).max() < 9 and "true \\ predicted,happiness,anger,pain" in page


def test_one_thing_is_singular_and_zero_has_no_sign():
    assert [counted(n, noun) for n in (1, 2) for noun in ("class", "person")] == [
        *("1 class", "1 person", "2 classes", "2 people")
    ]
    assert (number(-1e-9, 3), percent(-1e-9)) == ("0.000", "0.0")


def test_tags_of_people_in_a_row_stay_apart_and_inside():
    boxes = [Box(5 + 50 * n, 4, 44, 44) for n in range(6)]
    covered = np.zeros((120, 300), int)
    for x, y, width, height in place_tags([(box, (16, 130)) for box in boxes], covered.shape):
        covered[y : y + height, x : x + width] += 1
    assert covered.max() == 1 and covered.sum() == 6 * 16 * 130


def test_the_arrow_points_where_the_head_does(recognizer):
    picture = scene((200, 150, HEAD))
    (record,) = recognizer.predict(picture).to_records()

    def marked(yaw, pitch):
        return np.asarray(
            reports.annotate(picture, [record | {"yaw": yaw, "pitch": pitch, "roll": 0}])
        )

    rows, columns = np.nonzero((marked(40, 30) != marked(0, 0)).any(axis=2))
    assert (
        columns.mean() > record["x"] + 0.7 * record["width"]
        and rows.mean() < record["y"] + 0.35 * record["height"]
    )
