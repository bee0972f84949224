"""Why a face got its label."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from mien.faces.geometry import cut
from mien.methods.explanation import Explanation
from mien.reports.plotting import Plot, styled

_FACE_SIZE = 256


@styled
def plot_explanation(explanation: Explanation) -> Figure:
    """The face, with cells that spoke for the label in red and against it in blue.

    Each feature has its own colour scale, and its total in its title.

    Parameters
    ----------
    explanation
        What `explain` gave.

    Returns
    -------
    A Matplotlib figure.

    Examples
    --------
    >>> why = mien.explain(mien.train("faces/", "hog"), "photo.jpg")
    >>> mien.reports.plot_explanation(why).savefig("plot.pdf")
    """
    figure = Plot((1.2 + 3 * len(explanation.maps), 3.5))
    panels = figure.subplots(1, len(explanation.maps), squeeze=False)[0]
    for axes, (name, window, cells) in zip(panels, explanation.maps, strict=True):
        axes.imshow(cut(explanation.face.picture, window, _FACE_SIZE), "gray", extent=(0, 1, 0, 1))
        strength = cells / (abs(cells).max() or 1)
        axes.imshow(
            np.sign(strength),
            "bwr",
            vmin=-1,
            vmax=1,
            alpha=0.6 * abs(strength),
            extent=(0, 1, 0, 1),
        )
        axes.set_title(f"{name}: {cells.sum():+.2f}")
        axes.set_axis_off()
    scale = figure.colorbar(ScalarMappable(Normalize(-1, 1), "bwr"), ax=list(panels), shrink=0.7)
    scale.set_ticks([-1, 0, 1], labels=["against", "", "for"])
    figure.suptitle(f"Why {explanation.label} ({explanation.confidence:.0%})")
    return figure
