"""Solvers for one problem: a linear SVM for each class against the rest.

Each minimises (|w|^2 + b^2) / 2 + sum of cost * max(0, 1 - sign * score)^2 on centred features.
liblinear would, but it takes no Gram matrix, and copies its input at four times the size.
"""

from functools import partial, reduce

import numpy as np
from numba import uint64
from scipy.optimize import OptimizeResult, minimize

from mien.classifiers.linear import CentredGram, LinearMap
from mien.classifiers.samples import Samples
from mien.jobs import log
from mien.kernels import kernel

# How far any margin may be from its optimum in the dual, and the gradient's share in the primal.
_MARGIN_TOLERANCE, _GRADIENT_TOLERANCE = 0.005, 1e-4
_MAX_SWEEPS, _MAX_STEPS = 100, 20_000
# The bias acts on every sample alike; shrinking its steps keeps the primal well conditioned.
_BIAS_SCALE = 0.2
_STEP_LENGTHS = np.append(0, np.geomspace(1e-6, 1, 50))[:, None]


def solve(samples: Samples, signs: np.ndarray, weights: np.ndarray, costs: np.ndarray) -> LinearMap:
    """`signs` is (classes, samples). Each part's inner products count `weights` times."""
    # With far more rows than features, the features themselves are the smaller problem.
    if not samples.few or len(samples) >= 10 * sum(samples.widths):
        return _solve_primal(samples, signs, weights, costs)
    centred = CentredGram(samples, weights)
    return centred.map(*solve_dual(centred.gram, signs, costs))


def _warn_if_unfinished(steps: int) -> None:
    if steps >= _MAX_STEPS:
        log.warning("The SVM stopped short of its optimum after %d steps: try a smaller C.", steps)


@kernel
def _descend(gram: np.ndarray, signs: np.ndarray, costs: np.ndarray, dual: np.ndarray) -> bool:
    """Dual coordinate descent (Hsieh and others 2008), and whether it converged.

    `dual` carries the samples' signs.
    """
    order, state, scores = np.arange(len(gram)), 1, np.zeros(signs.shape, np.float32)
    for _ in range(_MAX_SWEEPS):
        # A fixed order converges slowly; this shuffle is the same on every run and thread.
        for place in range(len(order)):
            state = state * 48271 % 2147483647
            other = state % (place + 1)
            order[place], order[other] = order[other], order[place]
        worst = 0.0
        for i in order:
            row, slack = gram[i], 0.5 / costs[i]
            for k in range(len(signs)):
                sign, curvature = signs[k, i], row[i] + slack
                gradient = sign * (scores[k, i] + slack * dual[k, i]) - 1
                step = sign * max(sign * dual[k, i] - gradient / curvature, 0) - dual[k, i]
                worst = max(worst, abs(step) * curvature)
                if abs(step) * curvature > _MARGIN_TOLERANCE / 4:
                    dual[k, i] += step
                    line, change = scores[k], np.float32(step)
                    for j in range(uint64(len(row))):
                        line[j] += change * row[j]
        if worst < _MARGIN_TOLERANCE:
            return True
    return False


def solve_dual(
    gram: np.ndarray, signs: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(samples, classes) coefficients and each class's bias, from a Gram matrix alone."""
    gram, dual = gram + 1, np.zeros(signs.shape)  # The one stands for the bias.
    # Descent crawls where classes overlap and the cost is high. Newton's method does not,
    # and saves half of an evaluation of lbp on CK+48 over falling back on liblinear.
    if not _descend(gram.astype(np.float32), signs, costs, dual):
        for own_signs, own_dual in zip(signs, dual, strict=True):
            _newton(gram, own_signs, costs, own_dual)
    return dual.T, dual.sum(axis=1)


def _newton(gram: np.ndarray, signs: np.ndarray, cost: np.ndarray, dual: np.ndarray) -> None:
    """The finite Newton method (Keerthi and DeCoste 2005) for one class, from and into `dual`.

    Each step fits the samples that fall short of the margin, and it ends when those stay the same.
    """
    scores = gram @ dual
    for _ in range(_MAX_STEPS):
        short = signs * scores < 1
        fit, rows = np.zeros(len(dual)), gram[short]
        fit[short] = np.linalg.solve(rows[:, short] + np.diag(0.5 / cost[short]), signs[short])
        fit_scores = fit[short] @ rows
        if np.array_equal(signs * fit_scores < 1, short):
            dual[:] = fit
            return
        # Of many lengths of step, take the best.
        trials = dual + _STEP_LENGTHS * (fit - dual)
        trial_scores = scores + _STEP_LENGTHS * (fit_scores - scores)
        losses = (trials * trial_scores).sum(axis=1) / 2
        losses += np.square(np.maximum(1 - signs * trial_scores, 0)) @ cost
        if (best := losses.argmin()) == 0:
            return
        dual[:], scores = trials[best], trial_scores[best]
    _warn_if_unfinished(_MAX_STEPS)


def _solve_primal(
    samples: Samples, signs: np.ndarray, weights: np.ndarray, costs: np.ndarray
) -> LinearMap:
    """L-BFGS, in time linear in the samples and with no copy of them."""
    scale, mean = np.repeat(np.sqrt(weights), samples.widths), samples.mean.astype(np.float32)
    penalties = np.append(np.ones(len(mean)), _BIAS_SCALE**2)
    # Each gradient's size relative to its value: at a high cost, both may be tiny.
    steepness = []

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = flat.reshape(len(signs), -1)
        return (table[:, :-1] * scale).astype(np.float32), table[:, -1] * _BIAS_SCALE

    def of_chunk(slopes: np.ndarray, bias: np.ndarray, x: np.ndarray, rows: slice) -> tuple:
        x -= mean  # It is a copy. Far from the origin, rounding would stall the search.
        short = np.maximum(1 - signs[:, rows].T * (x @ slopes.T + bias), 0)
        pull = -2 * costs[rows] * signs[:, rows] * short.T
        return (costs[rows] @ np.square(short)).sum(), pull.astype(x.dtype) @ x, pull.sum(axis=1)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        chunks = samples.map_chunks(partial(of_chunk, *unpacked(flat)))
        loss, slopes, bias = reduce(lambda sums, more: tuple(map(np.add, sums, more)), chunks)
        penalised = (flat.reshape(len(signs), -1) * penalties).ravel()
        gradient = np.column_stack([slopes * scale, bias * _BIAS_SCALE]).ravel() + penalised
        value = loss + flat @ penalised / 2
        steepness.append(np.linalg.norm(gradient) / np.sqrt(value))
        return value, gradient

    def stop_if_done(intermediate_result: OptimizeResult) -> None:
        if steepness[-1] <= _GRADIENT_TOLERANCE * steepness[0]:
            raise StopIteration

    start = np.zeros(len(signs) * len(penalties))
    options = {"maxiter": _MAX_STEPS, "maxfun": 2 * _MAX_STEPS, "ftol": 0, "gtol": 0}
    result = minimize(
        objective, start, (), "L-BFGS-B", True, callback=stop_if_done, options=options
    )
    _warn_if_unfinished(result.nit)
    slopes, bias = unpacked(result.x)
    return LinearMap(slopes, bias - slopes @ mean.astype(float))
