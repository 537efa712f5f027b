"""What shortness costs: cross-validated measures against the number of a card's lines."""

from collections.abc import Sequence

from weka_bridge.measures.measures import MEASURES
from weka_bridge.render.comparison import interval_text, number, render_comparison
from weka_bridge.render.tables import Grid, Record

_SHOWN = ("weighted_roc_area", "pct_correct", "log_loss")


def render_lengths(records: Sequence[Record], format: str) -> str:
    """`records` are `compare`'s, with `max_lines`; the last is the blend's."""
    if format in ("csv", "json"):
        return render_comparison(records, format)
    *cards, blend = records
    measure = MEASURES[blend["metric"]]
    others = [MEASURES[name] for name in _SHOWN if name != measure.name]
    sign = 1 if measure.higher_is_better else -1

    def figures(record: Record) -> list[str]:
        loss = round(sign * (blend[measure.name] - record[measure.name]), measure.decimals) + 0.0
        return [
            number(record[measure.name], measure),
            interval_text(record["metric_low"], record["metric_high"], measure),
            "" if record is blend else number(loss, measure),
            *(number(record[other.name], other) for other in others),
        ]

    rows = [[str(x["max_lines"]), f"{x['model_size']:.1f}", *figures(x)] for x in cards]
    header = ["Lines allowed", "Lines used", measure.label, "95% interval", "Behind blend"]
    grid = Grid(
        [*header, *(x.label for x in others)],
        [*rows, ["blend", "", *figures(blend)]],
        title=f"{blend['dataset']}: {blend['folds']}-fold cross-validation, seed {blend['seed']}",
        notes=["The best of these rows flatters a little, since it is picked after the fact."],
    )
    return grid.render(format)
