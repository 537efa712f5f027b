"""What a study's report says, section by section."""

import json
from dataclasses import replace

from weka_bridge.render import fill_report, one_set_report
from weka_bridge.render import study_plots as plots
from weka_bridge.render import study_tables as tables
from weka_bridge.render.experimenter import experimenter_figures, experimenter_grid
from weka_bridge.render.html import Block, Bullets, Folded, Prose, Section
from weka_bridge.render.names import amount, counted, is_or_are, listed, spoken
from weka_bridge.render.rankings import pairs_grid, ranking_grid
from weka_bridge.render.tables import Grid
from weka_bridge.study.focus import Focus
from weka_bridge.study.ranking import Ranking, rank
from weka_bridge.study.results import Results

PAGE_CHARACTERS = 135  # of a table, across a desktop's page


def subtitle(results: Results) -> str:
    parts = [counted(len(results.datasets), "data set")]
    if len(results.datasets) == 1:
        data = results.study["datasets"][0]
        parts = [counted(data["rows"], "row"), f"{counted(data['features'], 'column')} learnt from"]
    return ", ".join(
        [*parts, counted(len(results.learners), "learner"), tables.design_text(results)]
    )


def sections(results: Results, focus: Focus) -> list[Section]:
    shown = tables.with_short_names(results)
    answer, *rest = (_of_one_set if len(results.datasets) == 1 else _of_several)(shown, focus)
    fills = fill_report.section(shown, focus, PAGE_CHARACTERS)
    return [
        replace(answer, blocks=[*answer.blocks, *_alerts(shown)]),
        *([fills, *rest] if focus.fill else [*rest, fills]),
        _failures(shown),
        _to_repeat(results),
    ]


def _of_one_set(results: Results, focus: Focus) -> list[Section]:
    ranked = results.standings(focus.measure, focus.alpha)
    palette = plots.Palette.of([x.learner for x in ranked if not x.error])
    by_rate = plots.missing_rate_plots(results, focus.measure, palette)
    table = experimenter_grid(results, focus).pieces(PAGE_CHARACTERS, repeated=2)
    more: list[Block] = [
        *plots.gaps_plots(results, palette),
        *plots.time_plots(results),
        Folded("Means over the folds, as Weka's Experimenter gives them", table),
    ]
    return [
        *one_set_report.sections(results, focus, ranked),
        Section("gaps", "What added gaps cost", by_rate),
        Section(
            "more", "More detail", more, {"Means of folds": experimenter_figures(results, focus)}
        ),
    ]


def _of_several(results: Results, focus: Focus) -> list[Section]:
    ranking, baseline = rank(results, focus), results.learners[focus.baseline]
    palette = plots.Palette.of(ranking.learners, baseline)
    by_rate = plots.missing_rate_plots(results, focus.measure, palette)
    return [
        Section("answer", "", [Prose(_answer(ranking, focus, baseline), "lead")]),
        _ranking(results, focus, ranking),
        _checks(results),
        Section("gaps", "What gaps cost", [*by_rate, *plots.gaps_plots(results, palette)]),
        _each_data_set(results, focus),
        Section("time", "Time", plots.time_plots(results)),
    ]


def _answer(ranking: Ranking, focus: Focus, baseline: str) -> str:
    if not ranking.learners:
        return tables.no_figure(focus.measure)
    figure = f"a mean {spoken(focus.measure)} of {amount(ranking.means[0], focus.measure)}"
    scope = counted(ranking.n_datasets, "data set")
    if len(ranking.learners) == 1:
        return f"{ranking.learners[0]} has {figure} over {scope}."
    first = [
        x
        for x, r in zip(ranking.learners, ranking.mean_ranks, strict=True)
        if r == ranking.mean_ranks[0]
    ]
    text = f"{first[0]} has the best mean rank over {scope}, with {figure}."
    if len(first) > 1:
        text = f"{listed(first)} share the best mean rank over {scope}."
    if ranking.n_datasets < ranking.sets_for_baseline:
        return (
            f"{text} That is too few data sets to test whether any learner is really better: it "
            f"takes {ranking.sets_for_baseline} or more."
        )
    verdicts = [
        f"{is_or_are(names) if names else 'none is'} clearly {side}"
        for side in ("better", "worse")
        for names in [[x.learner for x in ranking.contrasts if x.verdict == side]]
    ]
    against = f" Against the baseline, {baseline}: {'; '.join(verdicts)}."
    return text + against * bool(ranking.contrasts)


def _alerts(results: Results) -> list[Block]:
    alerts: list[Block] = []
    if failed := list(dict.fromkeys(results.learners[n] for _, _, n in results.failures)):
        text = f"{listed(failed)} failed in {counted(len(results.failures), 'cell')}: see Failures."
        alerts.append(Prose(text, "warning"))
    if hidden := results.study.get("not_shown"):
        text = f"The study also ran {listed(hidden)}. The tests here leave them out."
        alerts.append(Prose(text, "note"))
    return alerts


def _ranking(results: Results, focus: Focus, ranking: Ranking) -> Section:
    several = len(results.conditions) > 1
    grid = ranking_grid(results, focus, ranking, "all conditions" * several)
    blocks: list[Block] = [grid]
    sheets = {"Ranking": grid}
    if ranking.contrasts:
        baseline = results.learners[focus.baseline]
        blocks.append(plots.difference_plot(ranking, focus.measure, baseline))
    k = len(ranking.learners)
    if ranking.p_values is not None and k > 2:
        sheets["Pairs"] = pairs_grid(ranking)
        pairs: list[Block] = [plots.critical_difference_plot(ranking), sheets["Pairs"]]
        blocks.append(Folded("Every pair of learners", pairs))
    elif k > 2:
        text = (
            f"A test of every pair of {k} learners cannot reach {ranking.alpha:g} with fewer than "
            f"{ranking.sets_for_pairs} data sets, so no critical-difference diagram is drawn."
        )
        blocks.append(Prose(text, "note"))
    if several:
        grids = [
            ranking_grid(results, focus, rank(results, focus, c), name)
            for c, name in enumerate(results.conditions)
        ]
        blocks.append(Folded("The ranking under each condition", grids))
    return Section("ranking", "Ranking", blocks, sheets)


def _checks(results: Results) -> Section:
    items = [
        f"{data['name']}: {text}"
        for data in results.study["datasets"]
        for text in one_set_report.remarks(data)
    ]
    sheets = {"Checks": Grid(["Checks"], [[text] for text in items])} if items else {}
    return Section("checks", "Checks of the data", [Bullets(items)] * bool(items), sheets)


def _each_data_set(results: Results, focus: Focus) -> Section:
    first, *others = (
        experimenter_grid(results, focus, c).pieces(PAGE_CHARACTERS, repeated=2)
        for c in range(len(results.conditions))
    )
    pieces: list[Block] = [*first, *map(Folded, results.conditions[1:], others)]
    notes = [Prose(text, "note") for text in tables.learner_notes(results)]
    sheets = {"Each data set": experimenter_figures(results, focus)}
    return Section("results", "Each data set", [*pieces, *notes], sheets)


def _failures(results: Results) -> Section:
    grid = tables.failures_grid(results)
    if not grid.rows:
        return Section("failures", "Failures", [])
    return Section("failures", "Failures", [grid], {"Failures": grid})


def _to_repeat(results: Results) -> Section:
    study, grid = results.study, tables.datasets_grid(results)
    versions = ", ".join(f"{name} {version}" for name, version in study["versions"].items())
    facts = [
        f"Learners: {'; '.join(results.learners)}. Each keeps its own default seed unless its "
        "options give one.",
        f"Seeds: the first run splits the rows with seed {study['seed']} and draws any masks "
        f"with seed {study['mask_seed']}. Each further run adds 1 to both.",
        *(
            f"Options for {data['name']}: {json.dumps(data['options'], ensure_ascii=False)}"
            for data in study["datasets"]
            if data["options"] and not study["text"]
        ),
        f"Versions: {versions}.",
    ]
    blocks: list[Block] = [Bullets(facts), *grid.pieces(PAGE_CHARACTERS, repeated=3)]
    if study["text"]:
        blocks.append(Prose(study["text"], "code"))
    return Section("repeat", "To repeat this study", blocks, {"Data sets": grid})
