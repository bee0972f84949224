"""Write the papers' full tables to docs/papers/, and print their headlines as Markdown.

    uv run python benchmarks/papers.py DIR [PAPER-SET ...]

DIR holds the folders jaffe, kdef and ck48.
"""

import argparse
from pathlib import Path

import mien
from mien.reports.score_tables import interval_text, reproduction
from mien.reports.table import percent

RUNS = (
    *("lbp-survey-jaffe", "lbp-survey-kdef", "fusion-vote-jaffe", "fusion-vote-ck48"),
    *("gmrf-saae-jaffe", "msflbp-kdef", "msflbp-ck48"),
)
TABLES = Path(__file__).parents[1] / "docs" / "papers"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("runs", nargs="*", default=RUNS, metavar="|".join(RUNS))
    arguments = parser.parse_args()
    TABLES.mkdir(exist_ok=True)
    print("| Paper | Set | Row | Its figure | Ours | 95% interval | New people | Verdict |")
    print("|---|---|---|--:|--:|--:|--:|---|")
    for name in arguments.runs:
        paper, _, folder = name.rpartition("-")
        result = mien.reproduce(paper, arguments.root / folder)
        (TABLES / f"{name}.csv").write_text(reproduction(result).csv().replace("\r", ""), "utf-8")
        row, interval, *_ = result.headline
        figures = percent(row.paper, 2), percent(row.measured, 2), interval_text(interval)
        verdict = result.headline.verdict.partition(":")[0]
        cells = f"`{paper}`", result.dataset, row.row, *figures, percent(row.new_people), verdict
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
