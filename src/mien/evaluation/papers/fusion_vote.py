"""Wang, Li, Wan, Zhang and Wang 2020: Tables 2 to 4, and Figures 8 and 9."""

from dataclasses import replace

import numpy as np

from mien.classifiers import SVM, LDASpace, PCASpace, Projected, SpaceVote
from mien.classifiers.voting import nested_recalls
from mien.evaluation.papers.replication import Paper, Reading, Replication, Reproduction
from mien.methods.catalogue import CLASSIFIERS, SCALES

PAPER = Paper(
    "Wang, Li, Wan, Zhang and Wang (2020): Multiparameter space decision voting and fusion "
    "features for facial expression recognition. Computational Intelligence and Neuroscience",
    (
        Reading(
            "The crop is ours: two eye distances wide, and placed by mien's landmark network.",
            "width",
        ),
        Reading(
            "LDA has more features than images, so its covariance is shrunk by half.",
            "shrinkage classifier",
        ),
        Reading(
            "HOG and the MB-LBP histogram are scaled to the same variance before they are joined."
        ),
        Reading(
            "The baselines work on 100 principal components, and their SVM has C = 10.",
            "components C classifier",
        ),
    ),
)
ROWS = ("fusion-vote", "LBP + SVM", "HOG + SVM", "Gabor + SVM")
_CK = (98.21, 94.05, 92.94, 85.76), (5, 7, 9)
# Layout: (the paper's figures for those rows, the scales that it found).
SETS = {
    "JAFFE": ((94.58, 64.33, 90.56, 82.53), (5, 7, 9)),
    "CK+": _CK,
    "CK+48": _CK,
    "TFEID": ((93.50, 84.98, 92.38, 85.76), (5, 9, 11)),
}
SPACES = {"LDA": LDASpace(), "PCA": PCASpace()}
VOTERS = {"nearest centre": "centre", "3-NN": "knn", "SVM": "svm", "SRC": "src"}
FRAMES = 3


def reproduce(replication: Replication) -> Reproduction:
    data = replication.data(list(SETS))
    data = data.subset(data.labels != "neutral")
    figures, scales = SETS[data.layout]
    if data.layout.startswith("CK+"):
        replication.notes.append(
            "Three frames of each sequence stand in for the paper's 515 images."
        )
    whole, fixed = (
        replication.method("fusion-vote"),
        replication.method("fusion-vote", scales=scales),
    )
    baselines = [
        replication.method("lbp", 64, 1, mapping="uniform"),
        replication.method("hog", 64),
        replication.method("gabor", 64),
    ]
    methods = [whole, *(replace(m, classifier=Projected(PCASpace(), SVM())) for m in baselines)]
    names: list[tuple[str, float | None]] = list(zip(ROWS, figures, strict=True))
    for space_name, space in SPACES.items():
        for voter_name, voter in VOTERS.items():
            vote = SpaceVote(space=space, voter=CLASSIFIERS[voter].classifier)
            methods.append(replace(fixed, classifier=vote))
            names.append((f"{space_name} spaces, {voter_name}", None))
    replication.notes.append(f"The space-by-voter rows use the paper's scales, {scales}.")
    replication.prepare(data, methods)
    outcomes = replication.run(methods, replication.random_folds())
    rows = [outcome.row(*name) for outcome, name in zip(outcomes, names, strict=True)]

    # These plots describe the whole set, and nothing above was chosen from them.
    samples = whole.prepared(replication.face_set.clean)
    labels = replication.items.labels[replication.face_set.found]
    y = np.unique(labels, return_inverse=True)[1]
    candidates = [samples.select([part]) for part in range(len(SCALES))]
    recalls = nested_recalls(candidates, y, None, replication.seed).tolist()
    by_scale = dict(zip(SCALES, recalls, strict=True))
    spaces = {s: LDASpace().learn(samples.select([SCALES.index(s), -1]), y)[:, :3] for s in scales}
    protocol = f"ten random folds, without neutral{replication.averaging}"
    return replication.report(
        PAPER, protocol, rows, (rows[0], outcomes[0]), by_scale=by_scale, spaces=(spaces, labels)
    )
