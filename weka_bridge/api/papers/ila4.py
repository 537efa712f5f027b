"""The experiments of "ILA4: Overcoming missing values in machine learning datasets"."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from pycore.missingness import draw_mask
from pycore.schema import Floats, Table
from weka_bridge.api.papers.findings import Claim, Findings, Lab
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.measures.scores import score
from weka_bridge.render.tables import Grid
from weka_bridge.run.design import Fold
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Truth
from weka_bridge.run.splits import Split
from weka_bridge.study.results import Results

RATES = (0.0, 0.1, 0.3, 0.5)
REPEATS = 5
MARGIN = 2.0  # the points of accuracy within which we call two figures comparable

# The paper's tables 8 and 9, at each of RATES.
PAPER = {
    "monk1": {
        "rules": (32, 32, 36, 39),
        "conditions_per_rule": (3.28, 3.31, 3.25, 3.21),
        "fit_seconds": (1.72, 1.8, 2.2, 2.5),
        "pct_correct": (100, 99, 95, 91),
    },
    "vote": {
        "rules": (42, 43, 46, 50),
        "conditions_per_rule": (3.45, 3.44, 3.48, 3.40),
        "fit_seconds": (4.17, 4.19, 4.21, 4.26),
        "pct_correct": (100, 97, 96, 90),
    },
    "balance": {
        "rules": (303, 307, 311, 323),
        "conditions_per_rule": (3.41, 3.38, 3.43, 3.42),
        "fit_seconds": (0.87, 0.9, 1.1, 1.3),
        "pct_correct": (100, 98, 94, 89),
    },
}
# Its table 10, from 10% on, whose rival is probably Delete.
RIVALS_RULES = {"monk1": (34, 40, 42), "vote": (45, 47, 55), "balance": (313, 318, 343)}
WEATHER_ACCURACY = 92.3

FIRST, DEFAULT = "ila4 first", "ila4 default"
OURS = [(FIRST, "ila4 prediction=first"), (DEFAULT, "ila4")]
TREATED = [(f"{name}+ila", f"{name}+ila prediction=first") for name in ("delete", "mcv", "mcvrc")]
CONTESTS = {
    ("logistic", "naivebayes", "randomforest"): ("breast-cancer", "marketing", "mushroom"),
    ("j48", "jrip"): ("tic-tac-toe", "hayes-roth"),
}
QUICK_ROWS = 600


def run(lab: Lab) -> Findings:
    blanked = _blank_and_score(lab)
    studies = [_cross_validate(lab, rivals, names) for rivals, names in CONTESTS.items()]
    tables = [_rules_table(blanked), _accuracy_table(blanked), *map(_study_table, studies)]
    claims = [
        _weather_claim(lab),
        *_blanking_claims(blanked),
        *(claim for results in studies for claim in _study_claims(results)),
    ]
    notes = [
        f"'{FIRST}' and the treatments predict by the first rule that fires; '{DEFAULT}' by votes "
        "and a naive Bayes fallback. The paper does not say how it predicts.",
        f"'Comparable' means no more than {MARGIN:g} points lower.",
        "Vote has all 435 rows (the paper's 300 are unknown), and an abstention is a third value.",
        "The paper's figures for the treatments' accuracy and for cross-validation (its tables 11 "
        "to 17) were not available to us, nor were the rates of gaps in them.",
    ]
    if lab.quick:
        notes.append(f"Cross-validation used at most {QUICK_ROWS} rows a set, and logistic -M 50.")
    return Findings("the ILA4 paper", tables, claims, notes)


def _without_gaps(table: Table) -> Table:
    """A column's own gaps become one more label."""
    gaps = np.isnan(table.values)
    columns = tuple(
        replace(column, labels=(*(column.labels or ()), "abstained")) if n_gaps else column
        for column, n_gaps in zip(table.columns, gaps.sum(axis=0).tolist(), strict=True)
    )
    return Table(columns, np.where(gaps, table.levels, table.values))


def _blank_and_score(lab: Lab) -> pd.DataFrame:
    """Learn from blanked rows, and score on the same rows complete: no split, so not a study.

    Gives means by data set, learner and rate. A repeat that failed makes its mean NaN.
    """
    datasets, learners = lab.datasets(PAPER), resolve_learners([*OURS, *TREATED])

    def jobs() -> Iterator[tuple[tuple[str, str, float, Truth], Job]]:
        for data, rate, seed in product(datasets, RATES, range(1, REPEATS + 1)):
            complete = _without_gaps(data.table())
            blanked = draw_mask(complete, "mcar", rate, seed).apply(complete)
            everything = np.arange(len(data))
            fold = Fold.of(blanked, complete, data.target(), Split(everything, everything))
            for learner in learners:
                yield (data.name, learner.name, rate, fold.truth), fold.job(learner)

    total, records = len(datasets) * len(RATES) * REPEATS * len(learners), []
    for (name, learner, rate, truth), outcome in lab.run(jobs(), total):
        scores = {} if outcome.error else score([(truth, outcome)])[1]
        records.append({"data": name, "learner": learner, "rate": rate, **scores})
    groups = pd.DataFrame(records).groupby(["data", "learner", "rate"])
    return groups.mean().where(groups.count() == REPEATS)


def _cross_validate(lab: Lab, rivals: tuple[str, ...], names: tuple[str, ...]) -> Results:
    datasets = lab.datasets(names)
    learners = [*OURS, *((name, name) for name in rivals)]
    if lab.quick:
        datasets = [x.take(np.arange(0, len(x), -(-len(x) // QUICK_ROWS))) for x in datasets]
        learners = [(name, spec + " -M 50" * (spec == "logistic")) for name, spec in learners]
    missing = {"rates": RATES[::2] if lab.quick else RATES}
    return lab.study(f"ila4-and-{rivals[0]}", datasets=datasets, learners=learners, missing=missing)


def _figures(blanked: pd.DataFrame, learner: str, measure: str) -> Floats:
    """Of shape (data sets, rates)."""
    return np.array([blanked.loc[(name, learner), measure] for name in PAPER])


def _papers(measure: str) -> Floats:
    return np.array([figures[measure] for figures in PAPER.values()])


def _text(figure: float, digits: int = 1) -> str:
    return "failed" if np.isnan(figure) else f"{figure:.{digits}f}"


def _rules_table(blanked: pd.DataFrame) -> Grid:
    rows = []
    for (d, name), (r, rate) in product(enumerate(PAPER), enumerate(RATES)):
        row = [name, f"{rate:.0%}"]
        for measure, digits in (("rules", 0), ("conditions_per_rule", 2), ("fit_seconds", 3)):
            row += [_text(_figures(blanked, FIRST, measure)[d, r], digits)]
            row += [f"{_papers(measure)[d, r]:g}"]
        row += [_text(_figures(blanked, "delete+ila", "rules")[d, r], 0)]
        rows.append([*row, str(RIVALS_RULES[name][r - 1]) if r else ""])
    header = ["Data", "Blanked", "Rules", "paper", "Conditions", "paper", "Seconds", "paper"]
    title = f"ILA4's rules, as means of {REPEATS} masks (the paper's tables 8 and 10)"
    return Grid([*header, "Delete's rules", "paper"], rows, title=title)


def _accuracy_table(blanked: pd.DataFrame) -> Grid:
    names = [name for name, _ in (*OURS, *TREATED)]
    columns = [_papers("pct_correct"), *(_figures(blanked, x, "pct_correct") for x in names)]
    columns.append(_figures(blanked, FIRST, "pct_decided_by_rule"))
    rows = [
        [name, f"{rate:.0%}", *(_text(column[d, r]) for column in columns)]
        for (d, name), (r, rate) in product(enumerate(PAPER), enumerate(RATES))
    ]
    return Grid(
        ["Data", "Blanked", "paper", *names, "% by an ILA4 rule"],
        rows,
        title="Accuracy on the complete original of the training rows (the paper's table 9)",
        notes=["failed: Delete left no row to learn from."] * bool(np.isnan(columns).any()),
    )


def _study_table(results: Results) -> Grid:
    accuracy, decided = results.means(), results.means("pct_decided_by_rule")
    rows = [
        [name, *map(_text, accuracy[place]), _text(decided[place][0])]
        for place, name in results.row_names().items()
    ]
    title = "Accuracy in 5-fold cross-validation"
    return Grid(["Data", *results.learners, "% by an ILA4 rule"], rows, title=title)


def _weather_claim(lab: Lab) -> Claim:
    complete, gappy = lab.datasets(["weather", "weather-missing"])
    learner = resolve_learners(OURS)[0].estimator.fit_table(gappy.table(), gappy.target())
    predicted = learner.distribution(complete.table()).argmax(axis=1)
    right = int((predicted == complete.target().codes).sum())
    accuracy = 100 * right / len(complete)
    return Claim(
        f"The rules from the weather example with gaps score {WEATHER_ACCURACY}%",
        abs(accuracy - WEATHER_ACCURACY) <= MARGIN,
        f"{right} of {len(complete)} complete rows, {accuracy:.1f}%",
    )


def _blanking_claims(blanked: pd.DataFrame) -> Iterator[Claim]:
    rules, accuracy = _figures(blanked, FIRST, "rules"), _figures(blanked, FIRST, "pct_correct")
    yield Claim(
        "On complete data every training row is classified right",
        bool((accuracy[:, 0] == 100).all()),
        f"lowest accuracy {accuracy[:, 0].min():.1f}%",
    )
    changes = ", ".join(f"{n} {x[0]:.0f} to {x[-1]:.0f}" for n, x in zip(PAPER, rules, strict=True))
    yield Claim("More gaps give more rules", bool((rules[:, -1] > rules[:, 0]).all()), changes)
    for name in (FIRST, DEFAULT):
        shortfall = (_papers("pct_correct") - _figures(blanked, name, "pct_correct"))[:, 1:]
        yield Claim(
            f"Accuracy with gaps is comparable to table 9's ({name})",
            bool((shortfall <= MARGIN).all()),
            f"in {(shortfall <= MARGIN).sum()} of {shortfall.size} cases; "
            f"largest shortfall {shortfall.max():.1f} points",
        )
    for name, _ in TREATED:
        lead = (accuracy - _figures(blanked, name, "pct_correct"))[:, 1:]
        lead = lead[~np.isnan(lead)]
        yield Claim(
            f"ILA4 is more accurate than {name}",
            bool(lead.mean() > 0),
            f"{lead.mean():+.1f} points on average; ahead in {(lead > 0).sum()} of {lead.size}",
        )


def _study_claims(results: Results) -> Iterator[Claim]:
    accuracy, seconds = results.means(), results.means("fit_seconds")
    rivals, first_rival = results.learners[len(OURS) :], len(OURS)
    for k, (name, _) in enumerate(OURS):
        leads = (accuracy[..., [k]] - accuracy[..., first_rival:]).mean(axis=(0, 1))
        yield Claim(
            f"Comparable to or better than {', '.join(rivals)} ({name})",
            None if np.isnan(leads).any() else bool((leads >= -MARGIN).all()),
            f"{', '.join(f'{lead:+.1f}' for lead in leads)} points on average",
        )
    ratios = np.exp(np.log(seconds[..., [0]] / seconds[..., first_rival:]).mean(axis=(0, 1)))
    yield Claim(
        f"ILA4 takes more time than {', '.join(rivals)}",
        None if np.isnan(ratios).any() else bool((ratios > 1).all()),
        f"our ILA4 takes {', '.join(f'{ratio:.2g}' for ratio in ratios)} times as long",
    )
