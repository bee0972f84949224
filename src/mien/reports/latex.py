"""A table as LaTeX that needs no package, in pieces that each fit the page of an article."""

import math
import re
from collections.abc import Iterator, Sequence

_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_ESCAPES |= {special: f"\\{special}" for special in "&%$#_{}"}
# At the start of a row, a bracket or a star would be read as part of the line break before it.
_ESCAPES |= {"[": "{[}", "]": "{]}", "*": "{*}", "\u2212": "$-$", "\n": " "}
_BREAK = "\u200b"
_ESCAPES[_BREAK] = r"\allowbreak{}"
_TO_LATEX = str.maketrans(_ESCAPES)
# In points, at \footnotesize: the page's width, a column's padding, and a generous character.
_PAGE_WIDTH, _PADDING, _CHARACTER = 345, 6, 4.4
_LINES_A_PAGE = 44
# Longer text is wrapped, and longer words may break.
_WIDEST_TEXT, _LONGEST_WORD = 20, 10

Rows = Sequence[Sequence[str]]


def tabulars(headings: Sequence[str], rows: Rows, numeric: Sequence[bool]) -> str:
    """Each piece repeats the headings, and the columns of text that label the rows."""
    widths = [
        _width(*each) for each in zip(zip(headings, *rows, strict=True), numeric, strict=True)
    ]
    pieces = []
    for columns in _column_groups(widths, 1 + (len(numeric) > 2 and not numeric[1] and numeric[2])):
        head, *body = ([row[index] for index in columns] for row in (headings, *rows))
        layout = [(widths[index], numeric[index]) for index in columns]
        pieces += [_tabular(head, page, layout) for page in _pages(body, layout)]
    return "\n\n".join(pieces)


def _width(column: Sequence[str], is_numeric: bool) -> int:
    """In characters. Only the heading wraps above numbers."""
    heading, *cells = column
    own = max(map(len, cells), default=1)
    word = min(max(map(len, heading.split()), default=1), _LONGEST_WORD)
    return max(word + 1, own if is_numeric else min(own + 1, _WIDEST_TEXT))


def _column_groups(widths: Sequence[int], labels: int) -> list[list[int]]:
    groups = [[*range(labels)]]
    for index in range(labels, len(widths)):
        if sum(_CHARACTER * widths[each] + _PADDING for each in (*groups[-1], index)) > _PAGE_WIDTH:
            groups.append([*range(labels)])
        groups[-1].append(index)
    return groups


def _pages(rows: Rows, layout: Sequence[tuple[int, bool]]) -> Iterator[Rows]:
    start = lines = 0
    for index, row in enumerate(rows):
        # Wrapped lines are about two thirds full.
        height = max(
            1 if len(cell) <= width else math.ceil(1.5 * len(cell) / width)
            for cell, (width, _) in zip(row, layout, strict=True)
        )
        if (lines := lines + height) > _LINES_A_PAGE and index > start:
            yield rows[start:index]
            start, lines = index, height
    yield rows[start:]


def _tabular(headings: Sequence[str], rows: Rows, layout: Sequence[tuple[int, bool]]) -> str:
    def cell(text: str, width: int, is_numeric: bool) -> str:
        if len(text) <= width:
            return text.translate(_TO_LATEX)
        text = re.sub(rf"\S{{{_LONGEST_WORD}}}(?=\S\S)", rf"\g<0>{_BREAK}", text)
        side = "left" if is_numeric else "right"
        box = rf"\parbox[t]{{{_CHARACTER * width:.0f}pt}}"
        return rf"{box}{{\ragged{side} {text.translate(_TO_LATEX)}\strut}}"

    head, *body = (
        " & ".join(cell(text, *each) for text, each in zip(row, layout, strict=True)) + r" \\"
        for row in (headings, *rows)
    )
    columns = "".join("r" if is_numeric else "l" for _, is_numeric in layout)
    start = rf"{{\noindent\footnotesize\setlength{{\tabcolsep}}{{{_PADDING // 2}pt}}%"
    lines = rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body, r"\hline"
    return "\n".join([start, *lines, r"\end{tabular}\par\medskip}"])
