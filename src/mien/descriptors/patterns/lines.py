"""Patterns along one direction: 0 degrees is horizontal, and 45 rises to the right."""

from numba import int64

from mien.descriptors.patterns.registry import INTERPRETATION, pattern
from mien.descriptors.patterns.window import Neighbourhood, Pair, above, at, c, p, s
from mien.kernels import inlined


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
