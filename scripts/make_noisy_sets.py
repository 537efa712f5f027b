"""Write eleven small, noisy, numeric data sets, and a study that compares learners on them.

    python scripts/make_noisy_sets.py FOLDER [--seed N]
    weka-bridge batch FOLDER/study.toml -o FOLDER/results

The blend's settings were chosen with seed 0, so any other seed gives data that it has not met.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import weka_bridge
from weka_bridge.files.output import write_text

STUDY = """\
datasets = ["*.arff"]
learners = ["blend", "randomforest", "j48", "jrip", "logistic -M 100", "naivebayes"]

[missing]
mechanisms = ["mcar", "mnar"]
rates = [0, 0.3]
"""


def factors(rng, n_rows, width, n_factors, noise):
    """Hidden factors, and correlated columns that mix them."""
    z = rng.normal(size=(n_rows, n_factors))
    x = z @ rng.normal(size=(n_factors, width)) / np.sqrt(n_factors)
    return z, x + noise * rng.normal(size=(n_rows, width))


def distort(rng, x):
    """Make columns skewed, coarse or piled up at zero, as measurements are."""
    forms = [np.exp(0.8 * x), np.round(x + 1).clip(0, 5), np.maximum(x + 0.5, 0), x]
    return np.column_stack([forms[rng.integers(4)][:, j] for j in range(x.shape[1])])


def toss(rng, log_odds):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


def linear(rng):
    _, x = factors(rng, 300, 10, 3, 0.7)
    return distort(rng, x), toss(rng, x @ rng.normal(size=10) * 0.6 - 0.5)


def latent(rng):
    z, x = factors(rng, 250, 20, 4, 0.5)
    return distort(rng, x), toss(rng, 1.5 * z[:, 0] + 1.5 * z[:, 1] * z[:, 2] + z[:, 3] ** 2 - 1)


def sparse(rng):
    _, x = factors(rng, 250, 25, 5, 1.2)
    return distort(rng, x), toss(rng, 1.2 * x[:, 0] - 0.8 * x[:, 1] - 0.8)


def steps(rng):
    _, x = factors(rng, 400, 10, 3, 1)
    a, b, c, d = x.T[:4]
    return distort(rng, x), toss(rng, 3 * (a > 0.3) + 2.5 * (b > 0) * (c < 0.5) - 1.5 * (d > 1) - 2)


def friedman(rng):
    """Friedman's first regression problem, as log-odds."""
    x = rng.random((350, 10))
    a, b, c, d, e = x.T[:5]
    response = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return x, toss(rng, (response - 14.4) / 1.5)


def waveform(rng):
    """After Breiman, Friedman, Olshen and Stone."""
    y, share = rng.integers(3, size=300), rng.random((300, 1))
    waves = np.maximum(6 - abs(np.arange(21) - np.array([[6], [10], [14]])), 0)
    return share * waves[y] + (1 - share) * waves[(y + 1) % 3] + rng.normal(size=(300, 21)), y


def clusters(rng):
    cluster = rng.integers(9, size=300)
    x = rng.normal(size=(9, 7))[cluster] * 0.9 + factors(rng, 300, 7, 2, 0.6)[1]
    y = np.where(rng.random(300) < 0.1, rng.integers(3, size=300), cluster % 3)
    return distort(rng, x), y


def ordinal(rng):
    _, x = factors(rng, 200, 6, 2, 0.6)
    grade = x[:, 0] - x[:, 1] + 0.5 * x[:, 2] + 0.8 * rng.normal(size=200)
    return np.exp(0.5 * x), np.digitize(grade, np.quantile(grade, [0.4, 0.75]))


def spread(rng):
    """Heavy tails, and classes that differ mostly in variance."""
    y = (rng.random(200) < 0.35).astype(int)
    x = factors(rng, 200, 12, 3, 0.6)[1] * (1 + 0.5 * y[:, None])
    x += y[:, None] * rng.normal(size=12) * 0.3
    return x / np.sqrt(rng.chisquare(6, (200, 1)) / 6), y


def weak(rng):
    z, x = factors(rng, 150, 8, 3, 0.8)
    return distort(rng, x), toss(rng, 0.8 * z[:, 0] - 0.7)


def shapes(rng):
    """Strongly correlated columns, and classes that differ in those correlations."""
    y = rng.integers(4, size=500)
    z = rng.normal(size=(500, 5)) + 0.4 * rng.normal(size=(4, 5))[y]
    shared = rng.normal(size=(5, 14)) * np.array([[2], [1], [0.6], [0.4], [0.3]])
    loadings = shared + 0.15 * rng.normal(size=(4, 5, 14))
    x = np.einsum("nk,nkd->nd", z, loadings[y]) + 0.3 * rng.normal(size=(500, 14))
    return x + 0.03 * x**2, y


SETS = linear, latent, sparse, steps, friedman, waveform, clusters, ordinal, spread, weak, shapes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for make in SETS:
        x, y = make(np.random.default_rng(zlib.crc32(make.__name__.encode()) + args.seed))
        frame = pd.DataFrame(x).add_prefix("x").assign(y=pd.Categorical([f"c{k}" for k in y]))
        weka_bridge.write(frame, args.folder / f"{make.__name__}.arff")
    write_text(args.folder / "study.toml", STUDY)


if __name__ == "__main__":
    main()
