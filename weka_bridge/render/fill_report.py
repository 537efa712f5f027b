"""What a study's report says about how well its treatments filled the blanked cells."""

from dataclasses import replace

from weka_bridge.render import study_plots as plots
from weka_bridge.render.experimenter import experimenter_figures, experimenter_grid
from weka_bridge.render.html import Block, Folded, Prose, Section
from weka_bridge.render.rankings import pairs_grid, ranking_table
from weka_bridge.study.focus import Focus, on_fills
from weka_bridge.study.ranking import rank
from weka_bridge.study.results import Results

MEANINGS = {
    "fill_error": "Fill error is a treatment's error on the test rows' blanked cells, as a share "
    "of mean imputation's: 1 is no better than the mean or the most common label, and 0 is exact.",
    "fill_rmse": "Fill RMSE is a treatment's root mean squared error on the test rows' blanked "
    "numbers, in standard deviations of their columns.",
    "fill_wrong_labels": "This is the share of the test rows' blanked labels that a treatment "
    "filled wrongly.",
}


def section(results: Results, focus: Focus, page_characters: int) -> Section:
    if not (view := on_fills(results, focus)):
        return Section("fills", "", [])
    results, focus = view
    ranking, grid = rank(results, focus), ranking_table(results, focus)
    table = experimenter_grid(results, focus).pieces(page_characters, repeated=2)
    drawn = plots.missing_rate_plots(results, focus.measure, plots.Palette.of(ranking.learners))
    blocks: list[Block] = [Prose(MEANINGS[focus.measure.name]), grid, *table]
    blocks += [replace(plot, name=f"fill-{plot.name}") for plot in drawn]
    if ranking.p_values is not None and len(ranking.learners) > 2:
        diagram = replace(plots.critical_difference_plot(ranking), name="fill-critical-difference")
        blocks.append(Folded("Every pair of treatments", [diagram, pairs_grid(ranking)]))
    sheets = {"Fill ranking": grid, "Fill error": experimenter_figures(results, focus)}
    return Section("fills", "How well the gaps were filled", blocks, sheets)
