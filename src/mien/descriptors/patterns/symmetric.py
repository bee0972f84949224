"""Patterns that compare pixels on opposite sides of the centre."""

from mien.descriptors.patterns.registry import INTERPRETATION, PAPER, SECONDARY, pattern
from mien.descriptors.patterns.window import (
    Neighbourhood,
    Pair,
    above,
    at,
    c,
    digit,
    high,
    low,
    magnitude,
    p,
    s,
    wide_s,
    window_sum,
)
from mien.kernels import inlined


@pattern("cslbp", 16, PAPER, "Heikkilä, Pietikäinen and Schmid 2006", threshold=1)
def cslbp(w: Neighbourhood, threshold: int) -> int:
    """Centre-symmetric LBP.

    Bit i is [p(i+3) - p(i+7) > T], for i = 0..3.
    """
    code = 0
    for i in range(4):
        code |= above(p(w, i + 3) - p(w, i + 7), threshold) << i
    return code


@pattern("cbp", 32, SECONDARY, "Fu and Wei 2008", threshold=1)
def cbp(w: Neighbourhood, threshold: int) -> int:
    """Centralised binary pattern.

    Bit i is s(abs(p(i) - p(i+4)) - T), for i = 0..3; bit 4 is s(abs(c - m) - T).
    """
    code = s(magnitude(9 * c(w) - window_sum(w)) - 9 * threshold) << 4
    for i in range(4):
        code |= s(magnitude(p(w, i) - p(w, i + 4)) - threshold) << i
    return code


@pattern("xcs-lbp", 16, PAPER, "Silva, Bouwmans and Frélicot 2015")
def xcs_lbp(w: Neighbourhood) -> int:
    """Extended centre-symmetric LBP.

    Bit i is s(a - b + c + (a - c)(b - c)), with a = p(i+3) and b = p(i+7), for i = 0..3.
    """
    code = 0
    for i in range(4):
        a, b = p(w, i + 3), p(w, i + 7)
        code |= wide_s(a - b + c(w) + (a - c(w)) * (b - c(w))) << i
    return code


@pattern(
    "csltp",
    9,
    SECONDARY,
    "Gupta, Patil and Mittal 2010",
    threshold=1,
    distance=2,
    radius=lambda _, distance: distance,
)
def csltp(w: Neighbourhood, threshold: int, d: int) -> int:
    """Centre-symmetric LTP.

    t(I(-d,-d) - I(d,d)) + 3 t(I(-d,d) - I(d,-d)), where d is the distance.
    """
    falling, rising = at(w, -d, -d) - at(w, d, d), at(w, -d, d) - at(w, d, -d)
    return digit(falling, threshold) + 3 * digit(rising, threshold)


@inlined
def _slope(w: Neighbourhood, i: int, threshold: int) -> int:
    before, after = p(w, i) - c(w), c(w) - p(w, i + 4)
    return above(low(before, after), threshold) + s(high(before, after) + threshold)


@pattern("ecsltp", 9, SECONDARY, "Wu and Sun 2011", threshold=1)
def ecsltp(w: Neighbourhood, threshold: int) -> int:
    """Extended centre-symmetric LTP.

    e(0) + 3 e(2), where e(i) is 2 if p(i) - c and c - p(i+4) are both above T, 0 if both are
    below -T, and else 1.
    """
    return _slope(w, 0, threshold) + 3 * _slope(w, 2, threshold)


@inlined
def _cross(w: Neighbourhood, i: int, threshold: int) -> int:
    one, other = p(w, i) - p(w, i + 4), p(w, i + 2) - p(w, i + 6)
    return digit(one, threshold) + 3 * digit(other, threshold)


@pattern("osltp", 9, INTERPRETATION, "Huang and others 2015", maps=2, threshold=1)
def osltp(w: Neighbourhood, threshold: int) -> Pair:
    """Orthogonal symmetric LTP.

    t(p(i) - p(i+4)) + 3 t(p(i+2) - p(i+6)): one map for i = 1 and one for i = 0.
    """
    return _cross(w, 1, threshold), _cross(w, 0, threshold)


@pattern("csaltp", 16, SECONDARY, "Yang, Wang and Zhang 2016", maps=2, factor=0.006)
def csaltp(w: Neighbourhood, thousandths: int) -> Pair:
    """Centre-symmetric adaptive LTP.

    With x = p(i) - p(i+4) and h = factor p(i+4), for i = 0..3: upper bit i is [x >= h], and
    otherwise lower bit i is [x <= -h].
    """
    upper = lower = 0
    for i in range(4):
        x, h = 1000 * (p(w, i) - p(w, i + 4)), thousandths * p(w, i + 4)
        upper |= wide_s(x - h) << i
        lower |= wide_s(-x - h) << i
    return upper, lower & ~upper
