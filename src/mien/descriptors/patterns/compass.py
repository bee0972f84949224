"""Patterns on the responses of compass masks: Kirsch's, Robinson's and Frei and Chen's."""

from functools import cache

import numpy as np
from numba import int64

from mien.descriptors.patterns.registry import INTERPRETATION, SECONDARY, pattern
from mien.descriptors.patterns.window import (
    Neighbourhood,
    Pair,
    above,
    c,
    descending,
    high,
    index_of,
    low,
    magnitude,
    p,
    ranked,
    ring_sum,
    round_ring,
    s,
    wide_s,
)
from mien.kernels import inlined


@inlined
def _kirsch(w: Neighbourhood, i: int, total: int) -> int:
    """The response towards p(i), given the ring's sum."""
    return 8 * (p(w, i - 1) + p(w, i) + p(w, i + 1)) - 3 * total


@inlined
def _flanks(w: Neighbourhood, i: int) -> int:
    return p(w, i - 1) + p(w, i + 1) - p(w, i + 3) - p(w, i + 5)


@cache
def _rank_among_masks(k: int) -> np.ndarray:
    return (np.cumsum(np.bitwise_count(np.arange(256)) == k) - 1).clip(0).astype(np.uint16)


@inlined
def _strength(w: Neighbourhood, n: int, total: int) -> int:
    return ranked(magnitude(_kirsch(w, 3 - n, total)), n)


@pattern("ldp", 56, SECONDARY, "Jabid, Kabir and Chae 2010", k=3, table=_rank_among_masks)
def ldp(w: Neighbourhood, k: int) -> int:
    """Local directional pattern.

    Marks the k largest abs(K(i)), counted anticlockwise from east. The code is the mask's rank
    among those with k ones, so there are 8-choose-k bins.
    """
    keys = round_ring(_strength, w, ring_sum(w))
    strongest, weakest_kept, mask = descending(*keys), 0, 0
    for n in range(8):
        weakest_kept |= strongest[n] & -int64(n == k - 1)
    for n in range(8):
        mask |= s(keys[n] - weakest_kept) << n
    return mask


@pattern("ldn", 56, SECONDARY, "Ramírez Rivera, Rojas Castillo and Chae 2013")
def ldn(w: Neighbourhood) -> int:
    """Local directional number pattern.

    7a + b - [b > a], where a is the first direction from east with the largest K, and b the last
    with the smallest.
    """
    largest, smallest = 0, 32767
    for n in range(8):
        key = ranked(p(w, 2 - n) + p(w, 3 - n) + p(w, 4 - n), n)
        largest, smallest = high(largest, key), low(smallest, key)
    a, b = index_of(largest), index_of(smallest)
    return 7 * a + b - above(b, a)


@pattern("celdp", 256, INTERPRETATION, "Faraji and Qi 2016", maps=2)
def celdp(w: Neighbourhood) -> Pair:
    """Complete eight local directional patterns.

    One map has the bits s(K(i)), and the other s(abs(K(i)) - the mean of all abs(K)).
    """
    responses = round_ring(_kirsch, w, ring_sum(w))
    total = directions = magnitudes = 0
    for i in range(8):
        total += magnitude(responses[i])
    for i in range(8):
        directions |= s(responses[i]) << i
        magnitudes |= s(8 * magnitude(responses[i]) - total) << i
    return directions, magnitudes


@pattern("lgcp", 256, INTERPRETATION, "Islam 2013")
def lgcp(w: Neighbourhood) -> int:
    """Local Gray code pattern.

    The Gray code of the bits s(2 (p(i) - p(i+4)) + f(i)), which are Robinson's responses.
    """
    code = 0
    for i in range(8):
        code |= s(2 * (p(w, i) - p(w, i + 4)) + _flanks(w, i)) << i
    return code ^ code >> 1


@inlined
def _frei_chen_sign(w: Neighbourhood, i: int, centre: int) -> int:
    """A number with the sign of sqrt(2) a + b, found by squaring so that nothing is rounded."""
    a, b = p(w, i) - p(w, i + 4), _flanks(w, i) - centre
    return 2 * a * magnitude(a) + b * magnitude(b)


@pattern("ldtp", 512, INTERPRETATION, "El Khadiri, Chahi and others 2018", maps=2)
def ldtp(w: Neighbourhood) -> Pair:
    """Local directional ternary pattern.

    Upper bits s(u) s(v) and lower bits s(-u) s(-v) of nine pairs (u, v): (p(i) - c, e(i) - g),
    then (8c - the ring's sum, g). Here e(i) = sqrt(2) (p(i) - p(i+4)) + f(i), and
    g = 4c - p(1) - p(3) - p(5) - p(7).
    """
    centre = 4 * c(w) - p(w, 1) - p(w, 3) - p(w, 5) - p(w, 7)
    signs, u = round_ring(_frei_chen_sign, w, centre), 8 * c(w) - ring_sum(w)
    upper, lower = s(low(u, centre)) << 8, s(-high(u, centre)) << 8
    for i in range(8):
        upper |= (s(p(w, i) - c(w)) & wide_s(signs[i])) << i
        lower |= (s(c(w) - p(w, i)) & wide_s(-signs[i])) << i
    return upper, lower
