"""The measures that can be shown, ranked and tested, by our names and Weka's."""

from dataclasses import dataclass

from weka_bridge.errors import UsageError, suggestion


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    weka_name: str  # its column in results.arff
    decimals: int
    higher_is_better: bool


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("pct_correct", "Accuracy %", "Percent_correct", 2, True),
        Measure("pct_incorrect", "Error %", "Percent_incorrect", 2, False),
        Measure("pct_unclassified", "Unclassified %", "Percent_unclassified", 2, False),
        Measure("correct", "Correct", "Number_correct", 2, True),
        Measure("incorrect", "Incorrect", "Number_incorrect", 2, False),
        Measure("unclassified", "Unclassified", "Number_unclassified", 2, False),
        Measure("balanced_accuracy", "Balanced accuracy %", "Balanced_accuracy", 2, True),
        Measure("log_loss", "Log loss", "Log_loss", 3, False),
        Measure("kappa", "Kappa", "Kappa_statistic", 3, True),
        Measure("mae", "Mean absolute error", "Mean_absolute_error", 4, False),
        Measure("rmse", "Root mean squared error", "Root_mean_squared_error", 4, False),
        Measure("rae", "Relative absolute error %", "Relative_absolute_error", 2, False),
        Measure("rrse", "Root relative squared error %", "Root_relative_squared_error", 2, False),
        Measure("weighted_tp_rate", "TP rate", "Weighted_avg_true_positive_rate", 3, True),
        Measure("weighted_fp_rate", "FP rate", "Weighted_avg_false_positive_rate", 3, False),
        Measure("weighted_precision", "Precision", "Weighted_avg_IR_precision", 3, True),
        Measure("weighted_recall", "Recall", "Weighted_avg_IR_recall", 3, True),
        Measure("weighted_f_measure", "Weighted F", "Weighted_avg_F_measure", 3, True),
        Measure("weighted_mcc", "MCC", "Weighted_avg_matthews_correlation", 3, True),
        Measure("weighted_roc_area", "ROC area", "Weighted_avg_area_under_ROC", 3, True),
        Measure("weighted_prc_area", "PRC area", "Weighted_avg_area_under_PRC", 3, True),
        # For the positive class against all others.
        Measure("sensitivity", "Sensitivity", "Sensitivity", 3, True),
        Measure("specificity", "Specificity", "Specificity", 3, True),
        Measure("ppv", "PPV", "Positive_predictive_value", 3, True),
        Measure("npv", "NPV", "Negative_predictive_value", 3, True),
        Measure("brier", "Brier score", "Brier_score", 4, False),
        # The Experimenter's figures for one class, by default the first.
        Measure("first_class_tp_rate", "TP rate, first class", "True_positive_rate", 3, True),
        Measure("first_class_fp_rate", "FP rate, first class", "False_positive_rate", 3, False),
        Measure("first_class_precision", "Precision, first class", "IR_precision", 3, True),
        Measure("first_class_recall", "Recall, first class", "IR_recall", 3, True),
        Measure("first_class_f_measure", "F, first class", "F_measure", 3, True),
        Measure("first_class_mcc", "MCC, first class", "Matthews_correlation", 3, True),
        Measure("first_class_roc_area", "ROC area, first class", "Area_under_ROC", 3, True),
        Measure("first_class_prc_area", "PRC area, first class", "Area_under_PRC", 3, True),
        Measure("fit_seconds", "Fit s", "Elapsed_Time_training", 3, False),
        Measure("predict_seconds", "Predict s", "Elapsed_Time_testing", 3, False),
        Measure("fit_cpu_seconds", "Fit CPU s", "UserCPU_Time_training", 3, False),
        Measure("predict_cpu_seconds", "Predict CPU s", "UserCPU_Time_testing", 3, False),
        Measure("model_size", "Model size", "Model_size", 1, False),
        Measure("rules", "Rules", "measureNumRules", 1, False),
        Measure("conditions_per_rule", "Conditions per rule", "Conditions_per_rule", 2, False),
        Measure("pct_decided_by_rule", "Decided by a rule %", "Percent_decided_by_rule", 2, True),
    )
}

# Of a study's treatments, on the cells that it blanked. They are in the order of `FillScore`.
FILL_MEASURES = {
    measure.name: measure
    for measure in (
        Measure("fill_error", "Fill error", "Fill_error", 3, False),
        Measure("fill_rmse", "Fill RMSE", "Fill_RMSE", 3, False),
        Measure("fill_wrong_labels", "Share of wrong fills", "Fill_wrong_labels", 3, False),
    )
}

STUDY_MEASURES = MEASURES | FILL_MEASURES

NEED_POSITIVE = ("sensitivity", "specificity", "ppv", "npv")

_ALIASES = {
    "accuracy": "pct_correct",
    "f": "weighted_f_measure",
    "f1": "weighted_f_measure",
    "auc": "weighted_roc_area",
    "roc_auc": "weighted_roc_area",
    "logloss": "log_loss",
}


def find_measure(name: str, known: dict[str, Measure] = MEASURES) -> Measure:
    """By our name, Weka's, or a usual one; `weighted_` may be left off."""
    key = name.lower().replace("-", "_").replace(" ", "_")
    by_weka_name = {measure.weka_name.lower(): measure.name for measure in known.values()}
    for candidate in (key, _ALIASES.get(key), by_weka_name.get(key), f"weighted_{key}"):
        if candidate in known:
            return known[candidate]
    if key in FILL_MEASURES:
        raise UsageError(f"Only a study measures {key}. Use batch, or impute --score.")
    raise UsageError(f"There is no measure {name!r}. {suggestion(key, [*known, *_ALIASES])}")
