"""How each result shows in a notebook: the blocks of a report, without the page."""

from collections.abc import Sequence
from dataclasses import replace
from functools import singledispatch
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from weka_bridge.api.cluster import Clusters
from weka_bridge.api.comparison_frame import Comparison
from weka_bridge.api.evaluation_report import Report
from weka_bridge.api.impute import Imputed
from weka_bridge.api.mask import Masked
from weka_bridge.api.papers.findings import Findings
from weka_bridge.dataset import Dataset
from weka_bridge.measures.clusters import Clustering
from weka_bridge.measures.evaluation import Evaluation
from weka_bridge.measures.gap_map import GapMap
from weka_bridge.measures.gaps import Description
from weka_bridge.measures.measures import MEASURES
from weka_bridge.measures.significance import ALPHA
from weka_bridge.measures.standings import standings
from weka_bridge.render import clusters, study_report
from weka_bridge.render.cluster_plot import cluster_plot
from weka_bridge.render.comparison import comparison_grid
from weka_bridge.render.gaps import description_grids
from weka_bridge.render.html import Block, Folded, Prose, Section, fragment
from weka_bridge.render.names import amount, counted, quoted
from weka_bridge.render.one_set_plots import gap_map_plot
from weka_bridge.render.prediction_report import confusion_block, headline, prediction_sections
from weka_bridge.render.study_plots import bar_plot, standings_plot
from weka_bridge.render.tables import Grid, shortened
from weka_bridge.study.focus import focus_of
from weka_bridge.study.results import Results

ROWS_SHOWN, COLUMNS_SHOWN, BARS_SHOWN, LONGEST_CELL = 5, 30, 20, 40
MAX_TABLE_ROWS, DATASETS_DRAWN = 100, 6


def as_html(result: Any) -> str:
    parts = _parts(result)
    loose = [part for part in parts if not isinstance(part, Section)]
    return fragment([Section("", "", loose), *(x for x in parts if isinstance(x, Section))])


@singledispatch
def _parts(result: Any) -> Sequence[Block | Section]:
    raise NotImplementedError(type(result))


@_parts.register
def _study(results: Results) -> list[Section]:
    return study_report.sections(results, focus_of(results))


@_parts.register
def _comparison(frame: Comparison) -> list[Block]:
    blocks: list[Block] = [comparison_grid(frame.records)]
    by_dataset = frame[frame["worse_than_best"].notna()].groupby("dataset", sort=False)
    for name, rows in islice(by_dataset, DATASETS_DRAWN):
        measure, majority = MEASURES[rows["metric"].iloc[0]], rows["majority_pct_correct"].iloc[0]
        ranked = rows.sort_values(measure.name, ascending=not measure.higher_is_better)
        columns = ["learner", measure.name, "metric_low", "metric_high", "worse_than_best"]
        plot = standings_plot(ranked[columns].to_numpy().tolist(), measure, majority, ALPHA)
        blocks.append(replace(plot, name=name, caption=f"{name}: {plot.caption}"))
    return blocks


@_parts.register
def _evaluated(report: Report) -> list[Block | Section]:
    ranked = standings({report.learner: [report.folds]}, MEASURES["pct_correct"], ALPHA)
    texts = [
        Folded("The model", [Prose(report.model.strip("\n"), "code")]),
        Folded("Weka's summary", [Prose(report.summary().strip("\n"), "code")]),
    ]
    title = Prose(f"{report.learner} on {report.data.name}, by {report.method}", "title")
    if not report.evaluation.confusion.any():  # the test rows have no class
        return [title, *texts]
    return [title, headline(ranked[0], ALPHA), *texts, *prediction_sections(ranked)]


@_parts.register
def _evaluation(evaluation: Evaluation) -> list[Block]:
    figures = [
        [MEASURES[name].label, amount(value, MEASURES[name])]
        for name, value in evaluation.measures.items()
        if name in MEASURES
    ]
    by_class = pd.DataFrame({"class": evaluation.labels, **evaluation.per_class})
    return [
        confusion_block(evaluation.confusion, evaluation.labels, "Confusion matrix", []),
        _grid(by_class, MAX_TABLE_ROWS),
        Folded("Every measure", [Grid(["Measure", "Value"], figures)]),
    ]


@_parts.register
def _description(found: Description) -> list[Block]:
    tables = {name: getattr(found, name).to_dict("records") for name in ("columns", "patterns")}
    blocks: list[Block] = [x.head(MAX_TABLE_ROWS) for x in description_grids(vars(found) | tables)]
    gappy = found.columns.query("missing > 0").nlargest(BARS_SHOWN, "missing")
    if len(gappy):
        shares = dict(zip(gappy["column"], gappy["pct_missing"], strict=True))
        blocks.append(bar_plot("gaps", "The columns with the most gaps.", shares, "Missing, %"))
    return blocks


@_parts.register
def _data(data: Dataset) -> list[Block]:
    text = f"{data.name}: {counted(len(data), 'row')}, {counted(len(data.attributes), 'column')}"
    text += f", {counted(int(np.isnan(data.values).sum()), 'gap')}."
    if data.has_class:
        text += f" The class is {quoted(data.class_attribute.name)}."
    first = data.take(np.arange(min(len(data), ROWS_SHOWN))).to_frame()
    blocks: list[Block] = [Prose(text, "title"), _grid(first, ROWS_SHOWN)]
    blocks += [Prose(note, "note") for note in data.notes]
    is_learnable = data.has_class and data.class_attribute.kind == "nominal"
    if len(data) and is_learnable and data.class_index not in data.ignored:
        gaps = GapMap.of(data.table(), data.target())
        blocks += [gap_map_plot(gaps, data.class_attribute.labels)] if gaps.columns else []
    return blocks


@_parts.register
def _masked(masked: Masked) -> list[Block]:
    text = f"{counted(masked.blanked, 'cell')} blanked, {masked.rate:.1%} of those that could be."
    driver = f" {quoted(masked.driver)} drove the choice." if masked.driver else ""
    return [Prose(text + driver), *_data(masked.data)]


@_parts.register
def _imputed(imputed: Imputed) -> list[Block]:
    text = f"{imputed.treatment} filled {counted(imputed.filled, 'cell')}"
    text += f" and dropped {counted(imputed.dropped, 'row')}." if imputed.dropped else "."
    blocks: list[Block] = [Prose(text), *_data(imputed.data)]
    if imputed.scores is not None:
        blocks.append(_grid(imputed.scores, MAX_TABLE_ROWS))
        errors = imputed.scores.set_index("treatment")["relative_error"].dropna().to_dict()
        caption = "Errors on known cells that were hidden, as a share of mi's. Lower is better."
        blocks += [bar_plot("errors", caption, errors, "Relative error")] if errors else []
    return blocks


@_parts.register
def _clusters(found: Clusters) -> list[Block]:
    return [
        clusters.summary_grid(found.clusterings, [found.versions]),
        cluster_plot(found.clusterings, found.table),
        *(Folded(x.name, [Prose(clusters.section(x), "code")]) for x in found.clusterings),
    ]


@_parts.register
def _clustering(found: Clustering) -> list[Block]:
    sizes = {f"cluster {c}": size for c, size in enumerate(found.sizes[:BARS_SHOWN])}
    return [
        clusters.summary_grid([found], []),
        bar_plot("sizes", "The size of each cluster.", sizes, "Rows"),
        Folded("The model and Weka's evaluation", [Prose(clusters.section(found), "code")]),
    ]


@_parts.register
def _findings(findings: Findings) -> list[Block]:
    return [findings.claims_grid(), *findings.tables]


def _grid(frame: pd.DataFrame, n_rows: int) -> Grid:
    def cell(value: Any) -> str:
        if pd.isna(value):
            return "?"
        return shortened(f"{value:.6g}" if isinstance(value, float) else str(value), LONGEST_CELL)

    shown = frame.iloc[:, :COLUMNS_SHOWN]
    rows = [list(map(cell, row)) for row in shown.itertuples(index=False)]
    more = frame.shape[1] - shown.shape[1]
    notes = [f"{counted(more, 'more column')} not shown."] if more else []
    return Grid(list(map(str, shown)), rows, notes=notes).head(n_rows)
