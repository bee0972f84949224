"""Images sorted into folders, where each level of folders has one role: class, person or split."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from mien.datasets.classes import EXPRESSIONS, class_name
from mien.datasets.dataset import Example, Skipped, split_name
from mien.errors import InputError, MienError, some_of

CLASS, PERSON, SPLIT, ANY = "class", "person", "split", "any"
UNKNOWN = "unknown"
_PERSON_NAME = re.compile(
    r"(p|pp|s|sub|subj|subject|person|participant|id|actor|user|model)[-_ ]?\d+", re.IGNORECASE
)
_MEANINGLESS_NAME = re.compile(
    r"(batch|cam|camera|clip|day|part|run|seq|ses|session|set|subjects|take|trial|video)[-_ ]?\d+"
    "|aligned|cropped|frames|images|original|raw",
    re.IGNORECASE,
)
# A level of folders counts if this share of the images lie below it.
_MOST = 0.9

# The names of the folders around one image, outermost first.
Place = Sequence[str]


def unwrappings(names: Sequence[str]) -> list[list[Place]]:
    """Each image's folders; and again without each that an archive put around everything."""
    found: list[list[Place]] = [[name.split("/")[:-1] for name in names]]
    while all(len(place) > 1 and place[0] == found[-1][0][0] for place in found[-1]):
        found.append([place[1:] for place in found[-1]])
    return found


def places_for(root: Path, roles: Sequence[str], choices: list[list[Place]]) -> list[Place]:
    """The unwrapping that a user's layout means, since that may or may not name the wrappers."""
    level, depth = roles.index(CLASS), len(_levels(choices[0]))
    if len(roles) == depth or len(choices) == 1:
        return choices[0]
    kinds = {
        number: (role_by_names(levels[level]), levels[level])
        for number, levels in enumerate(map(_levels, choices))
        if len(levels) >= len(roles) and len(levels[level]) > 1
    }
    for likely in ((CLASS,), (UNKNOWN,), (PERSON, ANY, SPLIT)):
        fitting = [number for number, (role, _) in kinds.items() if role in likely]
        if len(fitting) > 1:
            one, other = (some_of(kinds[number][1]) for number in fitting[:2])
            raise InputError(
                f"{root}: the classes could be {one} or {other}, so give --layout a word for each "
                f"of its {depth} levels of folders."
            )
        if fitting:
            return choices[fitting[0]]
    return choices[-1]  # There is one class, or too few levels, which is reported later.


def _levels(places: Sequence[Place]) -> list[list[str]]:
    """The distinct names at each level that most images have."""
    nested = [place for place in places if place]
    levels: list[list[str]] = []
    while len(names := [p[len(levels)] for p in nested if len(p) > len(levels)]) > _MOST * len(
        nested
    ):
        levels.append(list(dict.fromkeys(names)))
    return levels


def _role_by_name(name: str) -> str:
    if class_name(name) in EXPRESSIONS:
        return CLASS
    if _PERSON_NAME.fullmatch(name):
        return PERSON
    return ANY if _MEANINGLESS_NAME.fullmatch(name) or split_name(name) else UNKNOWN


def role_by_names(names: Sequence[str]) -> str:
    """What the names of one level's folders say that it is."""
    splits = set(map(split_name, names))
    if "train" in splits and (len(splits - {None}) > 1 or len(names) == 1):
        return SPLIT
    kinds = Counter(map(_role_by_name, names))
    return next((role for role in (CLASS, PERSON, ANY) if 2 * kinds[role] >= len(names)), UNKNOWN)


def infer_roles(root: Path, places: Sequence[Place]) -> list[str]:
    """The role of each level, or an error that gives the readings if there are several."""
    levels = _levels(places)
    roles = [role_by_names(names) for names in levels]
    for level, names in enumerate(levels):
        repeats_the_last = all(p[level] == p[level - 1] for p in places if len(p) > level)
        if (level and repeats_the_last) or (len(names) == 1 and roles[level] == UNKNOWN and level):
            roles[level] = ANY
    candidates = [level for level, role in enumerate(roles) if role == CLASS]
    candidates = candidates or [level for level, role in enumerate(roles) if role == UNKNOWN]
    if levels and not candidates:
        raise InputError(
            f"{root}: no level of its folders ({some_of(levels[-1])}) looks like classes, so list "
            f"the labels in a table, or pass --layout {_option([*roles[:-1], CLASS])} if these are."
        )
    for level in candidates[:1]:
        roles[level] = CLASS
    for level, role in enumerate(roles):
        if role != UNKNOWN or len(candidates) > 1:
            continue
        if PERSON not in roles and _could_be_people(places, level, candidates[0]):
            roles[level] = PERSON
        elif level < candidates[0]:
            candidates.insert(0, level)
    if len(candidates) > 1:
        readings = [
            f"--layout {_option(_reading(roles, chosen, candidates))} if the classes are "
            + some_of(levels[chosen])
            for chosen in candidates[:2]
        ]
        raise InputError(f"{root} can be read in two ways: pass {'; or '.join(readings)}.")
    return roles


def _could_be_people(places: Sequence[Place], level: int, class_level: int) -> bool:
    """Whether most classes have several such folders, as they would of people."""
    pairs = {(p[class_level], p[level]) for p in places if len(p) > max(level, class_level)}
    return len(pairs) >= 1.5 * len({name for name, _ in pairs})


def _reading(roles: list[str], chosen: int, candidates: list[int]) -> list[str]:
    other = ANY if PERSON in roles else PERSON
    changes = (
        dict.fromkeys(candidates, ANY) | dict.fromkeys(candidates[:2], other) | {chosen: CLASS}
    )
    return [changes.get(level, role) for level, role in enumerate(roles)]


def _option(roles: Sequence[str]) -> str:
    return "/".join(ANY if role == UNKNOWN else role for role in roles)


def parse_roles(layout: str) -> list[str]:
    """The roles in a user's "person/class" and the like."""
    roles = [
        word.strip().lower().replace("subject", PERSON) for word in layout.strip("/").split("/")
    ]
    once = all(roles.count(role) <= 1 for role in (PERSON, SPLIT)) and roles.count(CLASS) == 1
    if not once or not {*roles} <= {CLASS, PERSON, SPLIT, ANY}:
        raise MienError(
            f"The layout '{layout}' must name each level of folders as {CLASS} (once), {PERSON}, "
            f"{SPLIT} or {ANY}, as in {PERSON}/{CLASS}."
        )
    return roles


def read_folders(
    images: dict[str, Path], places: Sequence[Place], roles: Sequence[str], skipped: Skipped
) -> Iterator[Example]:
    """`images` are keyed by their path within the set."""
    for (name, path), place in zip(images.items(), places, strict=True):
        folders = dict(zip(roles, place, strict=False))
        split = split_name(folders.get(SPLIT, ""))
        if SPLIT in roles and split is None:
            skipped["outside the train and test folders"].append(name)
        elif CLASS not in folders:
            skipped["in no class folder"].append(name)
        elif PERSON in roles and PERSON not in folders:
            skipped["in no person's folder"].append(name)
        else:
            person = folders.get(PERSON)
            yield Example(path, name, class_name(folders[CLASS]), person, split)


def layout_name(roles: Sequence[str]) -> str:
    return "/".join(role for role in roles if role in (CLASS, PERSON)) + " folders"
