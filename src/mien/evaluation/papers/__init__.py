"""Rerun the four papers' experiments, beside their own figures and ours on new people."""

from typing import Unpack

from mien.datasets.dataset import Dataset
from mien.datasets.loading import load_dataset
from mien.errors import known_name, look_up
from mien.evaluation.papers import fusion_vote, gmrf_saae, lbp_survey, msflbp
from mien.evaluation.papers.replication import Replication, Reproduction
from mien.files.output import StrPath
from mien.jobs import threads
from mien.options import JobOptions

__all__ = ["PAPERS", "Reproduction", "frames_of", "reproduce"]

PAPERS = {
    "lbp-survey": lbp_survey,
    "fusion-vote": fusion_vote,
    "gmrf-saae": gmrf_saae,
    "msflbp": msflbp,
}


def frames_of(paper: str) -> int | None:
    """How many frames of each sequence a paper's experiments take."""
    return getattr(look_up(PAPERS, paper, "paper"), "FRAMES", None)


def reproduce(
    paper: str, data: Dataset | StrPath, *, repeats: int = 3, **options: Unpack[JobOptions]
) -> Reproduction:
    """Follow a paper's protocol on one of the data sets that it used.

    Parameters
    ----------
    paper
        "lbp-survey", "fusion-vote", "gmrf-saae" or "msflbp".
    data
        A set's folder, from which the paper's own choice of frames is taken; or a loaded set.
    repeats
        Random protocols are averaged over this many seeds.
    **options
        As for `evaluate`.

    Returns
    -------
    The paper's figures beside ours.

    Examples
    --------
    >>> mien.reproduce("fusion-vote", "jaffe/", repeats=1).rows[0].row
    'fusion-vote'
    """
    paper = known_name(PAPERS, paper, "paper")
    data = data if isinstance(data, Dataset) else load_dataset(data, frames=frames_of(paper))
    with threads(options.get("jobs")):
        return PAPERS[paper].reproduce(Replication(paper, data, repeats, options))
