import numpy as np
import pytest
from scipy.stats import ttest_rel

from weka_bridge.api.papers import lgrem
from weka_bridge.api.papers.findings import Lab


def test_the_experiments_give_every_table_and_claim(tmp_path, monkeypatch):
    monkeypatch.setattr(lgrem, "MASKS", 2)
    monkeypatch.setattr(lgrem, "QUICK_STARTS", 1)
    findings = lgrem.run(Lab(tmp_path, quick=True, n_jobs=1))
    errors = {row[0]: float(row[2].split()[0]) for row in findings.tables[0].rows}
    assert list(errors) == ["set 1", "set 2", "set 3", "set 4", "Iris", "Pima"]
    assert errors["set 1"] < 0.05 < errors["set 2"]
    assert len(findings.claims) == 8
    assert "0.426" in findings.render()


@pytest.mark.parametrize(("shift", "borne_out"), [(0.1, True), (0, False), (-0.1, False)])
def test_a_verdict_follows_the_paired_t_test(shift, borne_out):
    cell = np.random.default_rng(0).normal(0.3, 0.02, size=(10, 5, 4))
    cell[:, 1] += shift
    claim = lgrem.Scores({("Iris", (10, 20)): cell}).claim("", ["Iris"], "mce", ["MEM"])
    assert claim.borne_out is borne_out
    assert (ttest_rel(cell[:, 1, 0], cell[:, 0, 0]).pvalue < 0.05) == (shift != 0)
