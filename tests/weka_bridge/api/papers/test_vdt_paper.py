import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

import weka_bridge
from weka_bridge.api.papers import vdt


def test_reports_every_claim_and_macro_averages(monkeypatch, tmp_path):
    monkeypatch.setenv("WEKA_BRIDGE_DATA", str(tmp_path))
    monkeypatch.setattr(vdt, "_runs", lambda lab: 1)
    monkeypatch.setattr(vdt, "SIZES", (100,))
    findings = weka_bridge.reproduce("vdt", n_jobs=1)
    assert [claim.borne_out is None for claim in findings.claims] == [True] + [False] * 6
    assert any("colic is not bundled" in note for note in findings.notes)

    fold = vdt._fold(weka_bridge.read("glass"), 0)
    model = weka_bridge.make_learner(vdt.AS_PUBLISHED).fit_table(fold.train, fold.target)
    actual, predicted = fold.truth.actual, model.distribution(fold.test).argmax(axis=1)
    expected = precision_recall_fscore_support(
        actual, predicted, labels=np.unique(actual), average="macro", zero_division=0
    )
    shown = [float(row[2]) for row in findings.tables[0].rows if row[0].startswith("glass")]
    assert shown[1:] == pytest.approx([100 * expected[0], 100 * expected[1]], abs=0.051)
