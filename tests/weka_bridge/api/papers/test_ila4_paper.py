import pytest

import weka_bridge
from weka_bridge.api.papers import ila4


@pytest.fixture(scope="module")
def findings():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ila4, "REPEATS", 2)
        patch.setattr(ila4, "CONTESTS", {("j48", "jrip"): ("hayes-roth",)})
        return weka_bridge.reproduce("ila4", quick=True, n_jobs=1)


def test_our_figures_stand_beside_the_papers(findings):
    rules, accuracy, study = findings.tables
    assert ["balance", "0%", "303", "303", "3.41", "3.41"] in [row[:6] for row in rules.rows]
    assert all(set(row[2:]) == {"100.0"} for row in accuracy.rows if row[1] == "0%")
    assert len(study.rows) == 2
    assert "failed" not in study.render("table")


def test_delete_fails_visibly_when_no_row_is_complete(findings):
    accuracy = findings.tables[1]
    row = next(row for row in accuracy.rows if row[:2] == ["vote", "50%"])
    assert row[accuracy.header.index("delete+ila")] == "failed"
    assert "no row" in accuracy.notes[0]


def test_claims_are_judged_both_ways(findings):
    verdicts = {claim.text: claim.borne_out for claim in findings.claims}
    assert verdicts["On complete data every training row is classified right"] is True
    assert verdicts["More gaps give more rules"] is False
