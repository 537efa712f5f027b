import random

import pytest

import weka_bridge
from weka_bridge.study.definition import load_study

GOOD = """# iris and "j48"
datasets = ["iris"]
learners = ["j48"]
runs = 2
[missing]
mechanisms = ["mcar", "mnar"]
rates = [0, 0.1]
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("runs", "rnus", 4, "Did you mean 'runs'"),
        ("runs = 2", "runs = 0", 4, "1 or more"),
        ("runs = 2", 'runs = "2"', 4, "whole number"),
        ("runs = 2", "runs = true", 4, "whole number"),
        ("runs = 2", "runs = 999999999", 4, "the limit"),
        ("runs = 2", "folds = 3\nsplit = 70", 4, "not both"),
        ("runs = 2", "split = 0.7", 4, "such as 70"),
        ("runs = 2", 'metric = "logg_loss"', 4, "'log_loss'"),
        ("runs = 2", 'baseline = "jrip"', 4, "no learner"),
        ('["j48"]', '["j48",\n"jirp"]', 4, "Did you mean 'jrip'"),
        ('["j48"]', '["j48 -Z"]', 3, "Illegal options"),
        ('["j48"]', '["ila4 prediction=fist"]', 3, "prediction"),
        ('["j48"]', "[]", 3, "empty"),
        ('["j48"]', "[j48]", 3, "quotes"),
        ('["iris"]', '["irs"]', 2, "iris"),
        ('["iris"]', '["data/x.arff"]', 2, "no file"),
        ('["iris"]', '[{path = "iris", clas = 1}]', 2, "Did you mean 'class'"),
        ('["iris"]', '[{path = "iris", ignore = ["id"]}]', 2, "no column"),
        ('"mnar"', '"nmar"', 6, "Did you mean"),
        ("0.1]", "30]", 7, "such as 0.3"),
        ("0.1]", "0.1]\nfolds = 3", 8, "above [missing]"),
    ],
)
def test_a_fault_is_named_with_its_line_before_any_work(tmp_path, cli, old, new, line, said):
    (tmp_path / "study.toml").write_text(GOOD.replace(old, new))
    done = cli("batch", tmp_path / "study.toml", "-o", tmp_path / "out")
    assert done.status != 0 and not (tmp_path / "out").exists()
    assert f"study.toml, line {line}:" in done.err and said in done.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_study_saved_on_windows(tmp_path, encoding):
    (tmp_path / "s.toml").write_text(f'title = "Größe"\n{GOOD}', encoding=encoding, newline="\r\n")
    study = load_study(tmp_path / "s.toml")
    assert (study.title, study.n_jobs) == ("Größe", 30)


def test_paths_count_from_the_study_file(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("b", "a"):
        (tmp_path / "data" / f"{name}.csv").write_text("id,y,x\n1,p,0.5\n2,q,1.5\n")
    text = 'datasets = [{path = "data/*.csv", class = "y", ignore = "id"}]\nlearners = "ila4"'
    (tmp_path / "s.toml").write_text(text)
    datasets = load_study(tmp_path / "s.toml").datasets
    assert [(data.name, list(data.xy()[0])) for data in datasets] == [("a", ["x"]), ("b", ["x"])]


def test_a_damaged_study_gives_a_study_or_our_error(tmp_path):
    rng, refused = random.Random(0), 0
    for _ in range(150):
        at = rng.randrange(len(GOOD))
        text = GOOD[:at] + rng.choice(["", "[", '"', "0", "-", "\n", "\\", "{"]) + GOOD[at + 1 :]
        (tmp_path / "s.toml").write_text(text)
        try:
            assert load_study(tmp_path / "s.toml").n_jobs > 0
        except ValueError as error:
            refused += 1
            assert str(error).startswith(str(tmp_path))
    assert refused > 50


@pytest.mark.parametrize("as_frame", [False, True])
def test_an_entry_in_memory_keeps_its_options(as_frame):
    data = weka_bridge.read("labor")
    entry = {
        "path": data.to_frame() if as_frame else data,
        "name": "pensions",
        "class": "pension",
        "ignore": ["class"],
        "nominal": "duration",
        "as_is": True,
    }
    (found,) = load_study({"datasets": [entry], "learners": ["ila4"]}).datasets
    assert (found.name, found.class_attribute.name, found.ignored) == ("pensions", "pension", (16,))
    assert found.attributes[0].kind == "nominal"
    assert found.options.as_is
