import numpy as np
import pytest

import arff_data
from pycore.mixture.paper_sets import paper_set
from tests.support import SHARED, needs_shared
from weka_bridge import read, write

BUNDLED = [name for name, entry in arff_data.manifest().items() if entry.source]


@pytest.fixture(autouse=True)
def empty_user_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_BRIDGE_DATA", str(tmp_path))


def test_the_manifest_lists_exactly_the_files():
    assert sorted(path.stem for path in arff_data.SETS.iterdir()) == sorted(BUNDLED)


@pytest.mark.parametrize("name", BUNDLED)
def test_each_set_is_for_classification_and_carries_its_credit(name):
    lines = arff_data.find(name).read_text().splitlines()
    heading = " ".join(line.removeprefix("% ") for line in lines if line.startswith("%"))
    assert arff_data.manifest()[name].credit in heading
    assert (read(name).target().class_weights() > 0).sum() > 1


@pytest.mark.parametrize(
    ("name", "class_sizes", "gaps"),
    [
        ("vote", [267, 168], 392),
        ("balance", [288, 49, 288], 0),
        ("tic-tac-toe", [332, 626], 0),
        ("monk1", [62, 62], 0),
        ("breast-w", [458, 241], 16),
        ("ecoli", [143, 77, 52, 35, 20, 5, 2, 2], 0),
        ("weather-missing", [5, 9], 17),
    ],
)
def test_published_counts(name, class_sizes, gaps):
    data = read(name)
    assert data.target().class_weights().tolist() == class_sizes
    assert np.isnan(data.values).sum() == gaps


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_the_lgrem_sets_are_the_generated_ones(number):
    X, y = paper_set(number)
    data = read(f"lgrem{number}")
    np.testing.assert_allclose(data.table().values, X)
    np.testing.assert_array_equal(data.target().codes, y)


@needs_shared
@pytest.mark.parametrize(
    "name", [n for n in BUNDLED if not (n.startswith("lgrem") or arff_data.manifest()[n].differs)]
)
def test_rows_and_labels_are_in_their_published_order(name):
    published = read(next(SHARED.glob(f"data/*/{name}.arff")))
    np.testing.assert_array_equal(read(name).values, published.values)


def test_an_absent_set_says_where_to_get_it_and_where_to_put_it(tmp_path):
    with pytest.raises(arff_data.NotBundled, match="UCI") as error:
        read("colic")
    assert str(tmp_path / "colic.arff") in str(error.value)


def test_the_users_copy_replaces_only_a_set_that_differs_or_is_absent(tmp_path):
    assert "no gaps" in read("mushroom").notes[0]
    assert str(tmp_path) not in read("mushroom").notes[0]
    for name in ["colic", "mushroom", "vote"]:
        write(read("weather"), tmp_path / f"{name}.arff")
    assert [len(read(name)) for name in ["colic", "mushroom", "vote"]] == [14, 14, 435]
    assert "your own mushroom.arff" in read("mushroom").notes[0]
    assert str(tmp_path) not in read("mushroom").notes[0]
