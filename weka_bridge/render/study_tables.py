"""What a study's tables say of the study itself: its design, data sets, notes and failures."""

from dataclasses import replace

from pycore.notes import TUNING_CHOSE
from weka_bridge.measures.measures import Measure
from weka_bridge.render.names import distinct, learner_name, spoken
from weka_bridge.render.tables import Grid
from weka_bridge.study.results import Results

LATEX_CHARACTERS = 96  # of a table, across a page with margins of an inch


def design_text(results: Results) -> str:
    study = results.study
    runs = f"{study['runs']} runs of " * (study["runs"] > 1)
    if study["split"]:
        return f"{runs}a {study['split']:g}% split"
    return f"{runs}{study['folds']}-fold cross-validation"


def with_short_names(results: Results) -> Results:
    """For a page, where Java's package names would only take room."""
    names = distinct([learner_name(name) for name in results.learners])
    learners = [
        x | {"name": name} for x, name in zip(results.study["learners"], names, strict=True)
    ]
    return replace(results, study=results.study | {"learners": learners})


def latex_pieces(grid: Grid) -> str:
    return "\n".join(piece.render("latex") for piece in grid.pieces(LATEX_CHARACTERS, repeated=2))


def no_figure(measure: Measure) -> str:
    hint = " Rank by another measure with --metric." * (measure.name != "pct_correct")
    return f"No learner gave a figure for {spoken(measure)}.{hint}"


def datasets_grid(results: Results) -> Grid:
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
        title="Data sets",
    )


def failures_grid(results: Results) -> Grid:
    names = results.row_names()
    rows = [
        [
            names[d, c],
            results.learners[n],
            f"{sum(map(bool, cell.errors))} of {len(cell.errors)}",
            cell.error or "",
        ]
        for (d, c, n), cell in results.failures.items()
    ]
    return Grid(["Dataset", "Learner", "Folds", "Reason"], rows, text_columns=4)


def learner_notes(results: Results) -> list[str]:
    """Each distinct note once, with the data sets that it concerns."""
    places: dict[tuple[str, str], dict[str, None]] = {}
    rows = results.row_names()
    for (d, c, n), cell in results.cells.items():
        for text in cell.notes:
            place = rows[d, c] if text.startswith(TUNING_CHOSE) else results.datasets[d]
            places.setdefault((results.learners[n], text), {})[place] = None
    return [f"{name} on {', '.join(sets)}: {text}" for (name, text), sets in places.items()]


def guards_deeds(results: Results) -> list[str]:
    return [
        f"{data['name']}: {finding['text']}"
        for data in results.study["datasets"]
        for finding in data["findings"] or ()
        if finding["acted"]
    ]
