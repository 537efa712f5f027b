"""Each trap in many forms, and what only looks like one. Names are blank unless they are tested."""

import numpy as np
import pandas as pd
import pytest

import weka_bridge
from tests.support import ROOT, SHARED, needs_shared
from weka_bridge.errors import UsageError
from weka_bridge.measures.guards import guarded
from weka_bridge.measures.guards.overlap import with_overlap

seeds = pytest.mark.parametrize("seed", range(3))


def check(frame, doubts=False, **options):
    return guarded(weka_bridge.read(frame, **options), doubts=doubts)


def deeds(frame, **options):
    return [(x.kind, x.column) for x in check(frame, **options).findings if x.acted]


def noise(rng, n=120, columns=3, **first):
    """Sorted by class."""
    cells = {f"x{j}": rng.normal(size=n).round(2) for j in range(columns)}
    return pd.DataFrame({**first, **cells, "y": np.where(np.arange(n) < 0.4 * n, "ill", "well")})


def shuffled(frame):
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def visits(rng, counts, codes=None, wobble=0.3, name="k"):
    people = noise(
        rng, len(counts), 4, **{name: np.arange(len(counts)) if codes is None else codes}
    )
    frame = people.loc[people.index.repeat(counts)].reset_index(drop=True)
    for column in frame.columns[1:-1]:
        frame[column] = (frame[column] + wobble * rng.normal(size=len(frame))).round(2)
    return frame


IDENTIFIERS = {
    "from 0": lambda rng: np.arange(120),
    "in tens": lambda rng: 5000 + 10 * np.arange(120),
    "falling": lambda rng: np.arange(120)[::-1],
    "with holes": lambda rng: np.sort(rng.choice(400, 120, replace=False)),
    "far apart": lambda rng: 10**7 + rng.integers(1, 9999, 120).cumsum(),
    "two ranges": lambda rng: np.append(1000 + np.arange(48), 70000 + np.arange(72)),
    "with gaps": lambda rng: np.where(rng.random(120) < 0.1, np.nan, np.arange(120)),
    "afresh in each class": lambda rng: np.append(np.arange(48), np.arange(72)),
    "texts": lambda rng: [f"S-{n:x}" for n in rng.permutation(120)],
}


@seeds
@pytest.mark.parametrize("form", IDENTIFIERS)
def test_an_identifier_is_left_out(form, seed):
    rng = np.random.default_rng(seed)
    data = check(noise(rng, k=IDENTIFIERS[form](rng)))
    assert [(x.kind, x.column) for x in data.findings] == [("identifier", "k")]
    assert data.features == [1, 2, 3] and data.groups is None


@pytest.mark.parametrize("form", ["from 0", "in tens", "with holes", "two ranges", "texts"])
def test_shuffling_the_rows_hides_no_identifier(form):
    rng = np.random.default_rng(0)
    assert deeds(shuffled(noise(rng, k=IDENTIFIERS[form](rng)))) == [("identifier", "k")]


@seeds
@pytest.mark.parametrize("name", ["k", "price"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_distinct_price_stays(name, is_sorted, seed):
    rng = np.random.default_rng(seed)
    frame = noise(rng, 300, **{name: np.unique(rng.lognormal(12, 0.5, 400).astype(int))[:300]})
    frame["y"] = np.where(np.arange(300) + rng.normal(0, 60, 300) > 150, "dear", "cheap")
    assert deeds(frame if is_sorted else shuffled(frame)) == []


@pytest.mark.parametrize("name", ["id", "patient_id", "Subject", "Unnamed: 0"])
def test_a_name_alone_decides_nothing(name):
    rng = np.random.default_rng(0)
    for cells in (rng.normal(size=120), rng.integers(3, size=120), rng.integers(12, size=120)):
        assert deeds(noise(rng, **{name: cells})) == []


@pytest.mark.parametrize("words", [("no", "yes"), (7.5, 0), (True, False)])
def test_a_copy_of_the_class_is_left_out_if_it_is_mostly_known(words):
    frame = shuffled(noise(np.random.default_rng(0)))
    frame.insert(0, "k", frame.y.map({"ill": words[0], "well": words[1]}))
    for unknown, expected in ((0, 1), (6, 1), (60, 0)):
        gappy = frame.assign(k=frame.k.mask(frame.index < unknown))
        assert deeds(gappy) == [("class copy", "k")] * expected


@pytest.mark.parametrize("words", [("I", "W", "Il"), (1, 0, 11)])
@pytest.mark.parametrize("slip", ["swapped", "misspelt", "in the class", "few rows"])
@pytest.mark.parametrize("at", [0, 30])
def test_a_few_typos_hide_no_copy_of_the_class(words, slip, at):
    frame = noise(np.random.default_rng(0), 40 if slip == "few rows" else 300)
    frame.insert(0, "k", frame.y.map({"ill": words[0], "well": words[1]}))
    wrong = {"swapped": ("k", words[1]), "in the class": ("y", "il")}.get(slip, ("k", words[2]))
    frame.loc[[at] if slip == "few rows" else [at, at + 1, at + 2], wrong[0]] = wrong[1]
    (found,) = check(frame).findings
    assert (found.kind, found.column, found.acted) == ("class copy", "k", True)
    assert f"but for {1 if slip == 'few rows' else 3} of {len(frame)} rows" in found.text


def test_a_good_test_for_a_rare_class_stays():
    frame = noise(np.random.default_rng(0), 2000).assign(y=["ill"] * 30 + ["well"] * 1970)
    frame.insert(0, "k", (frame.index >= 4) & (frame.index < 36))  # right in 99.5% of the rows
    frame.insert(0, "claim", np.where(frame.y == "ill", frame.x0, 0))
    assert check(frame).findings == ()


def test_a_near_copy_stays_but_is_always_told():
    frame = shuffled(noise(np.random.default_rng(0), 60))
    frame.insert(0, "k", (frame.y == "ill") ^ (frame.index < 1))
    (found,) = check(frame).findings
    assert not found.acted and "'k' is the class in other words but for 1 of 60" in found.text


def days(numbers):
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(numbers, "D").round("s")


ENTRY_DATES = {
    "one a day": lambda rng: np.arange(120),
    "newest first": lambda rng: -np.arange(120),
    "five a day": lambda rng: np.arange(120) // 5,
    "with the time": lambda rng: rng.exponential(size=120).cumsum(),
    "with gaps": lambda rng: np.where(rng.random(120) < 0.1, np.nan, np.arange(120)),
    "the second class first": lambda rng: np.append(500 + np.arange(48), np.arange(72)),
}


@pytest.mark.parametrize("form", ENTRY_DATES)
def test_a_date_of_entry_in_a_file_sorted_by_class_is_left_out(form):
    rng = np.random.default_rng(0)
    frame = noise(rng, k=days(ENTRY_DATES[form](rng)))
    assert deeds(frame) == [("identifier", "k")]
    assert 0 in check(frame, use="k").features
    assert check(frame.assign(y=rng.permutation(frame.y))).findings == ()


def test_other_dates_stay():
    rng = np.random.default_rng(0)
    assert deeds(shuffled(noise(rng, k=days(np.arange(120))))) == [("identifier", "k")]
    within_class = np.append(np.sort(rng.random(48)), np.sort(rng.random(72)))
    for numbers in (np.zeros(120), 900 * within_class):
        assert check(noise(rng, k=days(numbers))).findings == ()
    ten_days = np.append(np.arange(800) // 80, np.arange(1200) // 120)
    assert check(noise(rng, 2000, k=days(ten_days))).findings == ()


def test_what_may_be_a_measure_that_sorts_the_classes_stays_but_is_always_told():
    rng = np.random.default_rng(0)
    cells = np.sort(rng.random(120))
    dates = days((30_000 * cells).round())
    for frame in (noise(rng, k=cells), noise(rng, born=dates), shuffled(noise(rng, k=dates))):
        (found,) = check(frame).findings
        assert not found.acted and "sorts the rows by class" in found.text


def test_a_near_copy_and_telling_gaps_are_only_doubted():
    frame = shuffled(noise(np.random.default_rng(0), 300))
    frame.insert(0, "k", (frame.y == "ill") ^ (frame.index < 6))
    frame["x0"] = frame.x0.mask(frame.y == "well")
    found = [(x.kind, x.column, x.acted) for x in check(frame, doubts=True).findings]
    assert found == [("giveaway", "k", False), ("giveaway", "x0", False)]


def test_a_match_that_chance_explains_is_no_copy():
    frame = pd.DataFrame(np.eye(40), columns=[f"x{j}" for j in range(40)])
    assert deeds(frame.assign(y=["rare"] + ["usual"] * 39)) == []


CODES = {
    "counted": lambda rng: 101 + np.arange(60),
    "far apart": lambda rng: rng.choice(10**6, 60, replace=False),
    "far apart by class": lambda rng: np.sort(rng.choice(10**6, 60, replace=False)),
    "texts": lambda rng: [f"P{n:03}" for n in rng.permutation(60)],
}


@seeds
@pytest.mark.parametrize("form", CODES)
@pytest.mark.parametrize("layout", ["even", "uneven", "shuffled", "changing class", "ignored"])
def test_a_subjects_rows_stay_together(form, layout, seed):
    rng = np.random.default_rng(seed)
    counts = np.full(60, 4) if layout == "even" else rng.integers(1, 8, 60)
    frame = visits(rng, counts, CODES[form](rng))
    if layout == "changing class":
        frame["y"] = frame.y.mask(rng.random(len(frame)) < 0.2, "worse")
    frame = shuffled(frame) if layout == "shuffled" else frame
    data = check(frame, ignore=["k"] * (layout == "ignored"))
    assert pd.Series(data.groups).groupby(frame.k).nunique().eq(1).all()
    may_be_a_measure = form == "far apart" and layout != "ignored"
    assert data.groups.max() == 59 and data.ignored == (() if may_be_a_measure else (0,))


def test_the_subject_is_told_from_its_age_its_income_and_its_visits():
    rng = np.random.default_rng(0)
    frame = visits(rng, np.full(80, 10))
    frame.insert(0, "age", rng.integers(20, 80, 80).repeat(10))
    frame.insert(0, "pay", rng.integers(10_000, 90_000, 80).repeat(10))
    frame.insert(0, "visit", np.tile(np.arange(10), 80))
    assert deeds(frame) == [("subject", "k")]
    assert check(frame).features == [0, 1, 2, 4, 5, 6, 7]
    without = check(frame.drop(columns="k"))  # the pay gives the subject away, and is still learnt
    assert without.groups.max() == 79 and without.ignored == ()


@seeds
def test_telling_categories_and_measurements_are_no_subjects(seed):
    rng = np.random.default_rng(seed)
    town, age, n = rng.integers(100, size=1500), rng.integers(18, 90, 1500), 1500
    odds = 3 * rng.normal(size=100)[town] + (age - 50) / 10 + rng.logistic(size=n)
    frame = noise(rng, n, town=[f"t{k}" for k in town], age=age, hour=np.arange(n) % 24)
    frame = frame.assign(x0=(age + rng.normal(0, 3, n)).round(1), y=np.where(odds > 0, "p", "q"))
    for ordered in (frame, frame.sort_values("age"), frame.sort_values("town")):
        assert deeds(ordered.reset_index(drop=True)) == []


@pytest.mark.parametrize("labels", [10, 40])
def test_a_category_that_settles_the_class_is_only_doubted(labels):
    rng = np.random.default_rng(0)
    kind = rng.integers(labels, size=2000)
    frame = noise(rng, 2000, k=[f"t{k}" for k in kind]).assign(y=np.where(kind % 3, "p", "q"))
    assert deeds(frame) == []
    assert "giveaway" in [x.kind for x in check(frame, doubts=True).findings]


def test_a_gap_inside_a_subjects_run_is_that_subjects():
    frame = visits(np.random.default_rng(0), np.full(30, 4))
    data = check(frame.assign(k=frame.k.mask(frame.index.isin([1, 7]))))
    assert data.groups[1] == data.groups[0] and (data.groups == data.groups[7]).sum() == 1
    assert "gap there (1)" in data.findings[0].text


@seeds
@pytest.mark.parametrize("form", ["thrice", "rare class", "bootstrap", "old ids", "new ids"])
@pytest.mark.parametrize("columns", [2, 6])
def test_copies_stay_together(form, columns, seed):
    rng = np.random.default_rng(seed)
    frame = noise(rng, 200, columns)
    rows = {
        "rare class": np.concatenate([np.arange(10).repeat(3), np.arange(80, 200)]),
        "bootstrap": rng.integers(200, size=200),
    }.get(form, np.arange(200).repeat(3))
    frame = frame.loc[rows].reset_index(drop=True)
    if form.endswith("ids"):
        frame.insert(0, "k", rows if form == "old ids" else np.arange(len(rows)))
    data = check(shuffled(frame.assign(row=rows)).drop(columns="row"))
    assert pd.Series(data.groups).groupby(shuffled(pd.Series(rows))).nunique().eq(1).all()
    assert len(data.features) == columns


@seeds
@pytest.mark.parametrize(("rare", "twice"), [(60, 10), (60, 2), (12, 1)])
def test_a_few_proven_copies_stay_together(rare, twice, seed):
    frame = noise(np.random.default_rng(seed), 600, 6).assign(y=np.arange(600) < rare)
    groups = check(pd.concat([frame, frame[:twice]])).groups
    assert groups.max() == 599 and (groups[600:] == groups[:twice]).all()


def test_copies_too_few_to_move_a_figure_leave_wekas_folds():
    for rows, twice in ((120, 1), (5000, 5)):
        frame = noise(np.random.default_rng(0), rows, 5)
        assert check(pd.concat([frame, frame[:twice]])).groups is None


@pytest.mark.parametrize(("columns", "scale"), [(2, 30), (2, 100), (3, 10), (4, 4), (8, 1)])
def test_a_few_chance_repeats_are_no_copies(columns, scale):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        cells = scale * (rng.normal(size=(500, columns)) + rng.normal(size=(500, 1)))
        assert check(pd.DataFrame(cells.round()).assign(y=rng.random(500) < 0.1)).groups is None


@seeds
def test_chance_repeats_in_coarse_or_nearly_empty_rows_are_no_copies(seed):
    rng = np.random.default_rng(seed)
    coarse = noise(rng, 600, 16)
    side = (coarse.y == "ill").to_numpy()[:, None]
    coarse.iloc[:, :16] = 1.0 * (side ^ (rng.random((600, 16)) < 0.08))
    empty = noise(rng, 600, 5, sex=rng.integers(2, size=600))
    empty.iloc[rng.random(600) < 0.4, 1:6] = np.nan
    for frame in (coarse, empty):
        assert frame.duplicated().mean() > 0.2 and deeds(frame) == []


@pytest.mark.parametrize("form", [int, float])
def test_a_test_files_subjects_are_known_however_their_numbers_are_written(form, tmp_path):
    frame = visits(np.random.default_rng(0), np.full(40, 3))
    frame[:30].astype({"k": form}).to_csv(tmp_path / "test.csv", index=False)
    train = check(frame)
    found = with_overlap(train, weka_bridge.read_like(tmp_path / "test.csv", train)).findings
    assert "30 of the 30 test rows have a 'k' that was trained on" in found[1].text


def test_the_user_has_the_last_word():
    rng = np.random.default_rng(0)
    frame = visits(rng, np.full(40, 3))
    frame.insert(0, "n", np.arange(120))
    frame.insert(0, "site", frame.k % 5)
    assert deeds(frame) == [("identifier", "n"), ("subject", "k")]
    assert deeds(frame, use="n") == [("subject", "k")] and 1 in check(frame, use="n").features
    assert check(frame, use="k").groups is None and 2 in check(frame, use="k").features
    assert check(frame, as_is=True).findings == check(frame, as_is=True).ignored == ()
    by_site = check(frame, group="site")
    assert by_site.groups.max() == 4 and by_site.ignored == (0, 1, 2)
    assert check(frame, group="site", use="site", as_is=True).ignored == ()
    crossing = check(frame.assign(site=frame.n % 5), group="site").findings[-1].text
    assert crossing == "'k' seems to identify a subject too, but --group splits its rows."
    for options, message in (
        ({"group": "y"}, "'y' is the class"),
        ({"use": "n", "ignore": "n"}, "'n' is ignored"),
        ({"group": "sight"}, "Did you mean 'site'"),
    ):
        with pytest.raises(UsageError, match=message):
            check(frame, **options)


@pytest.mark.parametrize("rows", [0, 1, 2, 9])
def test_tiny_and_empty_tables_pass(rows):
    frame = pd.DataFrame({"a": [np.nan] * 9, "b": [np.inf] * 9, "c": 1, "y": list("pqpqpqpqp")})
    assert not any(x.acted for x in check(frame.astype({"y": "category"})[:rows], True).findings)


def test_no_bundled_set_raises_an_alarm():
    paths = sorted((ROOT / "arff_data" / "sets").iterdir())
    assert len(paths) > 20 and not [path for path in paths if check(path).findings]


@needs_shared
def test_of_the_published_sets_only_the_real_traps_are_found():
    found = set()
    for path in sorted(SHARED.glob("data/*/*.*")):
        if (data := weka_bridge.read(path)).class_attribute.kind == "nominal":
            found |= {(data.name, x.column) for x in guarded(data).findings}
    speakers = {(name, "Speaker Number") for name in ("vowel_0", "vowel_30")}
    copies = {("splice", None), ("colic", None), ("colic_0", None)}  # of 60 and of 22 cells
    assert found == {("splice", "Instance_name"), ("zoo", "animal"), *speakers, *copies}
