"""Patterns that rank the neighbours. Of two equal ones, the lower ring index comes first."""

from numba import int64, uint16

from mien.descriptors.patterns.registry import INTERPRETATION, pattern
from mien.descriptors.patterns.window import (
    Eight,
    Neighbourhood,
    c,
    descending,
    high,
    index_of,
    magnitude,
    p,
    ranked,
    round_ring,
    s,
)
from mien.kernels import inlined


@inlined
def _brightness(w: Neighbourhood, i: int, centre: int) -> int:
    return ranked(p(w, i) - centre, i)


@inlined
def _contrast(w: Neighbourhood, i: int, centre: int) -> int:
    return ranked(magnitude(p(w, i) - centre), i)


@inlined
def _first_three(keys: Eight) -> int:
    order = descending(*keys)
    return 64 * index_of(order[0]) + 8 * index_of(order[1]) + index_of(order[2])


@pattern("smepop", 512, INTERPRETATION, "Vipparthi, Murala, Nagar and Gonde 2015")
def smepop(w: Neighbourhood) -> int:
    """Sign maximum edge position octal pattern.

    The octal digits are the positions of the three largest p(i) - c.
    """
    return _first_three(round_ring(_brightness, w, c(w)))


@pattern("mmepop", 512, INTERPRETATION, "Vipparthi, Murala, Nagar and Gonde 2015")
def mmepop(w: Neighbourhood) -> int:
    """Magnitude maximum edge position octal pattern.

    The octal digits are the positions of the three largest abs(p(i) - c).
    """
    return _first_three(round_ring(_contrast, w, c(w)))


@pattern("ldenp", 15, INTERPRETATION, "Pillai and others 2018")
def ldenp(w: Neighbourhood) -> int:
    """Local diagonal extrema number pattern.

    4a + b, where a numbers the brightest of the four corners and b the darkest.
    """
    brightest = darkest = 0
    for j in range(4):
        brightest = high(brightest, ranked(p(w, 2 * j), j))
        darkest = high(darkest, ranked(255 - p(w, 2 * j), j))
    return 4 * index_of(brightest) + index_of(darkest)


@inlined
def _edge(w: Neighbourhood, i: int, threshold: int) -> int:
    """A sort key for c - p(i), whose two lowest bits say if it is far above or below zero."""
    x = c(w) - p(w, i)
    return ranked(magnitude(x), i) << 2 | s(-x - threshold) << 1 | s(x - threshold)


def _signs_by_rank(w: Neighbourhood, threshold: int = 0) -> int:
    """Two bits, upper and lower, for each of a pixel's eight edges from the strongest down."""
    edges, bits = descending(*round_ring(_edge, w, threshold)), 0
    for rank in range(8):
        bits |= (edges[rank] & 3) << 2 * rank
    return bits


@inlined
def _bit_plane(w: Neighbourhood, bit: int) -> int:
    """One of those bits from each of the nine pixels."""
    mask = uint16(1 << bit)
    code = int64(uint16(c(w) & mask) == mask) << 8
    for i in range(8):
        code |= int64(uint16(p(w, i) & mask) == mask) << i
    return code


@pattern(
    "lmebp",
    512,
    INTERPRETATION,
    "Subrahmanyam, Maheshwari and Balasubramanian 2012",
    maps=8,
    first=_signs_by_rank,
)
def lmebp(w: Neighbourhood) -> int:
    """Local maximum edge binary patterns.

    Map j has the bits s(E(x, j)) for x = p(0)..p(7) and c, where E(x, j) is the j-th largest in
    size of the eight differences between x and its own neighbours.
    """
    return _bit_plane(w, 2 * w.map)


@pattern(
    "lestp",
    512,
    INTERPRETATION,
    "Vipparthi and Nagar 2016",
    maps=16,
    first=_signs_by_rank,
    threshold=10,
)
def lestp(w: Neighbourhood) -> int:
    """Local extreme sign trio patterns.

    LMEBP with two maps for each rank: the bits s(E(x, j) - T), and s(-E(x, j) - T).
    """
    return _bit_plane(w, w.map)
