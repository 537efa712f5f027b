"""What a report concludes from made-up results whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier

import weka_bridge
from weka_bridge.measures.measures import MEASURES
from weka_bridge.measures.significance import holm, pairs_needed, wilcoxon
from weka_bridge.render.rankings import ranking_grid
from weka_bridge.study.curves import by_gaps_in_row, by_missing_rate
from weka_bridge.study.focus import Focus
from weka_bridge.study.ranking import rank
from weka_bridge.study.results import COLUMNS, Cell, Results


def results_of(figures, by_gaps=None, rates=(0,), where="both"):
    """`figures` is (data sets, conditions, learners, folds), and stands for every measure."""
    n_sets, _, n_learners, n_folds = figures.shape
    study = {
        "datasets": [{"name": f"d{d}", "features": 5} for d in range(n_sets)],
        "learners": [{"name": f"l{n}"} for n in range(n_learners)],
        "conditions": [{"mechanism": "mcar", "rate": rate, "where": where} for rate in rates],
        "runs": 1,
        "folds": n_folds,
    }
    cells = {}
    for place in np.ndindex(figures.shape[:3]):
        table = np.repeat(figures[place][:, None], len(COLUMNS), axis=1)
        table[:, COLUMNS.index("n_train")] = 80
        gaps = np.zeros((3, 6)) if by_gaps is None else by_gaps[place[0]]
        cells[place] = Cell(table, [None] * n_folds, [], gaps, np.full(n_folds, 20))
    return Results(study, cells)


def ranked(means, measure="pct_correct"):
    results, focus = results_of(means[:, None, :, None]), Focus(MEASURES[measure], 0, 0.05)
    ranking = rank(results, focus)
    return ranking, ranking_grid(results, focus, ranking)


def spaced(n_sets):
    return np.random.default_rng(0).normal([48, 60, 70, 80, 90], 2, (n_sets, 5))


def test_eight_sets_show_that_five_learners_beat_the_baseline():
    means = spaced(8)
    ranking, _ = ranked(means)
    assert [x.verdict for x in ranking.contrasts] == ["better"] * 4
    assert ranking.p_values is None  # ten pairs need nine sets
    best = ranking.contrasts[0]
    expected = stats.ttest_rel(means[:, 4], means[:, 0]).confidence_interval()
    assert best.differences.mean() + np.array([-1, 1]) * best.margin == pytest.approx(expected)
    assert [x.verdict for x in ranked(means, "log_loss")[0].contrasts] == ["worse"] * 4


def test_a_test_that_cannot_pass_gives_no_verdict():
    _, grid = ranked(spaced(7))
    assert not {"Verdict", "p"} & set(grid.header) and "95% interval" in grid.header
    assert "cannot reach 0.05 on fewer than 8 data sets" in " ".join(grid.notes)


def test_ties_can_put_a_verdict_out_of_reach():
    means = spaced(12)
    means[:, 1], means[3:, 2] = means[:, 0], means[3:, 0]
    verdicts = {x.learner: x.verdict for x in ranked(means)[0].contrasts}
    assert verdicts == {"l1": "equal on all", "l2": "too many ties", "l3": "better", "l4": "better"}


@pytest.mark.parametrize("n_tests", [1, 4, 10, 66])
def test_the_sets_needed_are_just_enough(n_tests):
    def least(n):
        return holm(np.full(n_tests, wilcoxon(np.arange(1.0, n + 1)))).min()

    assert least(pairs_needed(n_tests)) <= 0.05 < least(pairs_needed(n_tests) - 1)


def test_accuracy_falls_with_the_gaps_if_it_does_within_each_set():
    """The easier set has more gaps, so pooling the two would rise."""
    rows = np.array([[100, 100, 100, 0, 0, 0], [0, 0, 100, 100, 100, 0]], dtype=float)
    right = np.array([[60, 55, 50, 0, 0, 0], [0, 0, 99, 94, 89, 0]])
    curves = by_gaps_in_row(results_of(np.ones((2, 1, 1, 2)), np.stack([right, rows, rows], 1)))
    assert curves.labels == ["0", "1", "2", "3", "4"]
    assert curves.lines["l0"][0] == pytest.approx([0, -5, -10, -15, -20])
    alone = by_gaps_in_row(results_of(np.ones((1, 1, 1, 2)), np.stack([right, rows, rows], 1)))
    assert alone.lines["l0"][0] == pytest.approx([60, 55, 50])


def test_conditions_that_blank_only_training_rows_add_no_test_rows():
    def band(*rates):
        counts = np.array([[[60, 50, 0, 0, 0, 0], *[[100, 100, 0, 0, 0, 0]] * 2]] * 2, dtype=float)
        results = results_of(np.ones((2, len(rates), 1, 2)), counts, rates, where="train")
        return by_gaps_in_row(results).lines["l0"][1]

    assert band(0.1, 0.2, 0.3) == pytest.approx(band(0.1))


def test_a_band_is_the_corrected_interval_of_the_folds():
    figures = np.random.default_rng(0).normal(80, 3, (1, 2, 1, 5))
    curves = by_missing_rate(results_of(figures, rates=(0, 0.3)), MEASURES["pct_correct"])["mcar"]
    errors = figures[0, :, 0].std(axis=1, ddof=1) * np.sqrt(1 / 5 + 20 / 80)
    assert curves.lines["l0"][1] == pytest.approx(stats.t.ppf(0.975, 4) * errors)


def band_of_gaps(tmp_path, visits, grouped, alike):
    """Always guessing one class, on 300 patients. A patient's visits are `alike`, or unrelated."""
    rng, who = np.random.default_rng(0), np.arange(300).repeat(visits)
    cells = rng.normal(size=(len(who), 40))
    cells[rng.random(cells.shape) < 0.3] = np.nan
    frame = pd.DataFrame(np.where(np.isnan(cells[::visits][who]), np.nan, 1) if alike else cells)
    is_ill = (rng.random(300) < 0.4)[who] if alike else rng.random(len(who)) < 0.4
    frame = frame.add_prefix("x").assign(who=who, y=np.where(is_ill, "ill", "well"))
    entry = {"path": frame, "as_is": True, **({"group": "who"} if grouped else {"ignore": "who"})}
    study = {"datasets": [entry], "learners": [("guess", DummyClassifier())], "runs": 2}
    results = weka_bridge.batch(study, tmp_path, exports=False, n_jobs=1)
    return by_gaps_in_row(results).lines["guess"][1].mean()


@pytest.mark.parametrize(("alike", "widening"), [(True, 2), (False, 1)])
def test_a_band_of_gaps_counts_a_patient_once_if_the_visits_are_alike(tmp_path, alike, widening):
    by_patient, by_row = (band_of_gaps(tmp_path, 4, grouped, alike) for grouped in (True, False))
    assert by_patient / by_row == pytest.approx(widening, rel=0.08)
