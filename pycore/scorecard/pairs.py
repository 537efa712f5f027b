"""The few pairs of columns that could earn a line together, judged by a card's residuals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pycore.scorecard.bins import Bins
from pycore.scorecard.card import Question
from pycore.scorecard.logit import Logit

PAIRS = 12
SPLITS = (0.25, 0.5, 0.75)  # the quantiles at which a number is tried
LEAST_SHARE = 0.08  # of the rows, on each side of a question
OPPOSITES = {">=": "<", "in": "not in"}


def paired_bins(bins: Sequence[Bins], fit: Logit) -> Iterator[Bins]:
    """Each column of the most promising pairs, given each answer to a question on the other."""
    asked = [(of, question) for of in bins for question in _questions(of)]
    if not asked:
        return
    answers = np.array([question.times(of.cells) for of, question in asked])
    curvatures, known = fit.curvatures.mean(axis=0), ~np.isnan(answers)
    means = np.nan_to_num(answers) @ curvatures / (known @ curvatures)
    centred = np.where(known, answers - means[:, None], 0)
    # The Newton gain of the product of two centred answers, which is what adding cannot give.
    slopes = sum(((centred * residuals) @ centred.T) ** 2 for residuals in fit.residuals)
    gains = slopes / ((centred**2 * curvatures) @ centred.T**2 + 0.1)
    columns = np.array([of.column for of, _ in asked])
    gains[columns[:, None] == columns] = 0

    for _ in range(PAIRS):
        a, b = divmod(gains.argmax(), len(asked))
        if not gains[a, b]:
            return
        of_pair = np.isin(columns, columns[[a, b]])
        gains[np.ix_(of_pair, of_pair)] = 0
        for one, other in ((a, b), (b, a)):
            (source, question), scored = asked[one], asked[other][0]
            yield from scored.only_if(question, answers[one])
            yield from scored.only_if(_opposite(question, source), 1 - answers[one])


def _questions(bins: Bins) -> list[Question]:
    counts = np.bincount(bins.codes + 1, minlength=len(bins.values) + 1)[1:]
    shares = counts / max(counts.sum(), 1)
    if bins.cuts is None:
        test, marks, shares = "in", bins.values, shares[: len(bins.values)]
        chosen = set(range(len(marks) - (len(marks) == 2)))
    else:
        test, marks, shares = ">=", bins.cuts, shares.cumsum()[:-1]
        chosen = {int(abs(shares - split).argmin()) for split in SPLITS if len(marks)}
    even = [k for k in sorted(chosen) if LEAST_SHARE < shares[k] < 1 - LEAST_SHARE]
    return [Question(bins.column, test, (float(marks[k]),)) for k in even]


def _opposite(question: Question, bins: Bins) -> Question:
    if bins.cuts is None and len(bins.values) == 2:
        return replace(question, marks=(float(bins.values.sum() - question.marks[0]),))
    return replace(question, test=OPPOSITES[question.test])
