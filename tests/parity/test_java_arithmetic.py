"""Our folds and number formats against Java's own."""

import numpy as np
import pytest

from pycore.schema import Column, Table, Target
from weka_bridge.jvm.runtime import java_class
from weka_bridge.jvm.transfer import to_instances
from weka_bridge.render.java_numbers import aligned, fixed
from weka_bridge.run.java_random import JavaRandom
from weka_bridge.run.splits import cross_validation


@pytest.mark.parametrize("seed", [0, 1, -5, 2**40 + 3])
def test_generator_equals_javas_even_where_it_draws_again(seed):
    bounds = np.array([10, 16, 1000, 1, 2**30 + 1, 2**31 - 1, 2**30, 7] * 20 + [999] * 5000)
    java, ours = java_class("java.util.Random")(seed), JavaRandom(seed)
    assert ours.next_ints(bounds) == [java.nextInt(bound) for bound in bounds.tolist()]
    assert ours.next_double() == java.nextDouble()


@pytest.mark.parametrize("seed", range(25))
def test_folds_hold_wekas_rows_in_wekas_order(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 80))
    folds, codes = int(rng.integers(2, min(n, 12) + 1)), rng.integers(-1, 5, n)
    rows = Table((Column("row"),), np.arange(n, dtype=float)[:, None])
    data = to_instances(rows, Target("c", tuple("abcde"), codes, np.ones(n)))
    random = java_class("java.util.Random")(seed)
    data.randomize(random)
    data.stratify(folds)
    for fold, split in enumerate(cross_validation(codes, folds, seed)):
        assert list(data.trainCV(folds, fold, random).attributeToDoubleArray(0)) == list(
            split.train
        )
        assert list(data.testCV(folds, fold).attributeToDoubleArray(0)) == list(split.test)


def test_numbers_round_as_in_java():
    rng = np.random.default_rng(0)
    ties = np.arange(1, 400) / 20000, np.arange(1, 400) / 2000, np.arange(99) / 32
    edges = [0.0, -0.0, -1e-9, 1e7, 123456789.12345, 1e22, np.nan, np.inf, -np.inf, 99.99995]
    for value in np.concatenate([*ties, rng.normal(size=200) * 100, edges]).tolist():
        for width, decimals in ((12, 4), (6, 2), (3, 0)):
            wekas = java_class("weka.core.Utils").doubleToString(value, width, decimals)
            assert aligned(value, width, decimals) == wekas, value
        javas = java_class("java.lang.String").format("%.3f", java_class("java.lang.Double")(value))
        assert fixed(value, 3) == javas
