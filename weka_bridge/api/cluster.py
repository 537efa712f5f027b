"""Clustering a data set with LGREM, its rivals or Weka's clusterers."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from pycore.errors import Refusal
from pycore.mixture import MixtureClusterer
from pycore.options import check_options
from pycore.schema import Table, Target
from weka_bridge import __version__, files
from weka_bridge.catalogue.notation import make_clusterer, name_and_options
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files.output import PathLike, check_output
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.measures.clusters import Clustering
from weka_bridge.progress import Progress, counting, note, silent
from weka_bridge.render.clusters import section, summary
from weka_bridge.shown import Shown

Clusterer = str | MixtureClusterer


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Shown):
    """A `Clustering` for each clusterer, by position or name. `data` has a column of each."""

    clusterings: tuple[Clustering, ...]
    data: Dataset
    versions: str
    table: Table  # the columns that were clustered on

    def __getitem__(self, key: int | str) -> Clustering:
        if isinstance(key, str):
            return {clustering.name: clustering for clustering in self.clusterings}[key]
        return self.clusterings[key]

    def records(self) -> list[dict[str, Any]]:
        return [clustering.record() for clustering in self.clusterings]

    def render(self, format: str = "table") -> str:
        """The whole report as text; in any other format, the summary table alone."""
        table = summary(self.clusterings, format, [self.versions])
        if format != "table":
            return table
        return "\n\n".join([*map(section, self.clusterings), f"=== Summary ===\n\n{table}"])

    def __repr__(self) -> str:
        return self.render()


def cluster(
    data: files.Source,
    clusterers: Clusterer | Sequence[Clusterer] = "lgrem",
    *,
    n_clusters: int | None = None,
    seed: int | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    has_class: bool = True,
    progress: Progress = silent,
    **reading: Any,
) -> Clusters:
    """Cluster the rows, and compare the clusters with the class, which no clusterer sees.

    The class is `class_column`, or else a nominal last column unless `has_class` is false.
    Without `n_clusters` each of ours chooses by BIC, and Weka's take the first one's choice.
    `output` gets the data with each row's cluster, and `plot` a picture.

    >>> cluster("iris", "lgrem", n_clusters=3)[0].incorrect
    5.0
    """
    if n_clusters is not None and n_clusters < 1:
        raise UsageError(f"The number of clusters must be 1 or more, not {n_clusters}.")
    if seed is not None and not 0 <= seed < 2**31:
        raise UsageError(f"A seed is a whole number from 0 to {2**31 - 1}, not {seed}.")
    is_chosen = reading.get("class_column") is not None
    if is_chosen and not has_class:
        raise UsageError("Give either -c or --no-class, not both.")
    specs = [clusterers] if isinstance(clusterers, Clusterer) else clusterers
    models = dict(_make(spec, n_clusters, seed) for spec in specs)
    if not models:
        raise UsageError("Name at least one clusterer.")
    dataset = files.read(data, **reading)
    _check_outputs(dataset, output, plot)
    table, target = _features_and_class(dataset, has_class, is_chosen)

    ours = [name for name, model in models.items() if isinstance(model, MixtureClusterer)]
    done: dict[str, Clustering] = {}
    for name in counting(dict.fromkeys([*ours, *models]), len(models), progress):
        if name not in ours and n_clusters is None and ours:
            models[name].n_components = done[ours[0]].n_clusters
        done[name] = _fit(name, models[name], table, target, dataset)

    clusterings = tuple(done[name] for name in models)
    weka = f", Weka {weka_version()}" if len(ours) < len(models) else ""
    result = Clusters(
        clusterings, _with_clusters(dataset, clusterings), f"weka-bridge {__version__}{weka}", table
    )
    if output is not None:
        files.write(result.data, output)
    if plot is not None:
        from weka_bridge.render.cluster_plot import cluster_plot

        cluster_plot(clusterings, table).save(plot)
    return result


def _make(spec: Clusterer, n_clusters: int | None, seed: int | None) -> tuple[str, Any]:
    """A clusterer's name and its unfitted model. Its own options go before the shared ones."""
    if isinstance(spec, MixtureClusterer):
        title, model = " ".join(repr(spec).split()), clone(spec)
    else:
        title, model = " ".join(name_and_options(spec)).strip(), make_clusterer(spec)
    if model.n_components is None:
        model.n_components = n_clusters
    if seed is not None and "random_state" not in title.replace("-", "_"):
        model.random_state = seed
    try:
        check_options(model)
    except Refusal as error:
        raise UsageError(f"{title}: {error}") from None
    return title, model


def _check_outputs(dataset: Dataset, output: PathLike | None, plot: PathLike | None) -> None:
    if output is not None:
        files.check_target(output, [dataset.path])
        if (dataset.weights != 1).any() and ".arff" not in str(output).lower()[-8:]:
            raise UsageError(f"{dataset.source} has instance weights. Write an .arff file.")
    if plot is not None:
        from weka_bridge.render.figures import plot_format

        plot_format(check_output(plot, [dataset.path]))


def _features_and_class(
    dataset: Dataset, has_class: bool, is_chosen: bool
) -> tuple[Table, Target | None]:
    if not dataset.weights.any():
        raise InputError(dataset.source, "it has no rows to cluster.")
    note(*dataset.learning_notes())
    could_be = has_class and dataset.has_class and dataset.class_index not in dataset.ignored
    if is_chosen or (could_be and dataset.class_attribute.kind == "nominal"):
        table, target = dataset.table(), dataset.target()
        if not is_chosen:
            note(f"{target.name!r} is taken as the class. To cluster on it too, add --no-class.")
    else:
        table, target = dataset.without_class().table(), None
    if not table.columns:
        raise InputError(dataset.source, "no numeric or nominal column is left to cluster on.")
    return table, target


def _fit(name: str, model: Any, table: Table, target: Target | None, data: Dataset) -> Clustering:
    began = time.perf_counter()
    try:
        model.fit_table(table, data.weights)
    except Refusal as error:
        raise InputError(data.source, f"{name}: {error}") from None
    seconds = time.perf_counter() - began
    note(*(f"{name}: {text}" for text in model.notes()))
    densities = model.log_likelihoods(table)
    mean = None if densities is None else float(np.average(densities, weights=data.weights))
    return Clustering(name, model, model.labels_, data.weights, target, mean, seconds)


def _with_clusters(dataset: Dataset, clusterings: Sequence[Clustering]) -> Dataset:
    for clustering in clusterings:
        name = "cluster" if len(clusterings) == 1 else f"cluster_{clustering.name}"
        while any(attribute.name == name for attribute in dataset.attributes):
            name += "_"
        labels = tuple(f"cluster{c}" for c in range(clustering.n_clusters))
        cells = np.where(clustering.labels < 0, np.nan, clustering.labels)
        attributes = (*dataset.attributes, Attribute(name, "nominal", labels))
        values = np.column_stack([dataset.values, cells])
        dataset = replace(dataset, attributes=attributes, values=values)
    return replace(dataset, notes=())
