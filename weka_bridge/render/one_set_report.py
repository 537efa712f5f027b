"""What a report says of one data set: the answer first, and then why to believe it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from weka_bridge.measures.gap_map import GapMap
from weka_bridge.measures.measures import MEASURES, Measure
from weka_bridge.measures.scores import majority_pct_correct
from weka_bridge.measures.standings import Standing
from weka_bridge.render import study_tables as tables
from weka_bridge.render.html import Block, Bullets, Folded, Prose, Section
from weka_bridge.render.names import (
    amount,
    counted,
    interval_head,
    is_or_are,
    listed,
    quoted,
    share,
    signed,
    span,
    spoken,
    unrounded,
)
from weka_bridge.render.one_set_plots import gap_map_plot
from weka_bridge.render.prediction_report import headline, prediction_sections
from weka_bridge.render.rankings import standings_grid
from weka_bridge.render.study_plots import Dot, interval_plot, standings_plot
from weka_bridge.render.tables import Grid
from weka_bridge.study import importance
from weka_bridge.study.focus import Focus
from weka_bridge.study.results import Results

NEEDS_DRAWN = 15
ROC_AREA = "weighted_roc_area"


def sections(results: Results, focus: Focus, ranked: Sequence[Standing]) -> list[Section]:
    data, scored = results.study["datasets"][0], [x for x in ranked if x.is_worse is not None]
    if not scored:
        lacking = Prose(tables.no_figure(focus.measure), "lead")
        return [Section("answer", "", [lacking]), _checks(data), _gaps(results)]
    answer = _answer(results, scored, focus)
    said = Grid(["The answer"], [[x.text] for x in answer if isinstance(x, Prose)])
    return [
        Section("answer", "", answer, {"Answer": said}),
        _checks(data),
        _gaps(results),
        _learners(results, ranked, focus),
        *prediction_sections(scored),
        _needs(results, scored[0], focus.alpha),
    ]


def _answer(results: Results, scored: Sequence[Standing], focus: Focus) -> list[Block]:
    best, data, measure = scored[0], results.study["datasets"][0], focus.measure
    truth, commonest = best.runs[0][0][0], int(best.confusion.sum(axis=1).argmax())
    interval = f"{interval_head(focus.alpha)} {span(best.estimate, focus.alpha)}"
    right = f"{best.scores['pct_correct']:.1f}%"
    name, first = quoted(data["class"]), " best" * (len(scored) > 1)
    unseen = f"was right for {right} of the rows that it had not seen"
    text = f"{best.learner} predicted {name}{first}: it {unseen} ({interval})"
    if measure.name != "pct_correct":
        figure = f"{spoken(measure)} for {name}, {amount(best.estimate.figure, measure)}"
        text = f"{best.learner} had {'the' + first if first else 'this'} {figure} ({interval})"
        text += f". It {unseen}"
    guess = quoted(truth.labels[commonest])
    text += f", against {_majority(best):.1f}% for always guessing {guess}."
    if truth.positive and np.isfinite(found := best.scores["sensitivity"]):
        label = quoted(truth.labels[truth.positive.code])
        text += f" It found {share(found)} of the rows of class {label}."
    blocks: list[Block] = [Prose(text, "lead")]
    if results.study["conditions"][0]["rate"]:
        blocks.append(Prose(f"Values were blanked first: {results.conditions[0]}.", "warning"))
    blocks += _against_chance(scored, commonest, focus.alpha / len(scored))
    if doubts := [x["text"] for x in data["findings"] or () if not x["acted"]]:
        blocks.append(Prose(f"Check this before you trust it. {' '.join(doubts)}", "warning"))
    blocks.append(headline(best, focus.alpha))
    if len(scored) > 1:
        blocks.append(Prose(_rivals(scored)))
    return blocks


def _majority(standing: Standing) -> float:
    return float(np.mean([majority_pct_correct(run) for run in standing.runs]))


def _against_chance(scored: Sequence[Standing], commonest: int, alpha: float) -> list[Block]:
    """`alpha` allows for the best having been picked."""
    if scored[0].lead_over_guessing(commonest, alpha)[1] > 0:
        return []
    text = "This is not clearly better than guessing, and no learner is clearly above chance."
    for standing in scored:
        if standing.estimate_of(ROC_AREA).interval(alpha)[0] > 0.5:
            text = (
                "That accuracy is not clearly above the guess's. But the probabilities of "
                f"{standing.learner} do tell the classes apart, so judge by the curves below."
            )
            if scored[0].estimate.measure.name != ROC_AREA:
                text += " To rank the learners by them, add --metric auc."
            break
    return [Prose(text, "warning")]


def _rivals(scored: Sequence[Standing]) -> str:
    level = [x.learner for x in scored[1:] if not x.is_worse]
    worse = [x.learner for x in scored if x.is_worse]
    by = spoken(scored[0].estimate.measure)
    if not level:
        return f"{is_or_are(worse)} clearly worse in {by}."
    text = f"{listed(level)} may be just as good in {by}: the difference could be luck."
    return f"{text} {is_or_are(worse)} clearly worse." if worse else text


def remarks(data: dict[str, Any]) -> list[str]:
    """What the guards found in a data set, and what its reader had to decide."""
    return list(dict.fromkeys([*(x["text"] for x in data["findings"] or ()), *data["notes"]]))


def _checks(data: dict[str, Any]) -> Section:
    findings, items = data["findings"], remarks(data)
    traps = "identifiers, copies of the class, several rows for one subject, and copied rows"
    opening = f"The data was checked for what would flatter a learner: {traps}."
    if findings is None or data["options"].get("as_is"):
        opening = f"The data was taken as it is. It was not checked for {traps}."
    elif not findings:
        opening += " Nothing was found."
    blocks: list[Block] = [Prose(opening), *[Bullets(items)] * bool(items)]
    sheet = Grid(["Checks"], [[text] for text in (opening, *items)])
    return Section("checks", "Checks of the data", blocks, {"Checks": sheet})


def _gaps(results: Results) -> Section:
    data = results.study["datasets"][0]
    if not data["missing_share"]:
        return Section("gap-map", "Gaps", [Prose("The columns learnt from have no gaps.")])
    text = f"{share(data['missing_share'])} of the cells learnt from are gaps"
    if not data["gap_map"]:
        return Section("gap-map", "Gaps", [Prose(f"{text}.")])
    gaps, n_rows = GapMap(**data["gap_map"]), data["rows"]
    text += (
        f", in {gaps.columns_with_gaps:,} of {counted(data['features'], 'column')}. "
        f"{gaps.complete_rows:,} of the {n_rows:,} rows are complete."
    )
    rows = [
        [name, f"{count:,}", f"{count / n_rows:.1%}"]
        for name, count in zip(gaps.columns, gaps.missing, strict=True)
    ]
    sheets = {"Gaps": Grid(["Column", "Missing", "Share"], rows, notes=[text])}
    return Section("gap-map", "Gaps", [Prose(text), gap_map_plot(gaps, data["labels"])], sheets)


def _learners(results: Results, ranked: Sequence[Standing], focus: Focus) -> Section:
    grid, measure = standings_grid(results, focus, ranked), focus.measure
    dots = [
        (x.learner, x.estimate.figure, *x.estimate.interval(focus.alpha), x.is_worse)
        for x in ranked
        if x.is_worse is not None
    ]
    plot = standings_plot(dots, measure, _majority(ranked[0]), focus.alpha)
    notes = [Prose(text, "note") for text in tables.learner_notes(results)]
    sheets = {"Learners": grid, "All measures": _all_measures(ranked)}
    return Section("ranking", "The learners", [replace(grid, preface=()), plot, *notes], sheets)


def _all_measures(ranked: Sequence[Standing]) -> Grid:
    scored = [x for x in ranked if not x.error]

    def figures(measure: Measure) -> list[str]:
        return [unrounded(x.scores.get(measure.name, np.nan)) for x in scored]

    rows = [[measure.label, *figures(measure)] for measure in MEASURES.values()]
    return Grid(["Measure", *(x.learner for x in scored)], [row for row in rows if any(row[1:])])


def _needs(results: Results, best: Standing, alpha: float) -> Section:
    shuffles, n_columns = results.shuffles, results.study["datasets"][0]["features"]
    title = "Which columns matter"
    if shuffles is None:
        return Section("columns", title, [])
    learner = results.learners[shuffles.learner]
    if shuffles.error:
        text = f"This could not be measured for {learner}. {shuffles.error}"
        return Section("columns", title, [Prose(text, "note")])
    needs = shuffles.needs(alpha / n_columns)
    if not needs:
        return Section("columns", title, [])
    clear = [quoted(x.column) for x in needs if x.low > 0]
    text = f"{learner} clearly needs {listed(clear)}."
    if not clear:
        text = f"{learner} does not clearly need any one column."
    if learner != best.learner:
        text += " It was measured for this learner, which was the best when the study ran."
    method = (
        f"The fall in ROC area when one column is shuffled among {shuffles.n_rows:,} test rows. "
        f"The {interval_head(alpha)}s allow for looking at {counted(n_columns, 'column')}. "
        "Columns that say the same thing cover for each other, and need is not cause."
    )
    if len(shuffles.columns) < n_columns:
        method += f" Only the {len(shuffles.columns)} most related to the class were tried."
    dots = [Dot(x.column, x.loss, x.low, x.high, "better" * (x.low > 0)) for x in needs]
    caption = f"{method} Blue is clearly needed."
    plot = interval_plot("importance", caption, dots[:NEEDS_DRAWN], "Fall in ROC area", 0)
    measure = importance.MEASURE
    rows = [
        [
            x.column,
            signed(x.loss, measure),
            " to ".join(signed(end, measure) for end in (x.low, x.high)),
        ]
        for x in needs
    ]
    grid = Grid(["Column", "Fall in ROC area", interval_head(alpha)], rows, notes=[method])
    folded = Folded(f"All {len(rows)} columns tried", [grid])
    return Section("columns", title, [Prose(text), plot, folded], {"Columns needed": grid})
