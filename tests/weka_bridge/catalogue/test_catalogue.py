import pytest

from pycore.errors import Refusal
from weka_bridge import UsageError, make_learner, read
from weka_bridge.catalogue.classes import find_class, option_defaults
from weka_bridge.catalogue.notation import canonical_name
from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS


@pytest.mark.parametrize("spec", ["ILA4 prediction=first", "ila4 --prediction first"])
def test_options_in_either_notation(spec):
    assert make_learner(spec).prediction == "first"


def test_treatments_nest_and_a_plus_in_a_number_is_no_treatment():
    model = make_learner("Indicator + mi+logistic -R 1e+2")
    assert [type(x).__name__ for x in (model.treatment, model.estimator.treatment)] == [
        "Indicator",
        "MI",
    ]
    assert model.estimator.estimator.scheme == "logistic -R 1e+2"
    assert canonical_name("Indicator + MI+Logistic -R 1e+2") == "indicator+mi+logistic -R 1e+2"


def test_an_option_may_be_a_learner():
    model = make_learner("vdt estimator='j48 -C 0.1' min_view_share=0")
    assert (model.estimator.scheme, model.min_view_share) == ("j48 -C 0.1", 0)


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("ila4 predicton=first", "Did you mean 'prediction'"),
        ("ila4 --prediction", "needs a value"),
        ("vdt min_view_share=half", "takes a value like 0"),
        ("vdt 'min", "unclosed quote"),
        ("", "no learner"),
    ],
)
def test_a_wrong_spec_names_its_fault(spec, said):
    with pytest.raises(UsageError, match=said):
        make_learner(spec)


@pytest.mark.parametrize("value", ["1,2", "2.5", "none", "true", "-1", "nan", "inf"])
def test_any_value_of_any_option_works_or_is_refused_in_words(value):
    X, y = read("weather").xy()
    specs = [
        f"{name} {option}={value}{'+knn' * (table is TREATMENTS)}"
        for table in (LEARNERS, TREATMENTS)
        for name, entry in table.items()
        if not entry.is_weka
        for option in option_defaults(find_class(entry.class_name))
    ]
    refused = 0
    for spec in specs:
        try:
            assert len(make_learner(spec).fit(X, y).predict(X)) == len(y)
        except Refusal:
            refused += 1
    assert refused
