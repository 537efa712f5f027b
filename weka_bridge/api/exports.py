"""The files that stand beside a study's store: its tables, plots, page and workbook."""

from importlib.util import find_spec
from pathlib import Path

from pycore.missingness import MECHANISMS
from weka_bridge.files import write
from weka_bridge.files.output import atomic, write_text
from weka_bridge.progress import note
from weka_bridge.render import SIGNATURE
from weka_bridge.render.experimenter import experimenter_table
from weka_bridge.render.rankings import ranking_table, ranking_text
from weka_bridge.render.results_arff import results_dataset
from weka_bridge.study.focus import Focus, focus_of, leading
from weka_bridge.study.results import Results

ENDINGS = {"table": "txt", "csv": "csv", "markdown": "md", "latex": "tex"}
WORKBOOK = "report.xlsx"
_CURVES = ("missing-rate", *(f"missing-rate-{mechanism}" for mechanism in MECHANISMS))
PLOTS = (
    *("differences", "critical-difference", "gaps-per-row", "time"),
    *("gap-map", "learners", "roc", "precision-recall", "calibration", "thresholds", "importance"),
    *_CURVES,
    *(f"fill-{name}" for name in (*_CURVES, "critical-difference")),
)
_UNSIGNED_IN_FORMAT_1 = ("critical-difference", "missing-rate", "gaps-per-row", "time")
PLOT_FILES = tuple(f"plots/{name}.{ending}" for name in PLOTS for ending in ("svg", "png", "pdf"))
OUTPUTS = (
    *("results.arff", "report.html", WORKBOOK),
    *(f"{name}.{ending}" for name in ("table", "ranking") for ending in ENDINGS.values()),
    *PLOT_FILES,
)


def write_exports(
    results: Results, folder: Path, focus: Focus | None = None, whole: Results | None = None
) -> None:
    """results.arff holds the `whole` study, since the Experimenter can pick learners itself."""
    from weka_bridge.render import html, study_report

    focus = focus or focus_of(results)
    write(results_dataset(whole or results), folder / "results.arff")
    ranking = ranking_table(*leading(results, focus))
    for format, ending in ENDINGS.items():
        table = experimenter_table(*leading(results, focus), format)
        write_text(folder / f"table.{ending}", table)
        write_text(folder / f"ranking.{ending}", ranking_text(ranking, format))
    sections = study_report.sections(results, focus)
    images = {plot.name: plot.images() for plot in html.plots_in(sections)}
    (folder / "plots").mkdir(exist_ok=True)
    for path in (folder / name for name in PLOT_FILES):
        _replace_ours(path, images.get(path.stem, {}).get(path.suffix[1:]))
    svgs = {name: formats["svg"] for name, formats in images.items()}
    title, subtitle = results.study["title"], study_report.subtitle(results)
    write_text(folder / "report.html", html.page(title, subtitle, sections, svgs))
    book = None
    if find_spec("openpyxl"):
        from weka_bridge.render.workbook import workbook

        book = workbook({name: grid for x in sections for name, grid in x.sheets.items()})
    _replace_ours(folder / WORKBOOK, book)


def _replace_ours(path: Path, content: bytes | None) -> None:
    """Without `content`, remove it: an earlier report's would mislead.

    People keep plots and workbooks of their own beside ours, and edit ours. Those stay.
    """
    is_unsigned = path.stem in _UNSIGNED_IN_FORMAT_1 and path.suffix != ".png"
    if path.exists() and not is_unsigned and SIGNATURE.encode() not in path.read_bytes():
        if content:
            note(f"{path} is not as a report wrote it, so it stays. Move it to get a new one.")
    elif content:
        with atomic(path) as draft:
            draft.write_bytes(content)
    else:
        path.unlink(missing_ok=True)
