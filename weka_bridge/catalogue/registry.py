"""The one table that names every learner, treatment and clusterer. Adding one is an entry here."""

from dataclasses import dataclass

from weka_bridge.jvm.names import SHORT_NAMES


@dataclass(frozen=True)
class Entry:
    class_name: str  # a public name of pycore, a class of Weka's, or MODULE:CLASS
    origin: str
    summary: str
    gaps_in_training: str
    gaps_at_prediction: str

    @property
    def is_weka(self) -> bool:
        return self.origin == "Weka"


_MARGINALISED = "Left out of the row's likelihood; nothing is filled."
_LEARNT_SIDE = "Each split learns which side takes the gaps."
_FOLLOWS_SIDE = "Goes to the learnt side, or to the larger one if training had no such gap."
_ALL_BRANCHES = "The row goes down every branch, in proportion to the training rows."

LEARNERS = {
    "ila4": Entry(
        "ILA4",
        "paper",
        "IF-THEN rules, shortest first (Elhassan et al., 2022)",
        "Nothing is filled first: a gap is compatible with any rule of the row's class.",
        "A rule on a missing value does not fire; other rules and naive Bayes decide.",
    ),
    "ila": Entry(
        "ILA",
        "paper",
        "ILA4's predecessor, for complete data",
        "Filled with the most common value.",
        "Filled with the most common training value.",
    ),
    "vdt": Entry(
        "VDT",
        "paper",
        "A tree of views, each with a 3-NN (Huang et al., 2020)",
        "Each node learns from rows complete on its view; the rest go to an unknown child.",
        "It goes to the unknown child, and rows nearest on the features it has vote too.",
    ),
    "mgei": Entry(
        "MGEI",
        "paper",
        "VDT's rival: an ensemble with a group per pattern of gaps",
        "Each group learns from the rows complete on its features.",
        "Only the groups whose features the row observes vote.",
    ),
    "knn": Entry(
        "NearestNeighbours",
        "paper",
        "The 3-NN that ends VDT's rivals, as in knni+knn",
        "Rows are kept with their gaps.",
        "As in Weka's IBk, a gap is as far from the other value as it could be.",
    ),
    "lgrem": Entry(
        "LGREMClassifier",
        "paper",
        "A Gaussian mixture per class (after Abas, 2010)",
        "Numeric gaps are filled by kernel regression within each component; nominal ones skipped.",
        _MARGINALISED,
    ),
    "ila4-weighted": Entry(
        "WeightedILA4",
        "ours",
        "ILA4's rules with learnt weights",
        "A condition on a gap holds in part, by the value's frequency.",
        "A condition on a gap holds in part, by the value's training frequency.",
    ),
    "mixture-ensemble": Entry(
        "MixtureEnsemble", "ours", "Averaged per-class mixtures", _MARGINALISED, _MARGINALISED
    ),
    "blend": Entry(
        "Blend",
        "ours",
        "Our most accurate: a calibrated blend of several learners",
        "Each member has its own way; gaps that predict the class are learnt from.",
        "Each member has its own way; which cells are missing counts too.",
    ),
    "scorecard": Entry(
        "Scorecard",
        "ours",
        "Our most readable: twelve lines of points to add up by hand",
        "Nothing is filled: each column's gap gets points of its own.",
        "The card says what each missing value scores.",
    ),
    "j48": Entry(
        SHORT_NAMES["j48"],
        "Weka",
        "The C4.5 decision tree",
        "A row is split among the branches, with fractional weights.",
        _ALL_BRANCHES,
    ),
    "jrip": Entry(
        SHORT_NAMES["jrip"],
        "Weka",
        "RIPPER rules",
        "A condition on a gap fails, so the row is left for later rules.",
        "A condition on a gap fails; the row may fall to the default rule.",
    ),
    "logistic": Entry(
        SHORT_NAMES["logistic"],
        "Weka",
        "Multinomial logistic regression with a ridge",
        "Filled with the mean or the mode.",
        "Filled with the training mean or mode.",
    ),
    "naivebayes": Entry(
        SHORT_NAMES["naivebayes"],
        "Weka",
        "Naive Bayes",
        "Left out of that attribute's estimate.",
        "The attribute is left out of the product.",
    ),
    "randomforest": Entry(
        SHORT_NAMES["randomforest"],
        "Weka",
        "100 bagged random trees",
        "A row is split among the branches, with fractional weights.",
        _ALL_BRANCHES,
    ),
    "hgb": Entry(
        "BoostedTrees",
        "scikit-learn",
        "HistGradientBoostingClassifier",
        _LEARNT_SIDE,
        _FOLLOWS_SIDE,
    ),
    "sk-forest": Entry(
        "Forest", "scikit-learn", "RandomForestClassifier", _LEARNT_SIDE, _FOLLOWS_SIDE
    ),
}

# These need the extra "boosters". pycore.boosters gives each the data in its own way.
BOOSTERS = {
    "catboost": Entry(
        "catboost:CatBoostClassifier",
        "CatBoost",
        "Boosted symmetric trees, with statistics of the class for labels",
        "A numeric gap is below every number; a nominal one is a label of its own.",
        "The same.",
    ),
    "lightgbm": Entry(
        "lightgbm:LGBMClassifier",
        "LightGBM",
        "Boosted trees, grown leaf by leaf",
        _LEARNT_SIDE,
        "Goes to the learnt side; a number counts as 0 if training had no such gap.",
    ),
    "xgboost": Entry(
        "xgboost:XGBClassifier",
        "XGBoost",
        "Boosted trees",
        _LEARNT_SIDE,
        "Goes to the learnt side.",
    ),
}

_AS_IN_TRAINING = "Filled in the same way, from the training rows."

TREATMENTS = {
    "delete": Entry(
        "Delete", "paper", "Complete cases", "Rows with a gap are dropped.", "Left to the learner."
    ),
    "mcv": Entry(
        "MCV", "paper", "Most common value", "Filled with the most common value.", _AS_IN_TRAINING
    ),
    "mcvrc": Entry(
        "MCVRC",
        "paper",
        "Most common value within the class",
        "Filled with the most common value in the row's class.",
        "Filled as by mcv: a new row has no class.",
    ),
    "mi": Entry("MI", "paper", "Mean imputation", "Filled with the mean or mode.", _AS_IN_TRAINING),
    "knni": Entry(
        "KNNI", "paper", "Nearest-neighbour imputation", "Filled from neighbours.", _AS_IN_TRAINING
    ),
    "ccmvi": Entry(
        "CCMVI",
        "paper",
        "Class-centre imputation",
        "Filled from the centre of the row's class.",
        "Filled from the nearest class centre.",
    ),
    "lgrem": Entry(
        "LGREMImputer",
        "paper",
        "LGREM's fills",
        "Filled by kernel regression within the row's cluster.",
        _AS_IN_TRAINING,
    ),
    "iterative": Entry(
        "Iterative",
        "after scikit-learn",
        "Chained regressions",
        "Each column is predicted from the others, in rounds.",
        _AS_IN_TRAINING,
    ),
    "missforest": Entry(
        "MissForest",
        "after R",
        "Chained random forests (Stekhoven and Bühlmann, 2012)",
        "Each column is predicted from the others by a forest, in rounds.",
        _AS_IN_TRAINING,
    ),
    "mice": Entry(
        "MICE",
        "after R",
        "Chained equations (van Buuren and Groothuis-Oudshoorn, 2011)",
        "Each gap gets one plausible value, drawn given the other columns.",
        _AS_IN_TRAINING,
    ),
    "indicator": Entry(
        "Indicator",
        "after scikit-learn",
        "Missingness indicators",
        "Filled, and a new column marks where the gaps were.",
        "Filled and marked in the same way.",
    ),
}

CLUSTERERS = {
    **{name.lower(): name for name in ("LGREM", "MEM", "GREM", "MENEM", "NNEM")},
    "em": "weka.clusterers.EM",
    "simplekmeans": "weka.clusterers.SimpleKMeans",
}

DEFAULT_LEARNERS = ("ila4", "vdt", "lgrem", "blend", *SHORT_NAMES)
