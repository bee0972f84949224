"""Patterns with three outcomes for each neighbour: brighter, darker, or about the same."""

import numpy as np
from numba import int32, int64

from mien.descriptors.patterns.registry import INTERPRETATION, SECONDARY, pattern
from mien.descriptors.patterns.window import (
    Neighbourhood,
    Pair,
    above,
    c,
    digit,
    magnitude,
    p,
    s,
    wide_s,
    window_sum,
)
from mien.kernels import inlined


@inlined
def _split(w: Neighbourhood, weight: int, reference: int, threshold: int) -> Pair:
    """Where weight * p(i) is a threshold above the reference, and where it is as far below."""
    upper = lower = 0
    for i in range(8):
        upper |= s(weight * p(w, i) - reference - threshold) << i
        lower |= s(reference - weight * p(w, i) - threshold) << i
    return upper, lower & ~upper


@pattern("ltp", 256, SECONDARY, "Tan and Triggs 2010", maps=2, threshold=1)
def ltp(w: Neighbourhood, threshold: int) -> Pair:
    """Local ternary pattern.

    Upper bit i is s(p(i) - c - T), and otherwise lower bit i is s(c - p(i) - T).
    """
    return _split(w, 1, c(w), threshold)


@pattern("iltp", 512, SECONDARY, "Nanni, Brahnam and Lumini 2010", maps=2, threshold=1)
def iltp(w: Neighbourhood, threshold: int) -> Pair:
    """Improved LTP.

    LTP with m in place of c, and c as a ninth neighbour.
    """
    total = window_sum(w)
    upper, lower = _split(w, 9, total, 9 * threshold)
    upper |= s(9 * c(w) - total - 9 * threshold) << 8
    lower |= s(total - 9 * c(w) - 9 * threshold) << 8
    return upper, lower & ~upper


@pattern("altp", 256, INTERPRETATION, "Yang, Wang and Zhang 2016", maps=2, factor=0.006)
def altp(w: Neighbourhood, thousandths: int) -> Pair:
    """Adaptive LTP.

    LTP with T = factor c at each pixel.
    """
    upper = lower = 0
    for i in range(8):
        x, h = 1000 * (p(w, i) - c(w)), thousandths * c(w)
        upper |= wide_s(x - h) << i
        lower |= wide_s(-x - h) << i
    return upper, lower & ~upper


@pattern("aeltp", 256, INTERPRETATION, "Mohamed and Yampolskiy 2012", maps=2, threshold=1)
def aeltp(w: Neighbourhood, tenths: int) -> Pair:
    """Adaptive extended LTP.

    Upper bit i is [p(i) - c > h] and lower bit i is [c - p(i) > h], where h is T tenths of the
    nine pixels' standard deviation.
    """
    squares = c(w) ** 2
    for i in range(8):
        squares += p(w, i) ** 2
    # Doubles hold these integers exactly, so the root's whole part is the same on every machine.
    scaled_variance = float(int32(9 * squares - window_sum(w) ** 2)) * tenths**2
    least = int64(int32(np.sqrt(scaled_variance))) // 90 + 1
    return _split(w, 1, c(w), least)


@pattern("stu+", 81, INTERPRETATION, "Madrid-Cuevas and others 2003", threshold=1)
def stu_plus(w: Neighbourhood, threshold: int) -> int:
    """Simplified texture unit, cross form.

    The base-3 digits are t(p(i) - c), for i = 1, 3, 5, 7.
    """
    code = 0
    for j in range(4):
        code = 3 * code + digit(p(w, 7 - 2 * j) - c(w), threshold)
    return code


@pattern("gtuc", 4374, INTERPRETATION, "Chang and Chen 2004", threshold=2)
def gtuc(w: Neighbourhood, threshold: int) -> int:
    """Gradient texture unit coding.

    Base-3 digit i - 1 is [abs(p(i) - c) > T] + [abs(p(i) - p(0)) > T], for i = 1..7; the top
    digit is [abs(p(0) - c) > T].
    """
    code = above(magnitude(p(w, 0) - c(w)), threshold)
    for j in range(7):
        code = 3 * code + above(magnitude(p(w, 7 - j) - c(w)), threshold)
        code += above(magnitude(p(w, 7 - j) - p(w, 0)), threshold)
    return code
