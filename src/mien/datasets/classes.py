"""Class names, and their usual spellings."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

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
    return _NAMES.get(normalise(label), label.strip())


def in_order(labels: Iterable[str]) -> list[str]:
    """The distinct labels: expressions in their standard order, and then the others by name."""
    present = set(map(str, labels))
    return [name for name in EXPRESSIONS if name in present] + sorted(present - {*EXPRESSIONS})


def _tidied(text: str) -> str:
    return re.sub(r"(?<=\w)\.$", "", unicodedata.normalize("NFKC", " ".join(text.split())))


def normalise(text: str) -> str:
    """Text without its case, spacing, Unicode form and any full stop at its end."""
    return _tidied(text).casefold()


def identifier(cell: str) -> str:
    """A name as it compares with others. Spreadsheets turn 007 into 7 or 7.0, and these are one."""
    whole = re.sub(r"\.0+$", "", cell.strip())
    return str(int(whole)) if whole.isdecimal() and len(whole) < 100 else normalise(cell)


def one_spelling(words: Iterable[str]) -> dict[str, str]:
    """Each name's commonest spelling among those that differ only in spacing or in a word's case.

    Rest and REST are one word. In a code such as AB, Ab or aBc, case is the point, and is kept.
    """
    counts, usual = Counter(words), dict[str, str]()
    for word, _ in counts.most_common():
        usual.setdefault(_without_capitals(word), word)
    return {word: usual[_without_capitals(word)] for word in counts}


def _without_capitals(text: str) -> str:
    text = _tidied(text)
    is_word = text in (text.upper(), text.title(), text.capitalize())
    return text.casefold() if is_word and sum(map(str.isalpha, text)) > 2 else text


def spelling_notes(spelling: Mapping[str, str]) -> list[str]:
    """What `one_spelling` made of names that are alike but for case."""
    alike = defaultdict(list)
    for word in spelling:
        alike[normalise(word)].append(word)
    return [
        f"{' and '.join(map(repr, words))} were taken for "
        + ("one name." if len({spelling[word] for word in words}) == 1 else "different names.")
        for words in alike.values()
        if len(words) > 1
    ]
