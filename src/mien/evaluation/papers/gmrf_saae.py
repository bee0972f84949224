"""Li, An and Che 2020: Tables 1 to 3, and Figures 5 to 7."""

from dataclasses import replace

from mien.datasets.classes import in_order
from mien.evaluation.papers.replication import Paper, Reading, Replication, Reproduction

PAPER = Paper(
    "Li, An and Che (2020): A facial expression recognition model based on texture and shape "
    "features. Traitement du Signal 37(4)",
    (
        Reading("The paper gives no split, so the survey's is used."),
        Reading("A crop by the eyes, of 128 pixels, stands in for its skin mask.", "size"),
        Reading(
            "The crop is blurred by 1% of its width; each fit has an intercept and a ridge of 10.",
            "blur ridge",
        ),
        Reading("The lips' outline comes from mien's landmark network."),
    ),
)
GRIDS = (1, 9, 16, 25, 36, 49, 64)
SINGLE: list[tuple[int, ...]] = [(grid,) for grid in GRIDS]
JOINED: list[tuple[int, ...]] = [GRIDS[1:last] for last in range(3, len(GRIDS) + 1)]
# (variant, order, the grids of each row): the paper's figures. Joined grids without SAAE were
# shown only in a plot.
TABLES = [
    ("GMRF", 2, SINGLE, (30.18, 53.82, 59.41, 72.43, 68.15, 72.43, 71.02)),
    ("GMRF", 5, SINGLE, (38.77, 63.38, 62.29, 71.02, 68.15, 71.02, 56.72)),
    ("improved GMRF", 2, SINGLE, (36.21, 53.82, 65.27, 75.31, 73.86, 79.27, 72.43)),
    ("improved GMRF", 5, SINGLE, (46.35, 66.67, 69.38, 73.86, 79.27, 81.13, 65.22)),
    ("improved GMRF", 2, JOINED, (None,) * len(JOINED)),
    ("improved GMRF", 5, JOINED, (None,) * len(JOINED)),
    ("improved GMRF + SAAE", 2, JOINED, (85.56, 89.92, 92.97, 92.97, 92.97)),
    ("improved GMRF + SAAE", 5, JOINED, (89.92, 89.92, 94.21, 92.97, 85.56)),
]


def reproduce(replication: Replication) -> Reproduction:
    data = replication.data(["JAFFE"])
    methods, cells = [], []
    for variant, order, row_grids, figures in TABLES:
        for grids, figure in zip(row_grids, figures, strict=True):
            method = replication.method(
                "gmrf-saae", order=order, grids=grids, improved=variant != "GMRF"
            )
            methods.append(
                method if "SAAE" in variant else replace(method, features=method.features[:1])
            )
            blocks = f"{grids[0]}-{grids[-1]}" if len(grids) > 1 else str(grids[0])
            cells.append((f"{variant}, order {order}", blocks, figure))
    replication.prepare(data, methods)
    rows, by_grid = [], dict[str, dict[str, float]]()
    outcomes = replication.run(methods, replication.one_image_each())
    for (series, blocks, figure), outcome in zip(cells, outcomes, strict=True):
        rows.append(outcome.row(f"{series}, grid {blocks}", figure))
        by_grid.setdefault(series, {})[blocks] = rows[-1].measured
    mouth, labels = methods[-1].features[-1], replication.items.labels[replication.face_set.found]
    entropies = mouth.extract(replication.face_set.clean[mouth.crop])
    curves = {name: entropies[labels == name].mean(axis=0) for name in in_order(labels)}
    protocol = "one image of each person and class tests, in turn (the paper gives no split)"
    main = max(zip(rows, outcomes, strict=True), key=lambda pair: pair[0].paper or 0)
    return replication.report(PAPER, protocol, rows, main, by_grid=by_grid, saae_curves=curves)
