"""Abas (2010): LGREM against MEM, GREM, MENEM and NNEM, by mean class error."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from pycore.missingness import draw_mask
from pycore.mixture import GREM, LGREM, MEM, MENEM, NNEM, paper_set
from pycore.mixture.paper_sets import class_errors
from pycore.schema import Floats, Ints, Table
from pycore.validation import to_table
from weka_bridge.api.papers.findings import Claim, Findings, Lab
from weka_bridge.files import read
from weka_bridge.measures.significance import ALPHA, corrected_t_test
from weka_bridge.progress import counting
from weka_bridge.render.tables import Grid
from weka_bridge.run.pool import check_limits, cores_for
from weka_bridge.run.worker import process_pool

METHODS = {"LGREM": LGREM, "MEM": MEM, "GREM": GREM, "MENEM": MENEM, "NNEM": NNEM}
RIVALS = tuple(METHODS)[1:]
SMALL_SETS = ("set 1", "set 2", "set 3", "set 4", "Iris")
RATES = ((10, 20), (30, 40), (50, 60))
MASKS = 10
STARTS, QUICK_STARTS = 20, 5
PAPER_PIMA_ERRORS = (0.426, 0.511)


class Trial(NamedTuple):
    name: str
    rates: tuple[int, int]
    mask: int
    n_init: int


class Score(NamedTuple):
    """One method on one masked set. `drift` is the MCE against the complete data's clusters."""

    mce: float
    drift: float
    class_gap: float  # the first class's error less the last's
    fill_error: float


@dataclass(frozen=True)
class Scores:
    """For each set and pair of rates, an array of (masks, methods, fields of `Score`)."""

    cells: dict[tuple[str, tuple[int, int]], Floats]

    def of(self, names: Sequence[str], measure: str) -> dict[tuple[str, tuple[int, int]], Floats]:
        field = Score._fields.index(measure)
        return {key: cell[:, :, field] for key, cell in self.cells.items() if key[0] in names}

    def grid(self, names: Sequence[str], measure: str, title: str) -> Grid:
        rows = []
        for (name, rates), cell in self.of(names, measure).items():
            marks = [" v*"[_sign(cell[:, j] - cell[:, 0])] for j in range(len(METHODS))]
            figures = [f"{x:.3f} {mark}" for x, mark in zip(cell.mean(axis=0), marks, strict=True)]
            rows.append([name, f"{rates[0]}, {rates[1]}", *figures])
        legend = "v: significantly higher than LGREM, so worse; *: lower (paired t-test, 5%)."
        return Grid(["Data", "Missing %", *METHODS], rows, 2, title, [legend])

    def claim(
        self, text: str, names: Sequence[str], measure: str, rivals: Sequence[str], side: int = 1
    ) -> Claim:
        """That LGREM is lower (`side` 1) or higher (-1): in most tests, and the reverse in none."""
        signs = [
            side * _sign(cell[:, list(METHODS).index(rival)] - cell[:, 0])
            for cell in self.of(names, measure).values()
            for rival in rivals
        ]
        agree, oppose = signs.count(1), signs.count(-1)
        evidence = f"{agree} of {len(signs)} tests agree, {oppose} oppose"
        return Claim(text, 2 * agree > len(signs) and not oppose, evidence)


def run(lab: Lab) -> Findings:
    n_init, rates = (QUICK_STARTS, RATES[1:2]) if lab.quick else (STARTS, RATES)
    keys = list(product((*SMALL_SETS, "Pima"), rates))
    trials = [Trial(name, pair, mask, n_init) for name, pair in keys for mask in range(MASKS)]
    check_limits(lab.n_jobs, None)
    with process_pool(cores_for(lab.n_jobs)) as pool:
        by_trial = list(counting(pool.map(run_trial, trials), len(trials), lab.progress))
    found = np.reshape(by_trial, (len(keys), MASKS, len(METHODS), -1))
    scores = Scores(dict(zip(keys, found, strict=True)))
    tables = [
        scores.grid((*SMALL_SETS, "Pima"), "mce", "Mean class error"),
        _complete_pima(n_init),
        scores.grid(["Pima"], "drift", "Mean class error against the complete data's clusters"),
        scores.grid((*SMALL_SETS, "Pima"), "fill_error", "RMSE of the fills, on a scale of 0 to 1"),
    ]
    notes = [
        f"{MASKS} masks for each pair of rates, and {n_init} starts for each fit.",
        "A claim of a difference is borne out if most of its tests agree and none opposes.",
        "The missing rates and the variance of the generated sets (0.5) are our choice, and only "
        "one of the paper's tables is compared.",
    ]
    return Findings("Abas (2010)", tables, _claims(scores), notes)


def _claims(scores: Scores) -> list[Claim]:
    gaps = [_sign(cell[:, 0]) != 0 for cell in scores.of(["Pima"], "class_gap").values()]
    return [
        scores.claim(
            "LGREM beats GREM on weakly correlated features (sets 2 and 4)",
            ["set 2", "set 4"],
            "mce",
            ["GREM"],
        ),
        scores.claim("LGREM beats MEM despite an outlier (set 4)", ["set 4"], "mce", ["MEM"]),
        scores.claim("LGREM beats MEM on overlapping classes (Iris)", ["Iris"], "mce", ["MEM"]),
        scores.claim(
            "LGREM beats mean and nearest-row filling (sets 1 to 4, Iris)",
            SMALL_SETS,
            "mce",
            ["MENEM", "NNEM"],
        ),
        scores.claim("On Pima's classes, LGREM errs most", ["Pima"], "mce", RIVALS, side=-1),
        Claim(
            "On Pima, LGREM errs equally on both classes",
            not any(gaps),
            f"they differ at {sum(gaps)} of {len(gaps)} pairs of rates",
        ),
        scores.claim(
            "LGREM keeps Pima's complete-data clusters better than MEM, GREM and MENEM",
            ["Pima"],
            "drift",
            ["MEM", "GREM", "MENEM"],
        ),
        scores.claim(
            "LGREM's fills are the most accurate", (*SMALL_SETS, "Pima"), "fill_error", RIVALS
        ),
    ]


def run_trial(trial: Trial) -> list[Score]:
    """Every method on one mask of one set, from the same starts."""
    table, classes = _load(trial.name, trial.mask)
    ordinary = table.take(classes >= 0)  # the outlier comes last, and is never masked
    hidden = np.zeros(table.values.shape, dtype=bool)
    for j, rate in zip((1, 4) if trial.name == "Pima" else (2, 3), trial.rates, strict=True):
        mask = draw_mask(
            ordinary, "mcar", rate / 100, (trial.mask, j), columns=[table.columns[j].name]
        )
        hidden[: len(ordinary)] |= mask.cells
    masked = table.with_values(np.where(hidden, np.nan, table.values))
    k, weights = classes.max() + 1, np.ones(len(table))
    reference = np.where(classes < 0, -1, _complete_clusters(table, k, trial.n_init))
    scores = []
    for method in METHODS.values():
        model = method(k, n_init=trial.n_init, max_donors=None, random_state=trial.mask)
        model.fit_table(masked, weights)
        errors = class_errors(classes, model.labels_)
        drift = class_errors(reference, model.labels_).mean()
        misses = ((model.fill(masked) - table.values) / np.ptp(table.values, axis=0))[hidden]
        scores.append(
            Score(errors.mean(), drift, errors[0] - errors[-1], np.mean(misses**2) ** 0.5)
        )
    return scores


def _load(name: str, seed: int) -> tuple[Table, Ints]:
    if name.startswith("set"):
        X, y = paper_set(int(name[-1]), seed)
        return to_table(X), y
    data = read({"Iris": "iris", "Pima": "diabetes"}[name])
    return data.table(), data.target().codes


def _complete_clusters(table: Table, k: int, n_init: int) -> Ints:
    return MEM(k, n_init=n_init, max_donors=None).fit_table(table, np.ones(len(table))).labels_


def _complete_pima(n_init: int) -> Grid:
    table, classes = _load("Pima", 0)
    ours = class_errors(classes, _complete_clusters(table, 2, n_init))
    rows = [
        [source, *(f"{x:.3f}" for x in (*errors, np.mean(errors)))]
        for source, errors in (("the paper", PAPER_PIMA_ERRORS), ("ours", ours))
    ]
    return Grid(
        ["", "Class 1", "Class 2", "Mean"], rows, title="Class errors of EM on complete Pima"
    )


def _sign(differences: Floats) -> int:
    """The sign of the mean if a paired t-test finds it significant, else 0."""
    is_significant = corrected_t_test(differences, test_to_train=0) <= ALPHA
    return int(np.sign(differences.mean())) if is_significant else 0
