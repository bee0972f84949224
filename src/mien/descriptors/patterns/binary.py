"""Patterns that compare the ring with its centre, its mean, or itself."""

from mien.descriptors.patterns.registry import INTERPRETATION, PAPER, SECONDARY, pattern
from mien.descriptors.patterns.window import (
    Neighbourhood,
    c,
    high,
    index_of,
    magnitude,
    p,
    ranked,
    s,
    window_sum,
)
from mien.kernels import inlined


@pattern("lbp", 256, PAPER, "Ojala, Pietikäinen and Mäenpää 2002")
def lbp(w: Neighbourhood) -> int:
    """Local binary pattern.

    Bit i is s(p(i) - c).
    """
    code = 0
    for i in range(8):
        code |= (p(w, i) >= c(w)) << i
    return code


@pattern("ilbp", 511, SECONDARY, "Jin, Liu, Lu and Tong 2004")
def ilbp(w: Neighbourhood) -> int:
    """Improved LBP.

    Bit i is s(p(i) - m) and bit 8 is s(c - m); the code is their value less one.
    """
    total = window_sum(w)
    code = s(9 * c(w) - total) << 8
    for i in range(8):
        code |= s(9 * p(w, i) - total) << i
    return code - 1


@pattern("rlbp", 256, PAPER, "Mehta and Egiazarian 2013")
def rlbp(w: Neighbourhood) -> int:
    """Rotated LBP.

    LBP, counted anticlockwise from the neighbour that differs most from c (the first from east).
    """
    code = strongest = 0
    for n in range(8):
        difference = p(w, 3 - n) - c(w)
        code |= s(difference) << n
        strongest = high(strongest, ranked(magnitude(difference), n))
    return (code << 8 | code) >> index_of(strongest) & 255


@inlined
def _contour(w: Neighbourhood, start: int, spacing: int, step: int) -> int:
    """A closed path cannot fall all the way round, so its bits are never all 0."""
    code = 0
    for j in range(8 // spacing):
        i = start + spacing * j
        code |= s(p(w, i + step) - p(w, i)) << j
    return code - 1


@pattern("bgc1", 255, SECONDARY, "Fernández, Álvarez and Bianconi 2011")
def bgc1(w: Neighbourhood) -> int:
    """Binary gradient contour, single loop.

    Bit i is s(p(i+1) - p(i)); the code is their value less one.
    """
    return _contour(w, 0, 1, 1)


@pattern("bgc2", 225, SECONDARY, "Fernández, Álvarez and Bianconi 2011")
def bgc2(w: Neighbourhood) -> int:
    """Binary gradient contour, double loop.

    15 (A - 1) + (B - 1), where A has the bits s(p(i+2) - p(i)) for odd i, and B for even i.
    """
    return 15 * _contour(w, 1, 2, 2) + _contour(w, 0, 2, 2)


@pattern("bgc3", 255, SECONDARY, "Fernández, Álvarez and Bianconi 2011")
def bgc3(w: Neighbourhood) -> int:
    """Binary gradient contour, triple loop.

    Bit i is s(p(i+3) - p(i)); the code is their value less one.
    """
    return _contour(w, 0, 1, 3)


@pattern("ibgc1", 510, INTERPRETATION, "Fernández, Álvarez and Bianconi 2013")
def ibgc1(w: Neighbourhood) -> int:
    """Improved BGC1.

    BGC1 + 255 s(c - m).
    """
    return _contour(w, 0, 1, 1) + 255 * s(9 * c(w) - window_sum(w))


@pattern("nlbpd", 256, SECONDARY, "Kaya, Ertuğrul and Tekin 2015", distance=1)
def nlbpd(w: Neighbourhood, distance: int) -> int:
    """LBP by neighbourhoods.

    Bit i is s(p(i) - p(i + distance)).
    """
    code = 0
    for i in range(8):
        code |= s(p(w, i) - p(w, i + distance)) << i
    return code


@pattern("lndp", 256, SECONDARY, "Verma and Raman 2018")
def lndp(w: Neighbourhood) -> int:
    """Local neighbourhood difference pattern.

    Bit i is [s(p(i-1) - p(i)) = s(p(i+1) - p(i))].
    """
    code = 0
    for i in range(8):
        code |= (1 ^ s(p(w, i - 1) - p(w, i)) ^ s(p(w, i + 1) - p(w, i))) << i
    return code
