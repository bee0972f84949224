"""Patterns that ask whether a pixel lies below, or above, both of two others."""

from mien.descriptors.patterns.registry import SECONDARY, pattern
from mien.descriptors.patterns.window import (
    Neighbourhood,
    Pair,
    c,
    descending,
    high,
    low,
    p,
    round_ring,
    s,
    window_sum,
)
from mien.kernels import inlined


@inlined
def _extreme(u: int, x: int, v: int, bit: int, codes: Pair) -> Pair:
    """Set a bit of the first code if x is at most u and v, and of the second if at least."""
    return codes[0] | s(low(u, v) - x) << bit, codes[1] | s(x - high(u, v)) << bit


@inlined
def _neighbour(w: Neighbourhood, i: int, _: int) -> int:
    return p(w, i)


@pattern("lccmsp", 1024, SECONDARY, "El merabet and Ruichek 2018", maps=2, whole_image=True)
def lccmsp(w: Neighbourhood) -> Pair:
    """Local concave and convex micro-structure patterns.

    Concave bits s(u - c) s(v - c) and convex bits s(c - u) s(c - v) of ten pairs (u, v):
    (p(i), p(i+2)), the local mean and median, and the image's mean and median.
    """
    ring = descending(*round_ring(_neighbour, w, 0))
    median = high(ring[4], low(ring[3], c(w)))
    codes = _extreme(window_sum(w), 9 * c(w), 9 * median, 8, (0, 0))
    codes = _extreme(w.mean, 2 * c(w), w.median, 9, codes)
    for i in range(8):
        codes = _extreme(p(w, i), c(w), p(w, i + 2), i, codes)
    return codes


@pattern("ralbgc", 512, SECONDARY, "El Khadiri, Kas and others 2018", maps=2, whole_image=True)
def ralbgc(w: Neighbourhood) -> Pair:
    """Repulsive and attractive local binary gradient contours.

    Attractive bits s(u - x) s(v - x) and repulsive bits s(x - u) s(x - v) of nine triplets
    (u, x, v): (p(i-1), p(i), p(i+1)), then (m, c, the image's mean).
    """
    codes = _extreme(2 * window_sum(w), 18 * c(w), 9 * w.mean, 8, (0, 0))
    for i in range(8):
        codes = _extreme(p(w, i - 1), p(w, i), p(w, i + 1), i, codes)
    return codes
