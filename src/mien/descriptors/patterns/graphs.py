"""Patterns that walk a small graph. Each step gives s(next pixel - this pixel)."""

from mien.descriptors.patterns.registry import INTERPRETATION, SECONDARY, pattern
from mien.descriptors.patterns.window import Neighbourhood, Pair, at, c, high, p, q, s
from mien.kernels import inlined


@inlined
def _triangle(a: int, b: int, d: int) -> int:
    return s(b - a) | s(d - b) << 1 | s(a - d) << 2


@inlined
def _two_triangles(w: Neighbourhood, dy: int, dx: int) -> int:
    """LGS, with its long side along (dy, dx): right, or turned clockwise to point down."""
    centre, beside = c(w), at(w, dy, dx)
    behind = _triangle(centre, at(w, -dy - dx, dy - dx), at(w, dx - dy, -dy - dx))
    ahead = _triangle(beside, at(w, 2 * dy - dx, 2 * dx + dy), at(w, 2 * dy + dx, 2 * dx - dy))
    return behind | s(beside - centre) << 3 | ahead << 4 | s(centre - beside) << 7


@pattern("lgs", 256, SECONDARY, "Abusham and Bashir 2011", radius=2)
def lgs(w: Neighbourhood) -> int:
    """Local graph structure.

    The walk (0,0) (-1,-1) (1,-1) (0,0) (0,1) (-1,2) (1,2) (0,1) (0,0).
    """
    return _two_triangles(w, 0, 1)


@pattern("elgs", 256, SECONDARY, "Bashier and others 2016", maps=2, radius=2)
def elgs(w: Neighbourhood) -> Pair:
    """Extended LGS.

    LGS, and LGS turned 90 degrees clockwise.
    """
    return _two_triangles(w, 0, 1), _two_triangles(w, 1, 0)


@inlined
def _arm(w: Neighbourhood, i: int, turn: int) -> int:
    """The walk c, p(i), q(2i + turn), q(2i - turn), p(i)."""
    return s(p(w, i) - c(w)) | _triangle(p(w, i), q(w, 2 * i + turn), q(w, 2 * i - turn)) << 1


@pattern("slgs", 256, SECONDARY, "Abdullah and others 2014", radius=2)
def slgs(w: Neighbourhood) -> int:
    """Symmetric LGS.

    The walks (0,0) (0,-1) (-1,-2) (1,-2) (0,-1) and (0,0) (0,1) (-1,2) (1,2) (0,1).
    """
    return _arm(w, 7, 1) | _arm(w, 3, -1) << 4


@pattern("dslgs", 256, INTERPRETATION, "Dong and others 2015", radius=2)
def dslgs(w: Neighbourhood) -> int:
    """Difference SLGS.

    The signs of the differences along SLGS's edges, which makes it equal to SLGS, as it is in
    every row of the survey's tables.
    """
    return _arm(w, 7, 1) | _arm(w, 3, -1) << 4


@inlined
def _weighted(arm: int) -> int:
    return (arm & 1) << 6 | (arm & 2) << 3 | (arm & 4) >> 2 | (arm & 8) >> 1


@inlined
def _orientation(w: Neighbourhood, i: int) -> int:
    return 2 * _weighted(_arm(w, i + 4, 1)) + _weighted(_arm(w, i, -1))


@pattern("mow-slgs", 256, INTERPRETATION, "Dong and others 2015", radius=2)
def mow_slgs(w: Neighbourhood) -> int:
    """Multi-orientation weighted SLGS.

    The largest of SLGS in four orientations, with one arm's steps weighing 128, 32, 2, 8 and the
    other's 64, 16, 1, 4.
    """
    return high(
        high(_orientation(w, 0), _orientation(w, 1)), high(_orientation(w, 2), _orientation(w, 3))
    )


@inlined
def _wheel(w: Neighbourhood, start: int) -> int:
    code = 0
    for j in range(4):
        i = start + 2 * j
        code |= s(p(w, i) - c(w)) << j | s(p(w, i + 2) - p(w, i)) << (4 + j)
    return code


@pattern("ddbp", 256, INTERPRETATION, "Rajput and Bharti 2016")
def ddbp(w: Neighbourhood) -> int:
    """Diagonal direction binary pattern.

    The bits s(p(i) - c), then s(p(i+2) - p(i)), for i = 0, 2, 4, 6.
    """
    return _wheel(w, 0)


@pattern("ldbp", 256, INTERPRETATION, "unidentified, 2017; read as in Rajput and Bharti 2016")
def ldbp(w: Neighbourhood) -> int:
    """Local directional binary pattern.

    DDBP for i = 1, 3, 5, 7.
    """
    return _wheel(w, 1)
