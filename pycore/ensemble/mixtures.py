"""Mixtures and Gaussians per class, pooled. The method is this project's, not a paper's."""

from typing import Any

import numpy as np

from pycore.base import ModelSize, TableClassifier
from pycore.ensemble.bagged import fit_bagged
from pycore.ensemble.discriminant import Discriminant, fit_discriminant
from pycore.ensemble.features import MAX_WIDTH, Encoder
from pycore.ensemble.pooling import Fitted, Member, Pool, Sample
from pycore.errors import Refusal
from pycore.options import SEED, OptionRules
from pycore.schema import Floats, Ints, Table, Target
from pycore.stored import Stored

MAX_CLASSES = 300
MAX_CELLS = 20_000_000  # training rows x (encoded columns + classes)
BLOCK = 2048  # rows predicted at a time
EXPLAINED_COLUMNS = 5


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

    encoder_: Encoder
    members_: dict[str, Member]
    pool_: Pool | None  # None when nothing tells the classes apart
    present_: Ints  # the classes that had rows
    class_shares_: Floats
    n_rows_used_: int
    n_rows_given_: int

    option_rules = OptionRules(random_state=SEED)
    stored = Stored("encoder_ members_ pool_ present_ class_shares_ n_rows_used_ n_rows_given_")

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _fit_members(self, sample: Sample, rng: np.random.Generator) -> dict[str, Fitted]:
        members = {
            "mixtures": fit_bagged(sample, rng),
            "linear Gaussians": fit_discriminant(Discriminant.linear, sample, rng),
        }
        if sample.features.numbers.size:  # on labels alone it is slow, and adds nothing
            members["quadratic Gaussians"] = fit_discriminant(Discriminant.quadratic, sample, rng)
        return members

    def _fit(self, table: Table, target: Target) -> None:
        rng = np.random.default_rng(self.random_state)
        self.encoder_ = Encoder.fit(table, rng)
        sample = self._draw_sample(table, target, rng)
        self.n_rows_used_, self.n_rows_given_ = len(sample), len(table)
        self.class_shares_ = sample.weighed.sum(axis=0) / sample.weights.sum()
        can_learn = len(self.present_) > 1 and len(self.encoder_.sources()) + len(
            self.encoder_.gappy
        )
        fitted = self._fit_members(sample, rng) if can_learn else {}
        self.members_ = {name: member for name, (member, _) in fitted.items()}
        held_out = [scores for _, scores in fitted.values()]
        self.pool_ = Pool.fit(held_out, sample.weighed[: sample.n_judged]) if fitted else None

    def _draw_sample(self, table: Table, target: Target, rng: np.random.Generator) -> Sample:
        n_classes = len(np.unique(target.codes))
        if n_classes > MAX_CLASSES:
            raise Refusal(
                f"{n_classes:,} classes are too many for {type(self).__name__} (the limit is "
                f"{MAX_CLASSES}). Check that the class is not an identifier or a measurement."
            )
        width = 3 * len(self.encoder_.numeric) + len(self.encoder_.label_columns) + n_classes
        rows = rng.permutation(len(table))[: MAX_CELLS // width]
        table, target = table.take(rows), target.take(rows)
        self.present_ = np.unique(target.codes)
        weights = target.weights / target.weights.max()
        weights = (weights / weights.mean()).clip(1e-6)
        weighed = (target.codes[:, None] == self.present_) * weights[:, None]
        return Sample(self.encoder_.encode(table), weighed)

    def _scores(self, table: Table) -> list[Floats]:
        features = self.encoder_.encode(table)
        return [member.scores(features) for member in self.members_.values()]

    def _distribution(self, table: Table) -> Floats:
        result = np.zeros((len(table), len(self.class_labels_)))
        result[:, self.present_] = self.class_shares_
        if self.pool_ is not None:
            for start in range(0, len(table), BLOCK):
                part = slice(start, start + BLOCK)
                result[part, self.present_] = self.pool_.combine(self._scores(table.take(part)))
        return result

    def explain(self, X: Any) -> list[str]:
        """For each row, the members' opinions, and the cells that count most when made gaps."""
        table = self._hide_unseen(self._read_new(X))
        return [self._explain(table.take(slice(i, i + 1))) for i in range(len(table))]

    def _explain(self, row: Table) -> str:
        columns = np.flatnonzero(~np.isnan(row.values[0]))[:MAX_WIDTH]
        variants = row.values.repeat(len(columns) + 1, axis=0)
        variants[np.arange(len(columns)), columns] = np.nan
        chances = self._distribution(row.with_values(variants))
        best = int(chances[-1].argmax())
        chance, without = chances[-1, best], chances[:-1, best]
        verdict = f"{self.class_labels_[best]} ({chance:.1%})"
        if self.pool_ is None:
            return f"{verdict}: it is the most common class"
        opinions = np.exp(self.pool_.opinions(self._scores(row)))[:, 0]
        opinions = opinions[:, self.present_.searchsorted(best)] / opinions.sum(axis=1)
        votes = ", ".join(f"{n} {p:.0%}" for n, p in zip(self.members_, opinions, strict=True))
        telling = np.argsort(-abs(without - chance), kind="stable")[:EXPLAINED_COLUMNS]
        lines = [
            f"  {without[k]:.1%} if {row.columns[columns[k]].name} were missing" for k in telling
        ]
        return "\n".join([f"{verdict}: {votes}", *lines])

    def describe(self) -> str:
        """The members with their weights, and the columns whose gaps were found informative."""
        title = type(self).__name__
        if self.pool_ is None:
            return f"{title}: nothing tells the classes apart, so it gives their shares.\n"
        weights = zip(self.members_, self.pool_.weights, strict=True)
        lines = [f"{weight:6.2f}  {name}" for name, weight in weights]
        mixtures: Any = self.members_["mixtures"]
        names = [self.columns_[j].name for j in self.encoder_.gappy[mixtures.informative]]
        gaps = f"Columns whose gaps are not random: {', '.join(names) or 'none found'}"
        return "\n".join([title, "=" * len(title), "", "Weight  Member", *lines, "", gaps, ""])

    def size(self) -> ModelSize:
        return ModelSize(len(self.members_), "members")

    def notes(self) -> list[str]:
        name, notes = type(self).__name__, []
        if self.n_rows_used_ < self.n_rows_given_:
            notes.append(f"{name} learnt from a random {self.n_rows_used_:,} rows, to save memory.")
        if not self.encoder_.is_whole:
            notes.append(f"The table is very wide: {name}'s mixtures saw a sample of its columns.")
        return notes
