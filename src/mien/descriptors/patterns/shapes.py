"""Patterns that leave the ring: on 2x2 blocks, and along a line.

The four blocks of a 4x4 window are named by their top left pixels. At 0 degrees a line is
horizontal, and at 45 it rises to the right.
"""

from numba import int64

from mien.descriptors.patterns.registry import INTERPRETATION, pattern
from mien.descriptors.patterns.window import Neighbourhood, Pair, above, at, c, p, s
from mien.kernels import inlined

TOP_LEFT, TOP_RIGHT, BOTTOM_RIGHT, BOTTOM_LEFT = (-1, -1), (-1, 1), (1, 1), (1, -1)


@inlined
def _greater(w: Neighbourhood, one: Pair, other: Pair) -> int:
    code = 0
    for i in range(4):
        y, x = i >> 1, i & 1
        code |= above(at(w, one[0] + y, one[1] + x), at(w, other[0] + y, other[1] + x)) << i
    return code


@pattern("csqp", 256, INTERPRETATION, "Chakraborty, Singh and Chakraborty 2018", radius=2)
def csqp(w: Neighbourhood) -> int:
    """Centre-symmetric quadruple pattern.

    In a 4x4 window, the four bits [X > Y] between each 2x2 block on top and the one opposite.
    """
    return _greater(w, TOP_LEFT, BOTTOM_RIGHT) | _greater(w, TOP_RIGHT, BOTTOM_LEFT) << 4


@pattern("lqpat", 256, INTERPRETATION, "Chakraborty, Singh and Chakraborty 2017", maps=2, radius=2)
def lqpat(w: Neighbourhood) -> Pair:
    """Local quadruple pattern.

    In a 4x4 window, the four bits [X > Y] between each 2x2 block and the next clockwise, two
    blocks to a map.
    """
    return (
        _greater(w, TOP_LEFT, TOP_RIGHT) | _greater(w, TOP_RIGHT, BOTTOM_RIGHT) << 4,
        _greater(w, BOTTOM_RIGHT, BOTTOM_LEFT) | _greater(w, BOTTOM_LEFT, TOP_LEFT) << 4,
    )


@pattern("qbp", 16, INTERPRETATION, "Zeng, Chen, Cui, Cai and Ma 2016", threshold=1)
def qbp(w: Neighbourhood, threshold: int) -> int:
    """Quad binary pattern.

    The bits s(v - their mean - T) of the four pixels v of the 2x2 block that starts at c.
    """
    total, code = c(w) + p(w, 3) + p(w, 4) + p(w, 5), 0
    for i in range(4):
        code |= s(4 * at(w, i >> 1, i & 1) - total - 4 * threshold) << i
    return code


@inlined
def _step(angle: int) -> Pair:
    return -int64(angle != 0), int64(angle < 90) - int64(angle > 90)


@pattern("dlbp", 256, INTERPRETATION, "Kaya, Ertuğrul and Tekin 2015", angle=45, radius=4)
def dlbp(w: Neighbourhood, angle: int) -> int:
    """Directional LBP.

    The bits s(I(j u) - c) for j = -4..-1 and 1..4, where u is one step at the angle.
    """
    dy, dx = _step(angle)
    code = 0
    for i in range(8):
        j = i - 4 + i // 4
        code |= s(at(w, j * dy, j * dx) - c(w)) << i
    return code


@pattern("dbc", 512, INTERPRETATION, "Zhang, Zhang, Zhang and Shen 2010", angle=45, radius=2)
def dbc(w: Neighbourhood, angle: int) -> int:
    """Directional binary code.

    The bits [I(z) > I(z + u)] for z = p(0)..p(7) and c, where u is one step at the angle (to
    the left at 0 degrees).
    """
    dy, dx = _step(angle)
    step = dy * w.stride + (dx if dy else -dx)
    beside = Neighbourhood(w.pixels, w.place + step, w.stride, w.mean, w.median, w.map)
    code = above(c(w), c(beside)) << 8
    for i in range(8):
        code |= above(p(w, i), p(beside, i)) << i
    return code
