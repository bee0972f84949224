"""Write the pages and pictures that follow from the code: uv run python docs/make_reference.py"""

import io
import math
import re
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure
from PIL import Image
from python_reference import python_reference, record_table, record_type

import mien
from mien.cli import app
from mien.descriptors import PATTERNS
from mien.descriptors.local_pattern import code_pictures
from mien.faces import Detector, EyeCrop
from mien.media.images import read_grey

DOCS = Path(__file__).parent
PHOTO = DOCS.parent / "examples" / "astronaut.jpg"
MARK = "What follows is written by docs/make_reference.py."


def pattern_table() -> str:
    lines = ["| Name | Formula | Bins | Parameters | Source | Definition |", "|---" * 6 + "|"]
    for name, pattern in sorted(PATTERNS.items()):
        formula = f"**{pattern.title}.** {pattern.formula}"
        cells = (
            f"`{name}`",
            formula,
            pattern.layout,
            pattern.settings,
            pattern.source,
            pattern.grade,
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def command_help() -> str:
    sections = []
    for name, command in typer.main.get_command(app).commands.items():
        context = command.context_class(command, info_name=f"mien {name}", terminal_width=100)
        sections.append(f"## mien {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(sections)


def pages() -> dict[Path, str]:
    """Each file with its hand-written start, and the rest made afresh."""
    made = {
        DOCS / "descriptors.md": pattern_table(),
        DOCS / "commands.md": command_help(),
        DOCS / "python.md": python_reference(),
        DOCS / "records.md": record_table(),
        DOCS.parent / "src/mien/recognition/record.py": record_type(),
    }
    starts = {
        path: re.match(rf"(?s).*?{MARK}[^\n]*\n", path.read_text("utf-8"))[0] for path in made
    }
    return {path: f"{starts[path]}\n{text}" for path, text in made.items()}


def gallery() -> Figure:
    crop = EyeCrop(96, width=2.4, eye_level=0.33)(Detector().largest(read_grey(PHOTO)))
    pictures = {"the face": crop} | {
        name: code_pictures(crop, name)[0] for name in sorted(PATTERNS)
    }
    figure = Figure((10, 8.6), layout="constrained")
    for place, (name, picture) in enumerate(pictures.items(), 1):
        axes = figure.add_subplot(math.ceil(len(pictures) / 8), 8, place)
        axes.imshow(picture, "gray", vmin=0, vmax=255)
        axes.set_title(name, size=10)
        axes.set_axis_off()
    return figure


def made_up_study(events: Path) -> mien.Study:
    """24 participants who smile a little at one kind of clip and frown at another."""
    random, records = np.random.default_rng(0), []
    effects = {"rest": (0, 0), "comedy": (0.6, 0), "tragedy": (0, 0.35)}
    orders, rows = list(permutations(effects)), []
    for number in range(24):
        keenness, mood = random.uniform(0.1, 1), random.uniform(0.03, 0.1, 2)
        for place, condition in enumerate(orders[number % len(orders)]):
            rows.append(f"p{number},{8 * place + 2},5,{condition}\n")
            effect = keenness * np.array(effects[condition])
            for step in range(80):
                rise = 1 / (1 + math.exp((32 - step) / 3))
                happy, sad = (mood + rise * effect + random.normal(0, 0.01, 2)).clip(0, 1)
                face = {"status": "ok", "person": 0, "width": 99, "height": 99, "readable": True}
                face |= {"p_neutral": 1 - happy - sad, "p_happiness": happy, "p_sadness": sad}
                records.append({"file": f"p{number}.mp4", "time": 8 * place + step / 10, **face})
    events.write_text("participant,onset,duration,condition\n" + "".join(rows))
    return mien.summarize(records, events=events, baseline="rest")


def study_picture() -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        study = made_up_study(Path(folder) / "events.csv")
    halves = []
    for plot in (mien.reports.plot_conditions, mien.reports.plot_time_course):
        figure = plot(study)
        figure.set_figheight(2.3)
        figure.savefig(buffer := io.BytesIO(), dpi=130)
        halves.append(np.asarray(Image.open(buffer).convert("RGB")))
    return Image.fromarray(np.hstack(halves))


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
    gallery().savefig(DOCS / "images" / "patterns.jpg", dpi=100, pil_kwargs={"quality": 88})
    annotated = mien.reports.annotate(PHOTO, mien.Recognizer().predict(PHOTO))
    annotated.save(DOCS / "images" / "annotated.jpg", quality=90)
    study_picture().save(DOCS / "images" / "study.png")
