"""Methods that are trained, on new people."""

from argparse import Namespace

import mien
from scoring import table
from scoring.expressions import scores

METHODS = ("hybrid", "embedding", "actions", "hog", "lbp", "fusion-vote")


def run(arguments: Namespace) -> None:
    columns = []
    for folder in ("kdef", "ckplus", "jaffe"):
        rows = mien.compare(arguments.root / folder, METHODS)
        columns.append({row.method: scores(row, folder != "jaffe")[1] for row in rows})
    table(
        ["Ten folds by person", "KDEF, frontal", "CK+ peaks", "JAFFE"],
        ([f"`{method}`", *(column[method] for column in columns)] for method in METHODS),
    )
