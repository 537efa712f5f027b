"""Learn rules or a scorecard from all of a data set, and give them in a form to read or keep."""

from pathlib import Path
from typing import Any

from pycore.ila.rules import DESCRIBED_RULES
from pycore.impute.treated import Treated, untreated
from pycore.schema import Floats, Table, Target
from pycore.scorecard.classifier import Scorecard, teach
from weka_bridge.api.compare import compare_records
from weka_bridge.api.train import fit_on_all
from weka_bridge.catalogue.learner import Learner, resolve_learners
from weka_bridge.catalogue.notation import is_weka
from weka_bridge.dataset import Dataset
from weka_bridge.errors import UsageError, suggestion
from weka_bridge.files import read
from weka_bridge.files.output import PathLike, check_output, write_text
from weka_bridge.jvm.names import SHORT_NAMES, class_and_options
from weka_bridge.measures.guards import guarded
from weka_bridge.progress import Progress, note, silent
from weka_bridge.render import card, card_lengths
from weka_bridge.render.rules import FORMATS
from weka_bridge.study.fingerprint import digest

LENGTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24)
_ENDINGS = {"md": "markdown", "tex": "latex", "htm": "html"}


def rules(
    learner: Any,
    data: Any,
    *,
    format: str | None = None,
    output: PathLike | None = None,
    limit: int | None = None,
    by_lines: bool = False,
    metric: str | None = None,
    folds: int | None = None,
    seed: int | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> str:
    """The card of scorecard; or the rules of ila4, ila, ila4-weighted or jrip.

    `format` is text, csv, json, markdown, latex, or html for a card; by default as `output` ends,
    or text. `limit` keeps only the strongest rules, and 0 keeps all; by default only text that
    goes to no file is cut short. `by_lines` gives, in place of the card, the cross-validated
    `metric` of cards of several lengths and of the blend, on `compare`'s `folds` and `seed`.

    >>> rules("ila4", "weather", format="csv").splitlines()[0]
    'rule,conditions,class,kind,support,confidence,size,filled'
    """
    (chosen,) = resolve_learners([learner])
    is_card = _check_learner(chosen, limit, by_lines)
    design = {name: x for name, x in {"folds": folds, "seed": seed}.items() if x is not None}
    if (design or metric) and not by_lines:
        raise UsageError("A metric, folds and a seed go with --by-lines. Add it, or drop them.")
    dataset = read(data, **reading)
    path = None if output is None else check_output(output, [dataset.path])
    format = _choose_format(format, path, is_card and not by_lines)
    if by_lines:
        text = _lengths(chosen.estimator, dataset, format, metric, progress=progress, **design)
    else:
        shortens = limit is None and format == "text" and path is None
        text = _learn(chosen, dataset, format, DESCRIBED_RULES if shortens else limit)
    if path:
        write_text(path, text)
    return text


def _check_learner(chosen: Learner, limit: int | None, by_lines: bool) -> bool:
    """Whether it makes a card."""
    last = untreated(chosen.estimator)
    is_card = isinstance(last, Scorecard)
    if not is_card and not _learns_rules(last):
        raise UsageError(
            f"{chosen.name} learns no rules. Use scorecard, ila4, ila, ila4-weighted or jrip."
        )
    if is_card and any(isinstance(part, Treated) for part in chosen.parts):
        raise UsageError("A card cannot show a treatment, and scores gaps itself. Use it alone.")
    if is_card and limit:
        raise UsageError(f'A card needs all its lines. For fewer: "scorecard max_lines={limit}".')
    if limit is not None and limit < 0:
        raise UsageError(f"The limit is a number of rules, or 0 for all; not {limit}.")
    if by_lines and not isinstance(chosen.estimator, Scorecard):
        raise UsageError(f"--by-lines is for scorecard, untuned; not for {chosen.name}.")
    return is_card


def _learns_rules(estimator: Any) -> bool:
    if is_weka(estimator):
        return class_and_options(estimator.scheme)[0] == SHORT_NAMES["jrip"]
    return hasattr(estimator, "rules_frame")


def _choose_format(format: str | None, path: Path | None, is_card: bool) -> str:
    if format is None:
        ending = path.suffix.lower().removeprefix(".") if path else ""
        format = _ENDINGS.get(ending, ending if ending in card.FORMATS else "text")
    if format not in card.FORMATS:
        raise UsageError(f"There is no format {format!r}. {suggestion(format, card.FORMATS)}")
    if not is_card and format not in FORMATS:
        raise UsageError(f"Only a card can be written as {format}. Use {', '.join(FORMATS)}.")
    return format


def _learn(chosen: Learner, dataset: Dataset, format: str, limit: int | None) -> str:
    model, heading = fit_on_all(chosen, guarded(dataset))
    note(*heading)
    learnt = untreated(model)
    if isinstance(learnt, Scorecard):
        note(*model.notes())
        return card.FORMATS[format](learnt.wording(getattr(model, "threshold_", None)))
    text = FORMATS[format](learnt, limit or None)
    note(*(said for said in model.notes() if said not in text))
    if limit and (left_out := len(learnt.rules_) - limit) > 0:
        note(f"{left_out:,} of {len(learnt.rules_):,} rules are left out; --limit 0 gives all.")
    return text


def _lengths(
    scorecard: Scorecard, dataset: Dataset, format: str, metric: str | None, **design: Any
) -> str:
    lengths = sorted({*LENGTHS, scorecard.max_lines})
    lessons: dict[str, Floats] = {}  # a fold's teacher takes far longer than all its cards

    class Pupil(Scorecard):
        def _teach(self, table: Table, target: Target) -> Floats:
            if (key := digest(table.values, target.codes, target.weights)) not in lessons:
                lessons[key] = teach(table, target, self.random_state)
            return lessons[key]

    options = scorecard.get_params()
    cards = {f"scorecard max_lines={n}": Pupil(**options | {"max_lines": n}) for n in lengths}
    records = compare_records(
        dataset, [*cards.items(), "blend"], metric=metric or "auc", n_jobs=1, **design
    )
    by_name = {record["learner"]: record for record in records}
    records = [
        by_name[name] | {"max_lines": n}
        for name, n in zip([*cards, "blend"], [*lengths, None], strict=True)
    ]
    for record in records:
        if record["error"]:
            raise UsageError(f"{record['learner']} failed: {record['error']}")
    note(*records[0]["findings"], *records[0]["notes"])
    return card_lengths.render_lengths(records, format)
