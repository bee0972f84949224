"""Class names, and their usual spellings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_SPELLINGS = {
    "neutral": "neutrality",
    "happiness": "happy joy",
    "surprise": "surprised suprise",
    "sadness": "sad",
    "anger": "angry",
    "disgust": "disgusted disguest",
    "fear": "afraid fearful",
    "contempt": "contemptuous",
}
EXPRESSIONS = tuple(_SPELLINGS)
_NAMES = {word: name for name, words in _SPELLINGS.items() for word in (name, *words.split())}


def class_name(label: str) -> str:
    """The standard name of an expression; any other label as typed."""
    return _NAMES.get(fold(label), label.strip())


def in_order(labels: Iterable[str]) -> list[str]:
    """The distinct labels: expressions in their standard order, and then the others by name."""
    present = set(map(str, labels))
    return [name for name in EXPRESSIONS if name in present] + sorted(present - {*EXPRESSIONS})


def fold(text: str) -> str:
    """Text without its case, spacing, Unicode form and any full stop at its end."""
    return re.sub(
        r"(?<=\w)\.$", "", unicodedata.normalize("NFKC", " ".join(text.split()))
    ).casefold()


def identifier(cell: str) -> str:
    """A name as it compares with others. Spreadsheets turn 007 into 7 or 7.0, and these are one."""
    whole = re.sub(r"\.0+$", "", cell.strip())
    return str(int(whole)) if whole.isdecimal() and len(whole) < 100 else fold(cell)


def one_spelling(words: Iterable[str]) -> dict[str, str]:
    """Each word's commonest spelling among those that differ only in case or spacing."""
    counts, usual = Counter(words), dict[str, str]()
    for word, _ in counts.most_common():
        usual.setdefault(fold(word), word)
    return {word: usual[fold(word)] for word in counts}
