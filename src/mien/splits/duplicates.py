"""Find copies of a picture, also those that were mirrored, resized, relit, turned or made noisy."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mien.jobs import ordered_map

CROP_SIZE, _SIDE = 32, 16
LENGTH = _SIDE**2
# Aligned faces of different people seldom correlate more than this, and copies seldom less.
NEAR_DUPLICATE = 0.93
# Two named people are joined only by what is surely one picture, as look-alikes are no leak.
SAME_PICTURE = 0.975
# The same as NEAR_DUPLICATE, for signatures of which only the signs are kept.
_NEAR_HASH = 0.78
_COMPARED_IN_FULL = 4096
_LEAF_SIZE, _TREES = 512, 10


def signature(face: np.ndarray) -> np.ndarray:
    """A unit vector of a face's detail: first its symmetric half, then its antisymmetric one.

    Mirroring the face only changes the sign of the second half.
    """
    pixels = cv2.resize(face, (CROP_SIZE, CROP_SIZE), interpolation=cv2.INTER_AREA)
    # The finest detail is noise, and the coarsest is lighting.
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (5, 5), 0.8)
    detail = smooth - cv2.GaussianBlur(smooth, (0, 0), 4)
    small = cv2.resize(detail, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    left, right = small[:, : _SIDE // 2], small[:, ::-1][:, : _SIDE // 2]
    vector = np.concatenate([(left + right).ravel(), (left - right).ravel()])
    length = np.linalg.norm(vector)
    # A blank picture is nobody's duplicate.
    return vector / length if length > 0.1 else np.zeros_like(vector)


def _similarities(signatures: np.ndarray) -> np.ndarray:
    """The correlation of each pair, with one of the two mirrored if that makes it greater."""
    symmetric, antisymmetric = map(np.ascontiguousarray, np.hsplit(signatures, 2))
    return symmetric @ symmetric.T + abs(antisymmetric @ antisymmetric.T)


def _leaves(points: np.ndarray, rows: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """The leaves of a random projection tree (Dasgupta and Freund 2008): near points share one."""
    random, waiting = np.random.default_rng(seed), [rows]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= _LEAF_SIZE:
            yield rows
            continue
        # A step of power iteration on a sample finds a direction along which points differ much.
        sample = points[random.choice(rows, 64)]
        sample -= sample.mean(axis=0)
        direction = sample.T @ (sample @ sample[0])
        waiting += np.array_split(rows[np.argsort(points[rows] @ direction, kind="stable")], 2)


def _matches(signatures: np.ndarray, least: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sets of rows, each with a matrix of which are alike. The time grows as n log n.

    `signatures` has the shape (pictures, views, LENGTH), and each view is searched by itself.
    """
    for view in signatures.swapaxes(0, 1):
        rows = np.flatnonzero(view.any(axis=1))
        candidates: Iterator[np.ndarray] = iter([rows])
        if len(rows) > _COMPARED_IN_FULL:
            symmetric = np.ascontiguousarray(view[:, : LENGTH // 2])
            candidates = (leaf for tree in range(_TREES) for leaf in _leaves(symmetric, rows, tree))

        def compare(leaf: np.ndarray, view: np.ndarray = view) -> tuple[np.ndarray, np.ndarray]:
            return leaf, _similarities(view[leaf]) >= least

        yield from ordered_map(compare, candidates)


def has_duplicate(
    signatures: np.ndarray, among: np.ndarray, least: float = NEAR_DUPLICATE
) -> np.ndarray:
    """For each picture, whether one of `among` is a copy of it."""
    found = np.zeros(len(signatures) + len(among), bool)
    for rows, alike in _matches(np.concatenate([signatures, among]), least):
        found[rows] |= alike[rows >= len(signatures)].any(axis=0)
    return found[: len(signatures)]


def hashes_of(signatures: np.ndarray) -> np.ndarray:
    """The signs of the signatures alone, as (pictures, views, 32) bytes."""
    return np.packbits(signatures > 0, axis=2)


def has_near_hash(hashes: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each picture, whether one of `among` is a copy of it, as far as their hashes tell."""

    def as_signatures(packed: np.ndarray) -> np.ndarray:
        signs = np.where(np.unpackbits(packed, axis=2), np.float32(1), np.float32(-1)) / _SIDE
        return signs * packed.any(axis=2, keepdims=True)

    return has_duplicate(as_signatures(hashes), as_signatures(among), _NEAR_HASH)


def group(signatures: np.ndarray, names: np.ndarray, least: float) -> np.ndarray:
    """A number for each picture, shared by all that are linked by equal names or by duplicates."""
    distinct, named = np.unique(names, return_inverse=True)
    links = [np.empty((0, 2), int)]
    for rows, alike in _matches(signatures, least):
        # Each picture is linked to its cluster's first, so that many copies make few links.
        clusters = connected_components(coo_array(alike), directed=False)[1]
        firsts = np.unique(clusters, return_index=True)[1]
        links.append(named[np.column_stack([rows, rows[firsts[clusters]]])])
    pairs = np.concatenate(links)
    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(distinct),) * 2)
    return connected_components(graph, directed=False)[1][named]
