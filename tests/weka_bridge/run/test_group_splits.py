"""Folds and splits that keep groups whole."""

import numpy as np
import pytest

from pycore.errors import Refusal
from weka_bridge.run.splits import cross_validation, group_split


@pytest.mark.parametrize("seed", range(25))
def test_every_row_is_tested_once_and_no_group_is_cut(seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([5, 7, 30, 450])
    groups = (7 * np.arange(count)).repeat(rng.geometric(0.2, count))
    codes = rng.choice([-1, 0, 1, 2], len(groups), p=[0.05, 0.6, 0.33, 0.02])
    folds = rng.choice([2, 5, count])
    splits = cross_validation(codes, folds, seed - 3, groups)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(codes)))
    assert len(splits) == folds
    for split in [*splits[:5], group_split(codes, groups, 50, seed)]:
        assert len(split.test) and len(split.train) + len(split.test) == len(codes)
        assert not {*groups[split.train]} & {*groups[split.test]}


@pytest.mark.parametrize("count", [100, 3000])
def test_classes_are_spread_evenly_and_the_seed_matters(count):
    groups = np.arange(count).repeat(3)
    codes = (groups < count // 10).astype(int)
    first, second = (cross_validation(codes, 5, seed, groups) for seed in (1, 2))
    for split in [*first, group_split(codes, groups, 80)]:
        assert codes[split.test].mean() == pytest.approx(0.1, abs=0.01)
        assert len(split.test) == pytest.approx(len(codes) / 5, rel=0.05)
    assert {*first[0].test} not in [{*split.test} for split in second]


def test_too_few_groups_are_refused():
    with pytest.raises(Refusal, match=r"3 groups .* too few for 5 folds\. Use 3 folds or fewer"):
        cross_validation(np.arange(30) % 2, 5, 1, np.arange(30) % 3)
