"""Filling the gaps of a data set, and finding out which imputer fills it best."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycore.errors import Refusal
from pycore.impute import Delete, as_treatment
from pycore.impute.base import TableImputer, Treatment, no_classes
from pycore.impute.scoring import FillScore, score_fills
from pycore.missingness import draw_mask
from pycore.schema import Floats, Target
from weka_bridge import files
from weka_bridge.catalogue.notation import canonical_name, make_treatment
from weka_bridge.catalogue.registry import TREATMENTS
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError, check_whole
from weka_bridge.files.dates import DateFormat
from weka_bridge.files.output import PathLike
from weka_bridge.measures.guards import identifiers
from weka_bridge.progress import Progress, counting, note, silent
from weka_bridge.shown import Shown

DEFAULT_TREATMENT = "iterative"  # the winner of scripts/rank_imputers.py
# One fills nothing, one as mi does, and one draws plausible values instead of the best guesses.
NOT_SCORED = ("delete", "indicator", "mice")
HIDDEN_SHARE = 0.1
SCORING_MASKS = 3
MAX_SCORED_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Imputed(Shown):
    """`scores` has a row for each imputer, the best first, if scoring was asked for."""

    data: Dataset
    treatment: str
    filled: int  # cells
    dropped: int  # rows
    scores: pd.DataFrame | None = None


def impute(
    data: files.Source,
    treatment: Any = DEFAULT_TREATMENT,
    *,
    output: PathLike | None = None,
    score: bool = False,
    seed: int = 1,
    has_class: bool = True,
    progress: Progress = silent,
    **reading: Any,
) -> Imputed:
    """Fill the gaps in the features, and write the result to `output`.

    `treatment` is a name, one of `pycore`'s treatments, or any imputer with `fit` and `transform`.
    Observed cells, the header and the weights do not change. Nor do the class (unless `has_class`
    is false), ignored columns, identifiers, strings and columns with nothing observed. `score`
    ranks the imputers on known cells of this data, which `seed` hides.

    >>> impute("vote", "knni").filled
    392
    """
    check_whole("The seed", seed, 0)
    chosen = as_treatment(make_treatment(treatment) if isinstance(treatment, str) else treatment)
    name = canonical_name(treatment) if isinstance(treatment, str) else repr(chosen)
    if not has_class and (chosen.uses_class or reading.get("class_column") is not None):
        raise UsageError("--no-class goes with neither -c nor a treatment that uses the class.")
    dataset = files.read(data, **reading)
    if output is not None:
        files.check_target(output, [dataset.path])
    work = to_treat(dataset, has_class)
    try:
        treated = _treated(dataset, work, chosen)
        scores = _ranking(work, {name: chosen}, seed, progress) if score else None
    except (InputError, UsageError):
        raise
    except Refusal as error:
        raise InputError(dataset.source, str(error)) from None
    if output is not None:
        files.write(treated, output)
    dropped = len(dataset) - len(treated)
    filled = 0 if dropped else int(np.isnan(work.table().values).sum())
    if filled and (output is not None or not score):
        note(
            "One fill for each gap understates the spread, so intervals and p-values from the "
            "result are too small. For those, draw several tables with --multiple 20 (impute_many)."
        )
    return Imputed(treated, name, filled, dropped, scores)


def to_treat(dataset: Dataset, has_class: bool) -> Dataset:
    """The same data, arranged so that its `features` are the columns to fill."""
    if not len(dataset):
        raise InputError(dataset.source, "it has no rows, so there is nothing to fill.")
    if not dataset.weights.any():
        raise InputError(dataset.source, "every row has the weight 0. Remove the weights.")
    empty = np.flatnonzero(np.isnan(dataset.values).all(axis=0)).tolist()
    work = replace(dataset, ignored=tuple(sorted({*dataset.ignored, *empty})))
    work = (work if has_class else work.without_class()).with_gaps()
    note(*work.notes)
    found = identifiers(work)
    for j in found:
        note(
            f"{work.attributes[j].name!r} is an identifier: it is not filled, and fills no other "
            "column. --as-is makes it an ordinary one."
        )
    return replace(work, ignored=tuple(sorted({*work.ignored, *found}))) if found else work


def _target(work: Dataset, treatment: Treatment) -> Target:
    """Only a treatment that declares that it uses the class is shown it."""
    return replace(work, ignored=()).target() if treatment.uses_class else no_classes(work.weights)


def _treated(dataset: Dataset, work: Dataset, treatment: Treatment) -> Dataset:
    table, n_features = work.table(), len(work.features)
    result = treatment.treat_once(table, _target(work, treatment))
    dataset = replace(dataset, values=work.values)
    if isinstance(treatment, Delete):
        dataset = dataset.take(np.flatnonzero(~np.isnan(table.values).any(axis=1)))
    values = dataset.values.copy()
    values[:, work.features] = result.values[:, :n_features]
    for j in work.features:
        if (gaps := np.isnan(dataset.values[:, j])).any():
            values[gaps, j] = _as_written(values[gaps, j], values[~gaps, j], work.attributes[j])
    note_what_is_left(dataset, work, values)
    note(*treatment.notes() if isinstance(treatment, TableImputer) else ())
    if treatment.uses_class:
        note(
            "These fills were chosen by each row's class, so a learner tested on the result looks "
            "better than it is. For a fair test, put the treatment before it: mcvrc+j48."
        )
    treated = replace(dataset, values=values, notes=())
    added = [column.name for column in result.columns[n_features:]]
    return _with_columns(treated, added, result.values[:, n_features:]) if added else treated


def _as_written(fills: Floats, known: Floats, attribute: Attribute) -> Floats:
    """Fills of the kind that the column holds: one of its two values, whole numbers, or days."""
    if attribute.kind == "date":  # a finer fill would force another format into the header
        form = DateFormat(attribute.date_format)
        return np.array([form.parse(form.format(fill)) for fill in fills])
    if attribute.kind != "numeric" or (known % 1).any():
        return fills
    low, high = known.min(), known.max()
    if np.isin(known, (low, high)).all():
        return np.where(fills - low > high - fills, high, low)
    return fills.round().clip(low, high) + 0.0  # never -0


def _with_columns(dataset: Dataset, names: list[str], values: Any) -> Dataset:
    """New numeric columns go before the last one, where every command looks for the class."""
    if taken := [attribute.name for attribute in dataset.attributes if attribute.name in names]:
        raise InputError(dataset.source, f"it already has a column {taken[0]!r}. Rename that one.")
    last = len(dataset.attributes) - 1

    def moved(position: int) -> int:
        return position + len(names) if position == last else position

    return replace(
        dataset,
        attributes=(*dataset.attributes[:last], *map(Attribute, names), dataset.attributes[last]),
        values=np.hstack([dataset.values[:, :last], values, dataset.values[:, last:]]),
        class_index=moved(dataset.class_position) if dataset.has_class else None,
        ignored=tuple(map(moved, dataset.ignored)),
    )


def note_what_is_left(dataset: Dataset, work: Dataset, values: Any) -> None:
    def reason(j: int) -> str:
        if np.isnan(values[:, j]).all():
            return "nothing observed"
        if j in dataset.ignored:
            return "ignored"
        if j in work.ignored:
            return "an identifier"
        is_string = dataset.attributes[j].kind == "string"
        return "strings" if is_string else "the class; --no-class fills it"

    left = np.flatnonzero(np.isnan(values).any(axis=0)).tolist()
    names = [f"{dataset.attributes[j].name!r} ({reason(j)})" for j in left[:10]]
    if left:
        note(f"Gaps remain in {', '.join(names)}{' and others' * (len(left) > 10)}.")


def _ranking(
    work: Dataset, given: dict[str, Treatment], seed: int, progress: Progress
) -> pd.DataFrame:
    if len(work) > MAX_SCORED_ROWS:
        note(f"The imputers are scored on {MAX_SCORED_ROWS:,} rows drawn at random.")
        work = work.take(
            np.sort(np.random.default_rng(seed).permutation(len(work))[:MAX_SCORED_ROWS])
        )
    table = work.table()
    masks = [draw_mask(table, "mcar", HIDDEN_SHARE, (seed, run)) for run in range(SCORING_MASKS)]
    if not masks[0].cells.any():
        raise InputError(work.source, "too few cells are known to hide some. Leave out --score.")
    candidates = {name: make_treatment(name) for name in TREATMENTS if name not in NOT_SCORED}
    has_labels = work.has_class and work.class_attribute.kind == "nominal"
    imputers = {
        name: imputer
        for name, imputer in (candidates | given).items()
        if isinstance(imputer, TableImputer) and (has_labels or not imputer.uses_class)
    }
    records: list[dict[str, Any]] = []
    for name, imputer in counting(imputers.items(), len(imputers), progress):
        try:
            result, error = score_fills(imputer, table, _target(work, imputer), masks), None
        except Refusal as failure:
            result, error = FillScore(math.nan, math.nan, math.nan), str(failure)
        facts = {"uses_class": imputer.uses_class, "error": error}
        records.append({"treatment": name, **asdict(result), **facts})
    return pd.DataFrame(records).sort_values("relative_error", kind="stable", ignore_index=True)
