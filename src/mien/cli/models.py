"""mien train, features and explain"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mien
from mien.cli import options
from mien.cli.data_options import Data, takes_data
from mien.files.kinds import FEATURE_TABLE, MODEL_FILE, PLOT, PLOT_MARK
from mien.files.output import check_columns, check_outputs, replacing


@takes_data
def train(
    shared: Data,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.mien", help="The model file.")],
    method: options.MethodName = "hybrid",
) -> None:
    """Train a model on labelled images."""
    from mien.jobs import log

    keywords, (data,) = shared.keywords(), shared.load([(MODEL_FILE, output)])
    model = mien.train(data, str(method), **keywords)
    model.save(output)
    log.info("Wrote %s: %s, trained on %d faces.", output, model.name, model.summary["images"])
    options.exit_if(model.summary["unreadable"])


@takes_data
def features(
    shared: Data,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.npz", help="Or .csv or .tsv.")],
    method: options.MethodName = "lbp",
) -> None:
    """Write each image's features, for use elsewhere."""
    from mien.jobs import log

    keywords, (data,) = shared.keywords(), shared.load([(FEATURE_TABLE, output)])
    check_columns(FEATURE_TABLE, output)
    table = mien.features(data, str(method), **keywords)
    table.save(output)
    log.info("Wrote %s: %d faces with %d features each.", output, *table.features.shape)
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
