import csv
import io
import json

import numpy as np
import pytest

import weka_bridge
from pycore import Blend
from tests.reference.clinic import clinic


@pytest.fixture
def data(tmp_path):
    X, y = clinic(2, 120)
    path = tmp_path / "clinic.csv"
    X[["age", "ph", "ward"]].assign(state=y).to_csv(path, index=False)
    return path


def test_the_ending_chooses_the_form(cli, data, tmp_path):
    for ending, sign in {"md": "| Column |", "tex": r"\toprule", "html": "<script>"}.items():
        assert cli("rules", "scorecard", "-t", data, "-o", tmp_path / f"card.{ending}").status == 0
        assert sign in (tmp_path / f"card.{ending}").read_text("utf-8")


def test_the_printed_card_is_the_saved_one_and_explains_its_rows(cli, data, tmp_path):
    model, options = tmp_path / "card.wbm", ["--positive", "well", "--threshold", "0.8"]
    printed = cli("rules", "scorecard max_lines=2", "-t", data, *options).out
    assert printed.startswith("Scorecard: the chance that state is well\n")
    assert cli("train", "scorecard max_lines=2", "-t", data, "-o", model, *options).status == 0
    assert weka_bridge.load(model).describe() == printed
    least = int(printed.split("Predict well from a chance of 80%: a total of ")[1].split()[0])
    for row in weka_bridge.predict(model, data, explain=True).itertuples():
        verdict, *lines = row.explanation.splitlines()
        total = sum(int(line.split()[0]) for line in lines)
        overruled = "ill, by the threshold. The model says: " * (0.5 <= row.probability_well < 0.8)
        assert verdict == f"{overruled}total {total}: {row.probability_well:.1%} chance of well"
        assert (row.predicted == "well") == (total >= least)


def test_a_column_that_leaks_is_kept_off_the_card(cli, tmp_path):
    X, y = clinic(2, 120)
    X[["age"]].assign(copy=y.astype(str) + "!", state=y).to_csv(tmp_path / "a.csv", index=False)
    done = cli("rules", "scorecard", "-t", tmp_path / "a.csv")
    assert "copy" not in done.out and "age" in done.out


def test_by_lines_teaches_once_a_fold_in_any_order_and_with_rows_unused(monkeypatch):
    def teach(table, target, seed):
        lessons.append(len(table))
        return np.full((len(table), target.n_classes), np.nan)

    lessons, data = [], weka_bridge.read("weather")
    data.weights[0] = 0
    monkeypatch.setattr("weka_bridge.api.rules.teach", teach)
    weka_bridge.rules("scorecard", data, by_lines=True, folds=3)
    assert len(lessons) == 3


def test_evaluate_shows_the_card_that_rules_gives(cli):
    options = "-t", "weather", "--positive", "N", "--threshold", 0.3
    card = cli("rules", "scorecard", *options).out
    assert "from a chance of 30%" in card
    assert card.strip() in cli("evaluate", "scorecard", *options, "-x", 2, "-j", 1).out


def test_by_lines_gives_compares_figures_and_teaches_once_a_fold(cli, data, monkeypatch):
    lessons, fit = [], Blend.fit_held_out
    monkeypatch.setattr(Blend, "fit_held_out", lambda *given: lessons.append(1) or fit(*given))
    done = cli(
        "rules", "scorecard max_lines=5", "-t", data, "--by-lines", "-x", 2, "--format", "json"
    )
    rows = {row["max_lines"]: row for row in json.loads(done.out)}
    assert list(rows) == [1, 2, 3, 4, 5, 6, 8, 12, 16, 24, None] and len(lessons) == 2
    alone = weka_bridge.compare(data, ["scorecard max_lines=2", "blend"], folds=2)
    assert alone.log_loss.tolist() == [rows[2]["log_loss"], rows[None]["log_loss"]]

    text = cli("rules", "scorecard", "-t", data, "--by-lines", "-x", 2, "--metric", "log_loss").out
    (line,) = (x.split() for x in text.splitlines() if x.startswith("2 "))
    behind = rows[2]["log_loss"] - rows[None]["log_loss"]
    assert (line[2], line[6]) == (f"{rows[2]['log_loss']:.3f}", f"{behind:.3f}")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["mi+scorecard"], "cannot show a treatment"),
        (["scorecard", "--limit", 3], '"scorecard max_lines=3"'),
        (["scorecard", "-x", 3], "go with --by-lines"),
        (["ila4", "--by-lines"], "is for scorecard"),
        (["ila4", "--format", "html"], "Only a card can be written as html"),
        (["scorecard", "--by-lines", "--format", "html"], "Only a card can be written as html"),
    ],
)
def test_wrong_calls_are_refused(cli, words, said):
    done = cli("rules", *words, "-t", "weather")
    assert (done.status, said in done.err) == (2, True), done.err


@pytest.mark.parametrize("learner", ["ila4", "ila4-weighted"])
def test_rules_as_markdown_and_latex(learner):
    listed = list(csv.DictReader(io.StringIO(weka_bridge.rules(learner, "weather", format="csv"))))
    markdown = weka_bridge.rules(learner, "weather", format="markdown").splitlines()
    assert [line.split(" | ")[1] for line in markdown[2:]] == [row["class"] for row in listed]
    assert ("Weight" in markdown[0]) == (learner == "ila4-weighted")
    assert weka_bridge.rules(learner, "weather", format="latex").count(r"\\") == len(listed) + 1
