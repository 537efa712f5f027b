"""The rows in two dimensions: one panel for each clusterer, and one for the classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.decomposition import PCA

from pycore.foreign import one_hot
from pycore.impute import MI
from pycore.mixture import MixtureClusterer
from pycore.schema import Bools, Floats, Ints, Table
from weka_bridge.measures.clusters import Clustering
from weka_bridge.render import figures
from weka_bridge.render.tables import one_line, shortened

MOST_POINTS = 3000
MOST_LEVELS = 50  # a column with more labels is left out of the projection
MOST_IN_LEGEND = 12
PANELS_IN_A_ROW = 3
LONGEST_TEXT = 32


def cluster_plot(clusterings: Sequence[Clustering], table: Table) -> figures.Plot:
    shown = np.sort(np.random.default_rng(0).permutation(len(table))[:MOST_POINTS])
    sample = table.take(shown)
    ours = [c for c in clusterings if isinstance(c.model, MixtureClusterer)]
    filled = sample.with_values(ours[0].model.fill(sample)) if ours else sample
    points, axis_names = _project(filled)
    has_gap = np.isnan(sample.values).sum(axis=1) > 0
    panels = [_panel(clustering) for clustering in clusterings]
    if target := clusterings[0].target:
        panels.append((f"Classes ({target.name})", target.codes, list(map(str, target.labels))))
    across = 2 if len(panels) == 4 else min(len(panels), PANELS_IN_A_ROW)
    down = -(-len(panels) // across)

    def draw(drawn: Figure) -> None:
        for position, (title, groups, names) in enumerate(panels, start=1):
            axes = drawn.add_subplot(down, across, position)
            _scatter(axes, points, groups[shown], names, has_gap)
            axes.set(title=_short(title), xlabel=axis_names[0], ylabel=axis_names[1])
        filler = f"{_short(ours[0].name)}'s fills" if ours else "means and modes"
        notes = [f"Hollow points have gaps, and are placed by {filler}."] if has_gap.any() else []
        if len(shown) < len(table):
            notes.append(f"{len(shown):,} of {len(table):,} rows, drawn at random.")
        drawn.supxlabel(" ".join(notes), fontsize=8)

    caption = "The rows in two dimensions, coloured by cluster."
    return figures.Plot("clusters", caption, draw, 3.4 * down + 0.3, max(4.6 * across, 6))


def _panel(clustering: Clustering) -> tuple[str, Ints, list[str]]:
    """Title, each row's group, and the groups' names, in the order of their matched classes."""
    matched = clustering.matched_classes
    order = np.lexsort([matched, matched < 0])
    groups = np.append(np.argsort(order), -1)[clustering.labels]
    return clustering.name, groups, [f"cluster {c}" for c in order]


def _project(table: Table) -> tuple[Floats, list[str]]:
    """Two numeric columns as they are; anything else by its first two principal components."""
    table = table.select(np.flatnonzero(table.levels <= MOST_LEVELS))
    values = np.nan_to_num(one_hot(MI().fit_table(table).treat_new(table)))
    largest = np.abs(values).max(axis=0)
    if values.shape[1] == 2 and not table.nominal.any() and largest.max() < 1e100:
        return values, [_short(column.name) for column in table.columns]
    varies = values.min(axis=0) < values.max(axis=0)
    is_numeric = (~table.nominal).repeat(np.where(table.nominal, table.levels, 1))[varies]
    values = values[:, varies] / largest[varies]  # so that squares cannot overflow
    values /= np.where(is_numeric, values.std(axis=0), 1)
    points, names = np.zeros((len(values), 2)), ["", ""]
    if n_axes := min(2, values.shape[1]):
        pca = PCA(n_axes, random_state=0)
        points[:, :n_axes] = pca.fit_transform(values)
        for j, share in enumerate(pca.explained_variance_ratio_):
            names[j] = f"principal component {j + 1} ({share:.0%})"
    return points, names


def _scatter(axes: Any, points: Floats, groups: Ints, names: list[str], has_gap: Bools) -> None:
    present = np.unique(groups)
    named = present[present >= 0][:MOST_IN_LEGEND]
    styles = [
        (groups == group, names[group], *_style(position)) for position, group in enumerate(named)
    ]
    if (rest := ~np.isin(groups, named)).any():
        styles.insert(0, (rest, "other" if (groups[rest] >= 0).any() else "none", "#BBBBBB", "."))
    keys = []
    for inside, _, colour, marker in styles:
        faces = np.where(has_gap[inside], "none", colour).tolist()
        size = 16 if len(points) < 1000 else 6
        axes.scatter(
            *points[inside].T, size, marker=marker, facecolors=faces, edgecolors=colour, lw=0.6
        )
        keys.append(Line2D([], [], color=colour, marker=marker, linestyle="", markersize=4))
    labels = [_short(name, 20) for _, name, _, _ in styles]
    axes.legend(keys, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, handlelength=1)


def _style(position: int) -> tuple[str, str]:
    colours, markers = figures.COLOURS, figures.MARKERS
    return colours[position % len(colours)], markers[position % len(markers)]


def _short(text: str, limit: int = LONGEST_TEXT) -> str:
    return shortened(one_line(text), limit)
