"""Rebuild samples from a few atoms: minimise |sample - code @ atoms|^2 + sparsity |code|_1^2.

This is Lawson and Hanson's active set method for non-negative least squares, in which an atom
enters with the sign that helps. SciPy's transforms every atom at every step, which is slower.
"""

import numpy as np

from mien.kernels import kernel

_TOLERANCE = 1e-10


@kernel
def _settle(system: np.ndarray, wanted: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Move the sizes towards the least-squares fit, and drop each atom whose size reaches zero."""
    kept = np.arange(len(sizes))
    while len(kept):
        fit = np.linalg.solve(system[kept][:, kept], wanted[kept])
        if fit.min() > 0:
            sizes[kept] = fit
            break
        steps = np.where(fit > 0, np.inf, sizes[kept] / np.maximum(sizes[kept] - fit, 1e-300))
        sizes[kept] += steps.min() * (fit - sizes[kept])
        sizes[kept[steps.argmin()]] = 0
        kept = np.delete(kept, steps.argmin())
    return kept


@kernel
def sparse_codes(atoms: np.ndarray, products: np.ndarray, sparsity: float) -> np.ndarray:
    """The code of each sample, given its inner products with the atoms."""
    codes = np.zeros(products.shape)
    for n in range(len(products)):
        active, signs, sizes = np.empty(0, np.int64), np.empty(0), np.empty(0)
        pulls = products[n]
        for _ in range(10 * (atoms.shape[1] + 1)):
            best = np.abs(pulls).argmax()
            if abs(pulls[best]) - sparsity * sizes.sum() < _TOLERANCE:
                break
            active, signs = np.append(active, best), np.append(signs, np.sign(pulls[best]))
            signed, sizes = atoms[active] * signs.reshape(-1, 1), np.append(sizes, 0.0)
            system = signed @ signed.T + sparsity + 1e-13 * np.eye(len(active))
            kept = _settle(system, signs * products[n][active], sizes)
            pulls = products[n] - atoms @ (sizes @ signed)
            active, signs, sizes = active[kept], signs[kept], sizes[kept]
        codes[n][active] = signs * sizes
    return codes
