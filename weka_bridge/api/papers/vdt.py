"""The experiments of Huang, Wang and Sun (Applied Soft Computing 94:106437, 2020).

The paper's tables are not available to us, so only its claims can be set beside our figures.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Floats, Target
from weka_bridge.api.papers.findings import Claim, Findings, Lab
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.dataset import Dataset
from weka_bridge.measures.scores import score
from weka_bridge.render.tables import Grid
from weka_bridge.run.design import Fold, Masking, make_folds
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.study import store
from weka_bridge.study.results import Results, mark

AS_PUBLISHED = "vdt --min-view-share 0 --smoothing 0 --gap-vote 0"
LEARNERS = {
    "VDT": AS_PUBLISHED,
    "MGEI": "mgei",
    "MI": "mi+knn",
    "KNNI": "knni+knn",
    "CCMVI": "ccmvi+knn",
    "Our VDT": "vdt",
}
VDT, MGEI, MI, KNNI, CCMVI = range(5)
RATE, TRAINING_PERCENT = 0.3, 70
RATES = (0.1, 0.2, 0.3, 0.4, 0.5)
NOISE_SHARE, NOISE_DISTANCES = 0.1, (0, 2, 5, 10, 20)
SIZES = (100, 200, 300, 400, 500, 600, 699)
DELTAS, MIN_ROWS = (0.12, 0.22, 0.32, 0.42, 0.52, 0.62, 0.72, 0.82, 0.92), (2, 5, 10, 20, 40, 80)
SHARP_DROP = 3  # points of accuracy

Part = tuple[list[Grid], list[Claim]]


def run(lab: Lab) -> Findings:
    parts = [experiment(lab) for experiment in (_six_sets, _rates, _noise, _times, _parameters)]
    notes = [
        f"Means over {_runs(lab)} stratified 70/30 splits, each with its own random gaps.",
        "MI, KNNI and CCMVI end in 3-NN. MGEI and CCMVI are rebuilt from this paper's summaries.",
        f"The claims are judged on the paper's VDT ({AS_PUBLISHED}). 'Our VDT' has our defaults.",
        "The paper's own tables are not available to us.",
    ]
    tables = [table for tables, _ in parts for table in tables]
    return Findings("the VDT paper", tables, [c for _, claims in parts for c in claims], notes)


def _six_sets(lab: Lab) -> Part:
    rows, accuracy, behind = [], {}, []
    for name, sets, rate in [
        ("complete-sets", ["iris", "ecoli", "ionosphere", "glass"], RATE),
        ("incomplete-sets", ["colic", "breast-w"], 0),
    ]:
        results = _study(lab, name, sets, [rate], list(LEARNERS.items()))
        for d, data in enumerate(results.datasets):
            means, (precision, recall) = results.means()[d, 0], _macro_averages(lab, name, d)
            figures = {"accuracy": means, "precision": precision, "recall": recall}
            for measure, values in figures.items():
                rows.append([results.row_names()[d, 0], measure, *_figures(values)])
            accuracy[data], best = means, _best(means)
            below = mark(results.cells[d, 0, VDT], results.cells[d, 0, best], "pct_correct") == "*"
            if below and data != "colic":
                behind.append(f"{data} ({_versus(means, best)})")
    title = "Accuracy, and precision and recall averaged over the classes (%)"
    colic = accuracy.get("colic")
    return [Grid(["Data", "Measure", *LEARNERS], rows, 2, title)], [
        Claim(
            "VDT is best on Horse Colic",
            None if colic is None else bool(colic[VDT] >= colic[_best(colic)]),
            "the data set is absent" if colic is None else _versus(colic, _best(colic)),
        ),
        Claim(
            "VDT is level with the best elsewhere",
            not behind,
            f"significantly behind on {', '.join(behind) or 'none'} (corrected t-test, 5%)",
        ),
    ]


def _rates(lab: Lab) -> Part:
    results = _study(lab, "rates", ["iris", "ecoli"], RATES, list(LEARNERS.items()))
    means = results.means()
    rows = [[name, *_figures(means[place])] for place, name in results.row_names().items()]
    highest = dict(zip(results.datasets, means[:, -1], strict=True))
    claim = Claim(
        "VDT and MGEI are ahead at high missing rates",
        all(m[[VDT, MGEI]].min() > m[[MI, KNNI, CCMVI]].max() for m in highest.values()),
        f"at {RATES[-1]:.0%}: "
        + "; ".join(
            f"{name} {_versus(m, MGEI, _best(m, [MI, KNNI, CCMVI]))}" for name, m in highest.items()
        ),
    )
    return [Grid(["Data", *LEARNERS], rows, title="Accuracy (%) by missing rate")], [claim]


def _noise(lab: Lab) -> Part:
    (iris,) = lab.datasets(["iris"])
    folds = [
        _with_noise(_fold(iris, run), distance, run) if distance else _fold(iris, run)
        for distance, run in product(NOISE_DISTANCES, range(_runs(lab)))
    ]
    scores = _measure(lab, folds, "pct_correct").reshape(len(NOISE_DISTANCES), -1, len(LEARNERS))
    means = scores.mean(axis=1)
    rows = [
        [f"{d or 'no noise'}", *_figures(m)] for d, m in zip(NOISE_DISTANCES, means, strict=True)
    ]
    title = f"Accuracy (%) on iris with {NOISE_SHARE:.0%} more training rows, of random class"
    losses = means[0] - means[1:].mean(axis=0)
    claim = Claim(
        "VDT is more robust to noise than MI",
        bool(losses[VDT] < losses[MI]),
        f"mean loss in points: {_versus(losses, MI)}",
    )
    return [Grid(["Standard deviations from the mean", *LEARNERS], rows, title=title)], [claim]


def _with_noise(fold: Fold, distance: float, seed: int) -> Fold:
    """More training rows, each `distance` from the mean in a random direction."""
    random, values, target = np.random.default_rng(seed), fold.train.values, fold.target
    count = round(NOISE_SHARE * len(values))
    directions = random.normal(size=(count, values.shape[1]))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    noise = np.nanmean(values, axis=0) + distance * directions * np.nanstd(values, axis=0)
    codes = np.append(target.codes, random.integers(target.n_classes, size=count))
    return replace(
        fold,
        train=fold.train.with_values(np.vstack([values, noise])),
        target=Target(target.name, target.labels, codes, np.ones(len(codes))),
    )


def _times(lab: Lab) -> Part:
    (data,) = lab.datasets(["breast-w"])
    order = np.random.default_rng(0).permutation(len(data))
    folds = [_fold(data.take(order[:size]), run) for size, run in product(SIZES, range(10))]
    seconds = _measure(replace(lab, n_jobs=1), folds, "fit_cpu_seconds", "predict_cpu_seconds")
    times = 1000 * np.median(seconds.reshape(len(SIZES), -1, len(LEARNERS)), axis=1)
    rows = [[str(size), *_figures(row)] for size, row in zip(SIZES, times, strict=True)]
    title = f"CPU milliseconds to fit and predict breast-w, {RATE:.0%} missing (median of 10)"
    at_most = f"milliseconds at {SIZES[-1]} rows:"
    return [Grid(["Rows", *LEARNERS], rows, title=title)], [
        Claim(
            "VDT is faster than MGEI",
            bool((times[:, VDT] < times[:, MGEI]).all()),
            f"{at_most} {_versus(times[-1], MGEI)}",
        ),
        Claim(
            "VDT is in the end faster than KNNI",
            bool(times[-1, VDT] < times[-1, KNNI]),
            f"{at_most} {_versus(times[-1], KNNI)}",
        ),
    ]


def _parameters(lab: Lab) -> Part:
    tables, accuracy = [], {}
    for name, option, values in [("delta", "min-entropy", DELTAS), ("n", "min-rows", MIN_ROWS)]:
        learners = [f"{AS_PUBLISHED} --{option} {value}" for value in values]
        accuracy[name] = _study(lab, name, ["ionosphere"], [RATE], learners).means()[0, 0]
        title = f"VDT on ionosphere, {RATE:.0%} missing, by {name} (--{option})"
        row = ["Accuracy (%)", *_figures(accuracy[name])]
        tables.append(Grid([name, *map(str, values)], [row], title=title))
    at, past = np.split(accuracy["delta"][DELTAS.index(0.62) :], [1])
    claim = Claim(
        "Accuracy drops sharply past delta = 0.62",
        bool(at[0] - past.mean() >= SHARP_DROP),
        f"{at[0]:.1f} at 0.62, a mean of {past.mean():.1f} past it; sharp is {SHARP_DROP} points",
    )
    return tables, [claim]


def _runs(lab: Lab) -> int:
    return 10 if lab.quick else 100


def _study(
    lab: Lab, name: str, sets: list[str], rates: Sequence[float], learners: list[Any]
) -> Results:
    design = {"split": TRAINING_PERCENT, "runs": _runs(lab), "missing": {"rates": rates}}
    results = lab.study(name, datasets=lab.datasets(sets), learners=learners, **design)
    for cell in results.failures.values():
        raise Refusal(f"The study {name} failed: {cell.error}")
    return results


def _macro_averages(lab: Lab, name: str, d: int) -> Floats:
    """Each learner's precision and recall, over the classes that a split tests.

    A class that is never predicted has a precision of 0.
    """

    def averages(truth: Truth, outcome: Outcome) -> list[float]:
        rates = score([(truth, outcome)])[0].per_class
        tested = ~np.isnan(rates["recall"])
        return [np.nan_to_num(rates[rate][tested]).mean() for rate in ("precision", "recall")]

    with store.reading(lab.folder / name) as stored:
        by_fold = [
            [averages(truth, outcome) for *_, truth, outcome in stored.folds((d, 0, n))]
            for n in range(len(LEARNERS))
        ]
    return 100 * np.mean(by_fold, axis=1).T


def _fold(data: Dataset, run: int) -> Fold:
    seeds = {"seed": run + 1, "mask_seed": run + 1}
    return next(make_folds(data, Masking(rate=RATE), folds=1, percent=TRAINING_PERCENT, **seeds))


def _measure(lab: Lab, folds: list[Fold], *measures: str) -> Floats:
    """The sum of these measures, of shape (folds, learners), for folds that no study describes."""
    learners = resolve_learners(LEARNERS.items())
    figures = np.empty((len(folds), len(learners)))
    jobs = (((f, n), folds[f].job(learners[n])) for f, n in np.ndindex(figures.shape))
    for (f, n), outcome in lab.run(jobs, figures.size):
        if outcome.error:
            raise Refusal(f"{learners[n].name} failed: {outcome.error}")
        scores = score([(folds[f].truth, outcome)])[1]
        figures[f, n] = sum(scores[measure] for measure in measures)
    return figures


def _best(means: Floats, rivals: Sequence[int] = (MGEI, MI, KNNI, CCMVI)) -> int:
    return max(rivals, key=lambda rival: means[rival])


def _versus(figures: Floats, *rivals: int) -> str:
    return ", ".join(f"{list(LEARNERS)[n]} {figures[n]:.1f}" for n in (VDT, *rivals))


def _figures(values: Iterable[float]) -> list[str]:
    return [f"{value:.1f}" for value in values]
