import io
import json
import pickle
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

import pycore
import weka_bridge
from scripts import fuzz_model_file as fuzz
from weka_bridge import InputError, UsageError
from weka_bridge.models import archive, from_bytes
from weka_bridge.models.state import StateReader, StateWriter

FIRST = fuzz.RELEASED / "0.1.0"
GOOD = (FIRST / "ila4.wbm").read_bytes()


def round_trip(value):
    encoder = StateWriter()
    text = json.dumps([encoder.encode(value), encoder.columns, encoder.arrays], allow_nan=False)
    encoded, columns, described = json.loads(text)
    return StateReader({}, columns, described, b"".join(encoder.buffers)).decode(encoded)


def rezipped(method=zipfile.ZIP_DEFLATED, **changed):
    """As a zip tool would leave it."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(GOOD)) as old, zipfile.ZipFile(stream, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, changed.get(name.split(".")[0], old.read(name)))
        new.comment = old.comment
    return stream.getvalue()


def crafted(change):
    document, buffer = archive.unpack(GOOD, "good")
    change(document)
    return archive.pack(document, buffer, compress=True)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.binary()
scalars |= st.sampled_from(["", "tuple", "\u00e9\n"])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(scalars, inner),
    max_leaves=10,
)


@given(values)
def test_plain_values_come_back_as_they_were(value):
    assert repr(round_trip(value)) == repr(value)


@given(
    arrays.arrays(
        st.sampled_from(["?", "u1", "i2", "i8", "f4", "f8", "U3", "M8[ms]"]),
        arrays.array_shapes(min_dims=0, min_side=0),
    ),
    st.booleans(),
)
def test_arrays_keep_their_bits_and_their_order_in_memory(array, transposed):
    array = array.T if transposed else array
    back = round_trip(array)
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())
    assert (np.isfortran(back), back.flags.writeable) == (np.isfortran(array), True)


def test_a_shared_array_is_stored_once():
    array = np.arange(3.0)
    first, second = round_trip([array, array])
    assert first is second


@pytest.mark.parametrize(
    "labels",
    [
        [3, 1],
        [True, False],
        [2.5, 1.0],
        [b"u", b"v"],
        ["é\n'", "\ud800"],
        list(pd.interval_range(0, 2)),
        list(pd.to_datetime(["2020-01-01", "2021-01-01"], utc=True)),
    ],
    ids=repr,
)
def test_labels_keep_their_types(labels, tmp_path):
    column = pd.Categorical.from_codes([0, 1] * 3, pd.Index(labels, dtype=object))
    X, y = pd.DataFrame({"a": column}), [7, 9] * 3
    weka_bridge.save(pycore.ILA4().fit(X, y), tmp_path / "m.wbm")
    model = weka_bridge.load(tmp_path / "m.wbm")
    assert model.predict(X).tolist() == y
    assert [(type(x), x) for x in model.columns_[0].labels] == [(type(x), x) for x in labels]


@pytest.mark.parametrize("name", ["MI", "KNNI", "Iterative", "Indicator", "LGREMImputer"])
def test_an_imputer_alone_fills_as_before(name, tmp_path):
    X, _ = weka_bridge.read(FIRST / "sample.arff").xy()
    imputer = getattr(pycore, name)().set_output(transform="pandas").fit(X)
    weka_bridge.save(imputer, tmp_path / "m.wbm")
    filled = weka_bridge.load(tmp_path / "m.wbm").transform(X)
    pd.testing.assert_frame_equal(filled, imputer.transform(X), check_exact=True)


def test_a_refused_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "m.wbm"
    path.write_bytes(GOOD)
    foreign = pycore.Treated(pycore.MI(), LogisticRegression()).fit([[0], [1]], ["p", "q"])
    with pytest.raises(UsageError, match="LogisticRegression cannot be saved without a pickle"):
        weka_bridge.save(foreign, path)
    with pytest.raises(NotFittedError):
        weka_bridge.save(pycore.ILA4(), path)
    assert [p.read_bytes() for p in tmp_path.iterdir()] == [GOOD]


def test_what_could_not_be_loaded_is_not_saved(tmp_path, monkeypatch):
    model = from_bytes(GOOD).estimator
    monkeypatch.setitem(archive.MAX_BYTES, "arrays.bin", 100)
    with pytest.raises(UsageError, match="too large to save"):
        weka_bridge.save(model, tmp_path / "m.wbm")
    with pytest.raises(InputError, match="limit is 100"):
        from_bytes(GOOD)
    assert not list(tmp_path.iterdir())


def test_every_truncation_and_every_changed_byte_is_refused():
    for at in range(len(GOOD)):
        with pytest.raises(InputError, match="truncated or altered"):
            from_bytes(GOOD[:at])
        with pytest.raises(InputError, match=r"truncated or altered|not a model|limit"):
            from_bytes(GOOD[:at] + bytes([GOOD[at] ^ 1 << at % 8]) + GOOD[at + 1 :])


def test_an_edited_member_is_refused():
    text = zipfile.ZipFile(io.BytesIO(GOOD)).read("model.json")
    with pytest.raises(InputError, match="truncated or altered"):
        from_bytes(rezipped(model=text.replace(b'"vote"', b'"first"')))


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match=r"format 3, newer than .* Upgrade"):
        from_bytes(rezipped(format='{"format": 3}'))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pickle.dumps(print), "not a model file"),
        (b"@relation x", "not a model file"),
        (b"\xac\xed\x00\x05", r"Weka's own \.model"),
        (rezipped(format="[" * 4000), "altered"),
        (rezipped(format=bytes(10**6)), "limit"),
        (rezipped(zipfile.ZIP_BZIP2), "altered"),
    ],
    ids=["pickle", "arff", "java", "nesting", "bomb", "bzip2"],
)
def test_other_files_are_named_for_what_they_are(content, cause, tmp_path):
    (tmp_path / "m.wbm").write_bytes(content)
    with pytest.raises(InputError, match=rf"m\.wbm: .*{cause}"):
        weka_bridge.load(tmp_path / "m.wbm")


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.update(estimator=[1]),
        lambda d: d.update(versions=[]),
        lambda d: d["estimator"]["object"][1].pop("rule_set_"),
        lambda d: d["arrays"].insert(0, ["|O", [1], "C"]),
        lambda d: d["arrays"].insert(0, ["<f8", [10**12], "C"]),
        lambda d: d["arrays"].insert(0, ["<f8", [-1], "C"]),
        lambda d: d["columns"][1].update(labels={"column": 0}),
        lambda d: d["header"].update(class_index=99),
    ],
)
def test_a_sealed_file_can_build_only_what_is_listed(change):
    with pytest.raises(InputError, match="not a model that weka-bridge wrote"):
        from_bytes(crafted(change))


@pytest.mark.parametrize(
    ("change", "part"),
    [
        (lambda d: d.update(estimator={"object": ["pathlib.Path", {}]}), "class 'pathlib.Path'"),
        (lambda d: d.update(versions={"ILA4": 99}), "version 99 of ILA4"),
        (lambda d: d["columns"][0].update(__class__=1), "Column with '__class__'"),
    ],
)
def test_a_part_from_a_later_release_asks_for_an_upgrade(change, part):
    with pytest.raises(InputError, match=f"{part}, which .* does not know. Upgrade"):
        from_bytes(crafted(change))


def test_a_file_cannot_hide_a_method():
    loaded = from_bytes(crafted(lambda d: d["estimator"]["object"][1].update(predict=1)))
    assert callable(loaded.estimator.predict)


def test_an_option_that_the_file_lacks_takes_its_default():
    loaded = from_bytes(crafted(lambda d: d["estimator"]["object"][1].pop("budget")))
    assert loaded.estimator.budget == pycore.ILA4().budget


def test_random_damage_gives_a_prediction_or_our_own_error(tmp_path):
    rng, outcomes = random.Random(0), set()
    data = weka_bridge.read(FIRST / "sample.arff")
    for model in sorted(FIRST.glob("*.wbm")):
        for damage in fuzz.DAMAGES:
            (tmp_path / "m.wbm").write_bytes(damage(model.read_bytes(), rng))
            outcomes.add(fuzz.outcome(tmp_path / "m.wbm", data, explain=False))
    assert outcomes == {"refused", "predicted"}
