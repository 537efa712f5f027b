"""A study as one self-contained page, with no script and nothing to fetch."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from weka_bridge.render import study_tables as tables
from weka_bridge.render.study_plots import Plot
from weka_bridge.render.tables import Grid
from weka_bridge.study.focus import Focus
from weka_bridge.study.ranking import Ranking, rank
from weka_bridge.study.results import Results


def report_page(results: Results, focus: Focus, ranking: Ranking, plots: dict[str, Plot]) -> str:
    environment = Environment(
        loader=PackageLoader("weka_bridge.render", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    several = len(results.conditions) > 1
    by_condition = [
        tables.ranking_grid(rank(results, focus.measure, c, focus.alpha), focus.measure, name)
        for c, name in enumerate(results.conditions)
        if several
    ]
    return environment.get_template("report.html.j2").render(
        study=results.study,
        design=tables.design_text(results),
        measure=focus.measure,
        ranking=tables.ranking_grid(ranking, focus.measure, "all conditions" * several),
        pairs=tables.pairs_grid(ranking),
        by_condition=by_condition,
        table=tables.experimenter_grid(results, focus),
        failures=tables.failures_grid(results),
        notes=tables.learner_notes(results),
        datasets=_datasets_grid(results),
        images={name: b64encode(plot.svg).decode() for name, plot in plots.items()},
    )


def _datasets_grid(results: Results) -> Grid:
    study = results.study
    masked = [c for c, condition in enumerate(study["conditions"]) if condition["rate"]]
    header = ["Data set", "Class", "Digest", "Rows", "Features", "Classes", "Missing as published"]
    rows = [
        [
            *(data[key] for key in ("name", "class", "digest")),
            *(f"{count:,}" for count in (data["rows"], data["features"], len(data["labels"]))),
            *(f"{share:.1%}" for share in (data["missing_share"], *(achieved[c] for c in masked))),
        ]
        for data, achieved in zip(study["datasets"], study["achieved_rates"], strict=True)
    ]
    return Grid(
        [*header, *(f"Achieved, {results.conditions[c]}" for c in masked)],
        rows,
        text_columns=3,
        notes=[f"{data['name']}: {text}" for data in study["datasets"] for text in data["notes"]],
    )
