r"""A rhythm of period P in each gene: harmonic regression. The equations are not from the papers.

E is genes x samples (I x J), and t holds the J samples' times.
"""

import numpy as np

from kbcedu.arrays import Array


def build_design(t: Array, period: float) -> Array:
    r"""The J x 3 or J x 4 design matrix A of a wave about a baseline.

    .. math:: e_{ij} \approx a_i \cos \frac{2 \pi t_j}{P} + b_i \sin \frac{2 \pi t_j}{P}
        + c_i + d_i t_j

    The drift term d t is included only if the series is longer than P. Within one period, a drift
    cannot be told from a part of the wave.

    >>> build_design(np.array([0, 6]), period=24).round()
    array([[1., 0., 1.],
           [0., 1., 1.]])
    """
    angles = 2 * np.pi * t / period
    drift = [t - t.mean()] if np.ptp(t) > period else []
    return np.column_stack([np.cos(angles), np.sin(angles), np.ones(len(t)), *drift])


def fit_coefficients(E: Array, A: Array) -> Array:
    r"""Each gene's least-squares coefficients (a, b, c, and d if A has it), a row a gene.

    .. math:: \theta_i = (A^T A)^{-1} A^T e_i

    >>> A = build_design(np.array([0, 6, 12, 18]), period=24)
    >>> fit_coefficients(np.array([[8, 9, 2, 1]]), A).round(6)
    array([[3., 4., 5.]])
    """
    return E @ np.linalg.pinv(A).T


def compute_amplitude(a: Array, b: Array) -> Array:
    r"""The wave's height above its baseline.

    .. math:: a \cos \omega t + b \sin \omega t = R \cos(\omega t - \varphi), \quad
        R = \sqrt{a^2 + b^2}

    >>> compute_amplitude(np.array([3]), np.array([4]))
    array([5.])
    """
    return np.hypot(a, b)


def compute_peak_time(a: Array, b: Array, period: float) -> Array:
    r"""The time, from 0 up to P, at which the wave peaks.

    .. math:: t^* = \frac{P}{2 \pi} \, \mathrm{atan2}(b, a) \bmod P

    >>> compute_peak_time(np.array([1, 0, 0]), np.array([0, 1, -1]), period=24)
    array([ 0.,  6., 18.])
    """
    return period * np.arctan2(b, a) / (2 * np.pi) % period


def sum_squared_residuals(E: Array, A: Array) -> Array:
    r"""What the design A leaves unexplained in each gene.

    .. math:: \mathrm{RSS}_i = \lVert e_i - A \theta_i \rVert^2

    >>> sum_squared_residuals(np.array([[1, 3]]), np.ones((2, 1))).round(6)
    array([2.])
    """
    residuals = E - fit_coefficients(E, A) @ A.T
    return np.vecdot(residuals, residuals)


def compute_p_value(wave_rss: Array, baseline_rss: Array, residual_dof: int) -> Array:
    r"""The F test of a = b = 0, from the residuals with the wave and with the baseline alone.

    .. math:: F = \frac{(\mathrm{RSS}_0 - \mathrm{RSS}) / 2}{\mathrm{RSS} / \nu}, \quad
        p = (\mathrm{RSS} / \mathrm{RSS}_0)^{\nu / 2}

    nu is J less the number of columns of A. The closed form holds because the wave has two
    coefficients. A gene that the baseline fits exactly has p = 1.

    >>> compute_p_value(np.array([1, 0]), np.array([10, 0]), residual_dof=4).round(6)
    array([0.01, 1.  ])
    """
    ratio = np.divide(wave_rss, baseline_rss, out=np.ones(len(wave_rss)), where=baseline_rss > 0)
    return ratio.clip(0, 1) ** (residual_dof / 2)
