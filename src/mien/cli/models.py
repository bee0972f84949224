"""mien train, features, explain and list"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import mien
from mien.cli import data_options, options
from mien.cli.data_options import Data, Seed
from mien.errors import counted
from mien.files.kinds import FEATURE_TABLE, MODEL_FILE, PLOT, PLOT_MARK
from mien.files.output import check_columns, check_outputs, replacing


def train(
    context: Context,
    path: Data,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.mien", help="The model file.")],
    method: options.MethodName = "hybrid",
    seed: Seed = 0,
) -> None:
    """Train a model on labelled images."""
    from mien.jobs import log

    keywords = data_options.keywords(context)
    (data,) = data_options.load(context, [path], [(MODEL_FILE, output)])
    model = mien.train(data, str(method), seed=seed, **keywords)
    model.save(output)
    log.info("Wrote %s: %s, trained on %d faces.", output, model.name, model.summary["images"])
    options.exit_if(model.summary["unreadable"])


def features(
    context: Context,
    path: Annotated[
        Path, Argument(metavar="PATH", help="Labelled images, or any pictures and videos.")
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.npz", help="Or .csv or .tsv.")],
    method: options.MethodName = "lbp",
    fps: options.Fps = None,
    seed: Seed = 0,
) -> None:
    """Write each face's features, for use elsewhere."""
    from mien.jobs import log
    from mien.recognition.feature_table import UNLABELLED, list_for_features

    keywords = data_options.keywords(context)
    reading, (pattern,) = data_options.reading(context, 1)
    data = list_for_features(path, fps, reading | {"subject_pattern": pattern})
    check_outputs([(FEATURE_TABLE, output)], [keywords.get("yunet_file"), *data.files])
    check_columns(FEATURE_TABLE, output)
    log.info("%s", f"{path}: it has no labels." if data.layout == UNLABELLED else data.describe())
    if data.skipped.keys() & {"not an image", "in no class folder"}:
        log.info("To read every picture and video instead, without labels, add --fps.")
    table = mien.features(data, str(method), fps=fps, seed=seed, **keywords)
    table.save(output)
    faces, length = table.features.shape
    log.info(
        "Wrote %s: %s with %s each.", output, counted(faces, "face"), counted(length, "feature")
    )
    options.exit_if(table.errors)


def explain(
    image: Annotated[Path, Argument(metavar="IMAGE", help="Its largest face is explained.")],
    model: Annotated[Path, Option(metavar="FILE", help="A linear model from 'mien train'.")],
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.png", help="Or .pdf or .svg.")],
    cropped: options.Cropped = False,
) -> None:
    """Draw which cells of a face spoke for its label."""
    check_outputs([(PLOT, output)], [image, model])
    figure = mien.reports.plot_explanation(mien.explain(model, image, cropped))
    with replacing(output, PLOT) as draft:
        figure.savefig(draft, dpi=150, metadata={"Creator": PLOT_MARK})


def catalogue(as_json: options.Json = False) -> None:
    """List the methods, descriptors and classifiers."""
    from mien.descriptors import PATTERNS
    from mien.methods.catalogue import CLASSIFIERS, METHODS
    from mien.reports.table import Table

    lists = {
        "methods": [{"name": name, "about": entry.summary} for name, entry in METHODS.items()],
        "descriptors": [
            {
                "name": name,
                "about": pattern.title,
                "bins": pattern.layout,
                "parameters": pattern.settings,
                "definition": str(pattern.grade),
            }
            for name, pattern in sorted(PATTERNS.items())
        ],
        "classifiers": [
            {"name": name, "about": choice.summary} for name, choice in CLASSIFIERS.items()
        ],
    }
    tables = (
        Table([kind, *list(rows[0])[1:]], [list(row.values()) for row in rows]).text()
        for kind, rows in lists.items()
    )
    print(json.dumps(lists, indent=2) if as_json else "\n\n".join(tables))
