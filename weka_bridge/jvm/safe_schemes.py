"""The schemes that a model file may name: those known to touch no file and open no window.

A model file may come from anyone, and loading it runs Weka with its options. So classes and
values are allowed by name, and whatever is not listed is refused.
"""

import re
from itertools import islice

from weka_bridge.jvm.names import is_wekas_own
from weka_bridge.jvm.schemes import Part, parts_of

_CLASSES = """
    BayesNet NaiveBayes NaiveBayesMultinomial NaiveBayesMultinomialUpdateable NaiveBayesUpdateable
    GaussianProcesses LinearRegression Logistic MultilayerPerceptron SGD SMO SimpleLinearRegression
    SimpleLogistic VotedPerceptron IBk KStar LWL DecisionTable JRip M5Rules OneR PART ZeroR
    DecisionStump HoeffdingTree J48 LMT M5P REPTree RandomForest RandomTree

    AdaBoostM1 AttributeSelectedClassifier Bagging ClassificationViaRegression
    CostSensitiveClassifier FilteredClassifier IterativeClassifierOptimizer LogitBoost
    MultiClassClassifier MultiClassClassifierUpdateable MultiScheme RandomCommittee RandomSubSpace
    RandomizableFilteredClassifier Stacking Vote WeightedInstancesHandlerWrapper

    NormalizedPolyKernel PolyKernel Puk RBFKernel
    BallTree CoverTree KDTree LinearNNSearch
    ChebyshevDistance EuclideanDistance ManhattanDistance MinkowskiDistance
    BMAEstimator SimpleEstimator HillClimber K2 TAN TabuSearch

    BestFirst GreedyStepwise Ranker CfsSubsetEval CorrelationAttributeEval GainRatioAttributeEval
    InfoGainAttributeEval OneRAttributeEval ReliefFAttributeEval SymmetricalUncertAttributeEval
    WrapperSubsetEval

    AllFilter AttributeSelection Center ClassBalancer Discretize MultiFilter NominalToBinary
    Normalize NumericToNominal PKIDiscretize PrincipalComponents RandomProjection Remove
    RemoveUseless ReplaceMissingValues Resample SpreadSubsample Standardize
"""
SAFE_CLASSES = frozenset(_CLASSES.split())

# What those classes offer that does touch a file or the screen.
UNSAFE_OPTIONS = {
    "BayesNet": {"-B"},
    "CostSensitiveClassifier": {"-C", "-N"},
    "HillClimber": {"-X"},
    "MultilayerPerceptron": {"-G"},
    "TabuSearch": {"-X"},
    "Vote": {"-P"},
}

_WORDS = (
    "first|last|[aiot]|acc|rmse|mae|auc|auprc|f-meas|kappa|RMSE|AVG|PROD|MAJ|MIN|MAX|MED|"
    "BAYES|BDeu|MDL|ENTROPY|AIC|[dmn]|Sparse1|Sparse2|Gaussian"
)
_FLAG = re.compile(r"-[A-Za-z][\w-]*", re.ASCII)
# Numbers, ranges, matrices and a few words: nothing that names a folder or another class.
_VALUE = re.compile(rf"(?:[\d\s.,;+\[\]-]|(?<=\d)[eE]|\b(?:{_WORDS})\b)*+", re.ASCII)
_MAX_PARTS, _MAX_LENGTH = 100, 5000


def unsafe_piece(class_name: str, options: str) -> str | None:
    """Inside `using_java`: the first class or option, at any depth, not known to be safe."""
    if not class_name or len(options) > _MAX_LENGTH:
        return "a scheme of this length"
    parts = list(islice(parts_of(class_name, options), _MAX_PARTS))
    if len(parts) == _MAX_PARTS:
        return "a scheme of so many parts"
    return next(filter(None, map(_unsafe_in, parts)), None)


def _unsafe_in(part: Part) -> str | None:
    if part.class_name and not (part.name in SAFE_CLASSES and is_wekas_own(part.class_name)):
        return part.class_name
    if part.name == "CostSensitiveClassifier" and "-cost-matrix" not in part.words:
        return f"{part.name} without -cost-matrix"  # it would look for a file of costs
    for word in part.words:
        is_plain = _FLAG.fullmatch(word) or _VALUE.fullmatch(word)
        if word in UNSAFE_OPTIONS.get(part.name, ()) or not is_plain:
            return f"the option {word[:60]!r} of {part.name or 'a learner'}"
    return None
