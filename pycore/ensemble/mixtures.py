"""Mixtures and Gaussians per class, pooled. The method is this project's, not a paper's."""

from typing import Any

import numpy as np

from pycore.base import ModelSize, TableClassifier
from pycore.ensemble.bagged import fit_bagged
from pycore.ensemble.discriminant import Discriminant, fit_discriminant
from pycore.ensemble.explaining import explanations
from pycore.ensemble.features import MAX_LABELS, MAX_WIDTH, Encoder, Features
from pycore.ensemble.label_shares import LabelShares
from pycore.ensemble.members import FOLDS, Fitted, Member, Sample
from pycore.ensemble.pooling import Pool
from pycore.errors import Refusal
from pycore.folds import deal, joined_groups, originals
from pycore.options import SEED, OptionRules
from pycore.schema import Floats, Ints, Table, Target
from pycore.stored import Fields, Stored

MAX_CLASSES = 300
MAX_CELLS = 20_000_000  # training rows x (encoded columns + classes)
BLOCK = 2048  # rows predicted at a time


def _version_2(old: Fields) -> Fields:
    mixtures = old.get("members_", {}).get("mixtures")
    gappy = old["encoder_"].gappy[mixtures.informative] if mixtures else np.empty(0, np.intp)
    return old | {"label_shares_": LabelShares({}), "informative_": gappy}


class MixtureEnsemble(TableClassifier):
    """Many small mixtures and two full-covariance Gaussians per class. Gaps are marginalised.

    Where a column's gaps are not random, the mixtures model them too. The members are
    calibrated and weighted on training rows that they did not see.

    Parameters
    ----------
    random_state : int
        The seed of the starts and of the rows that are held out.

    Attributes
    ----------
    members_ : dict, from each member's name to its fitted model.
    pool_ : their calibration, and their `weights` in the same order.

    Examples
    --------
    >>> X = [[0, 1], [1, np.nan], [np.nan, 0], [8, 9], [9, np.nan], [np.nan, 8]]
    >>> MixtureEnsemble().fit(X, list("pppqqq")).predict([[np.nan, 9]]).tolist()
    ['q']
    """

    label_shares_: LabelShares
    encoder_: Encoder
    informative_: Ints  # the columns whose gaps are not random
    members_: dict[str, Member]
    pool_: Pool | None  # None when nothing tells the classes apart
    present_: Ints  # the classes that had rows
    class_shares_: Floats
    n_rows_used_: int
    n_rows_given_: int

    option_rules = OptionRules(random_state=SEED)
    stored = Stored(
        "label_shares_ encoder_ informative_ members_ pool_ present_ class_shares_ n_rows_used_ "
        "n_rows_given_",
        {2: _version_2},
    )

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _fit_members(self, sample: Sample, rng: np.random.Generator) -> dict[str, Fitted]:
        return {"mixtures": fit_bagged(sample, rng)} | fit_gaussian_members(sample)

    def _trust(self, sample: Sample) -> dict[str, float]:
        """See `Pool.fit`. A member that is not named has 1."""
        return {}

    def _fit(self, table: Table, target: Target) -> None:
        rng = np.random.default_rng(self.random_state)
        copied = originals(table, target)
        rows, sample = self._draw_sample(table, target, copied, rng)
        self.class_shares_ = sample.weighed.sum(axis=0) / sample.weights.sum()
        self.informative_ = self.encoder_.gappy[sample.informative]
        has_columns = len(self.encoder_.sources()) + len(self.encoder_.gappy)
        fitted = self._fit_members(sample, rng) if len(self.present_) > 1 and has_columns else {}
        self.members_ = {name: member for name, (member, _) in fitted.items()}
        self.pool_ = None
        self._held_out = np.full((len(table), target.n_classes), np.nan)
        if fitted:
            self.pool_, pooled = self._pool(fitted, sample)
            self._held_out[rows[: sample.n_judged]] = self._declared(pooled)
            self._held_out = self._held_out[copied]

    def _pool(self, members: dict[str, Fitted], sample: Sample) -> tuple[Pool, Floats]:
        """Also its probabilities for the judged rows."""
        held_out = [scores for _, scores in members.values()]
        trust = [self._trust(sample).get(name, 1.0) for name in members]
        pool = Pool.fit(held_out, sample.weighed[: sample.n_judged], trust)
        return pool, pool.combine(held_out)

    def fit_held_out(self, table: Table, target: Target) -> Floats:
        """`fit_table`, on rows that all have a class and a weight above zero.

        Returns each row's `distribution` by members that did not see it; NaN if it was not judged.
        """
        return self.fit_table(table, target)._held_out

    def _draw_sample(
        self, table: Table, target: Target, copied: Ints, rng: np.random.Generator
    ) -> tuple[Ints, Sample]:
        """The rows to learn from, shuffled, and their positions. Copies become one heavier row."""
        n_classes = len(np.unique(target.codes))
        if n_classes > MAX_CLASSES:
            raise Refusal(
                f"{n_classes:,} classes are too many for {type(self).__name__} (the limit is "
                f"{MAX_CLASSES}). Check that the class is not an identifier or a measurement."
            )
        rows = rng.permutation(np.unique(copied))
        width = np.where(table.nominal, table.levels.clip(max=MAX_LABELS), 3).sum()
        self.n_rows_given_ = len(rows)
        rows = rows[: MAX_CELLS // (min(width, 3 * MAX_WIDTH) + n_classes)]
        self.n_rows_used_ = len(rows)

        codes, groups = target.codes[rows], joined_groups(copied, target.groups)[rows]
        groups = groups if np.ptp(groups) else rows  # a single group cannot be held out
        folds = deal(codes, groups, FOLDS, rng)
        self.present_ = np.unique(codes)
        weights = np.bincount(copied, target.weights / target.weights.max())[rows]
        weighed = (codes[:, None] == self.present_) * (weights / weights.mean()).clip(1e-6)[:, None]
        self.label_shares_, table = LabelShares.fit(table.take(rows), weighed, folds)
        self.encoder_ = Encoder.fit(table, rng)
        return rows, Sample(self.encoder_.encode(table), weighed, groups, folds)

    def _encode(self, table: Table) -> Features:
        return self.encoder_.encode(self.label_shares_.append(table))

    def _declared(self, chances: Floats) -> Floats:
        """With a zero for each declared class that had no rows."""
        result = np.zeros((len(chances), len(self.class_labels_)))
        result[:, self.present_] = chances
        return result

    def _distribution(self, table: Table) -> Floats:
        chances = np.tile(self.class_shares_, (len(table), 1))
        if self.pool_ is not None:
            for start in range(0, len(table), BLOCK):
                features = self._encode(table.take(slice(start, start + BLOCK)))
                scores = [member.scores(features) for member in self.members_.values()]
                chances[start : start + BLOCK] = self.pool_.combine(scores)
        return self._declared(chances)

    def explain(self, X: Any) -> list[str]:
        """For each row, the members' opinions, and the cells that count most when made gaps."""
        table = self._hide_unseen(self._read_new(X))
        labels = [self.class_labels_[c] for c in self.present_]
        if self.pool_ is None:
            label, share = labels[self.class_shares_.argmax()], self.class_shares_.max()
            return [f"{label} ({share:.1%}): it is the most common class"] * len(table)
        return list(explanations(table, self._encode, self.members_, self.pool_, labels))

    def describe(self) -> str:
        """The members with their weights, and the columns whose gaps were found informative."""
        title = type(self).__name__
        if self.pool_ is None:
            return f"{title}: nothing tells the classes apart, so it gives their shares.\n"
        weights = zip(self.members_, self.pool_.weights, strict=True)
        lines = [f"{weight:6.2f}  {name}" for name, weight in weights]
        names = [self.columns_[j].name for j in self.informative_]
        gaps = f"Columns whose gaps are not random: {', '.join(names) or 'none found'}"
        return "\n".join([title, "=" * len(title), "", "Weight  Member", *lines, "", gaps, ""])

    def size(self) -> ModelSize:
        return ModelSize(len(self.members_), "members")

    def notes(self) -> list[str]:
        name, notes = type(self).__name__, []
        if self.n_rows_used_ < self.n_rows_given_:
            notes.append(f"{name} learnt from a random {self.n_rows_used_:,} rows, to save memory.")
        if not self.encoder_.is_whole:
            notes.append(
                f"The table is very wide: most members of {name} saw a sample of its columns."
            )
        return notes


def fit_gaussian_members(sample: Sample) -> dict[str, Fitted]:
    members = {"linear Gaussians": fit_discriminant(Discriminant.linear, sample)}
    if sample.features.numbers.size:  # on labels alone it is slow, and adds nothing
        members["quadratic Gaussians"] = fit_discriminant(Discriminant.quadratic, sample)
    return members
