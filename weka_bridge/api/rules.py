"""Learn rules from all of a data set, and give them as text, CSV or JSON."""

from typing import Any

from pycore.foreign import as_table_classifier
from pycore.ila.rules import DESCRIBED_RULES
from pycore.impute.treated import untreated
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.errors import UsageError, suggestion
from weka_bridge.files import read
from weka_bridge.files.output import PathLike, check_output, write_text
from weka_bridge.jvm.names import SHORT_NAMES, class_and_options
from weka_bridge.progress import note
from weka_bridge.render.rules import FORMATS
from weka_bridge.run.design import learnable


def rules(
    learner: Any,
    data: Any,
    *,
    format: str | None = None,
    output: PathLike | None = None,
    limit: int | None = None,
    **reading: Any,
) -> str:
    """The rules of ila4, ila, ila4-weighted or jrip, which may follow a treatment.

    `format` is text, csv or json; by default as `output` ends, or text. `limit` keeps only the
    strongest rules, and 0 keeps all; by default only text that goes to no file is cut short.

    >>> rules("ila4", "weather", format="csv").splitlines()[0]
    'rule,conditions,class,kind,support,confidence,size,filled'
    """
    (chosen,) = resolve_learners([learner])
    if not _learns_rules(untreated(chosen.estimator)):
        raise UsageError(f"{chosen.name} learns no rules. Use ila4, ila, ila4-weighted or jrip.")
    if format is not None and format not in FORMATS:
        raise UsageError(f"There is no format {format!r}. {suggestion(format, FORMATS)}")
    if limit is not None and limit < 0:
        raise UsageError(f"The limit is a number of rules, or 0 for all; not {limit}.")
    dataset = read(data, **reading)
    path = None if output is None else check_output(output, [dataset.path])
    ending = path.suffix.lower().removeprefix(".") if path else ""
    format = format or (ending if ending in FORMATS else "text")
    if limit is None and format == "text" and path is None:
        limit = DESCRIBED_RULES

    table, target = learnable(dataset)
    note(*dataset.learning_notes())
    model = as_table_classifier(chosen.estimator).fit_table(table, target)
    learnt = untreated(model)
    text = FORMATS[format](learnt, limit or None)
    note(*(said for said in model.notes() if said not in text))
    if limit and (left_out := len(learnt.rules_) - limit) > 0:
        note(f"{left_out:,} of {len(learnt.rules_):,} rules are left out; --limit 0 gives all.")
    if path:
        write_text(path, text)
    return text


def _learns_rules(estimator: Any) -> bool:
    if hasattr(estimator, "scheme"):
        return class_and_options(estimator.scheme)[0] == SHORT_NAMES["jrip"]
    return hasattr(estimator, "rules_frame")
