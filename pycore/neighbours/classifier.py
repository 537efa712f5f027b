"""The nearest-neighbour classifier that VDT and its rivals all end in."""

from pycore.base import ModelSize, TableClassifier
from pycore.neighbours.search import Neighbourhood
from pycore.options import COUNT, FLAG, OptionRules
from pycore.scaling import UnitScale
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored, added


class NearestNeighbours(TableClassifier):
    """A vote of the nearest training rows, with the distance of Weka's IBk.

    Numbers are scaled by their training range, two different labels are 1 apart, and a gap is as
    far from the other value as it could be. All rows tied with the last neighbour vote.

    Parameters
    ----------
    n_neighbors : int
        How many rows vote.
    trim_strays : bool
        Leave values that lie far from all others out of the range. False scales as IBk does.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9]], ["p", "p", "p", "q", "q"]
    >>> NearestNeighbours().fit(X, y).predict([[7]]).tolist()
    ['q']
    """

    option_rules = OptionRules(n_neighbors=COUNT, trim_strays=FLAG)
    stored = Stored("scale_ training_", {2: added(trim_strays=False)})

    def __init__(self, n_neighbors: int = 3, trim_strays: bool = True) -> None:
        self.n_neighbors = n_neighbors
        self.trim_strays = trim_strays

    def _fit(self, table: Table, target: Target) -> None:
        self.scale_ = (UnitScale.fit_without_strays if self.trim_strays else UnitScale.fit)(table)
        self.training_ = Neighbourhood.of(self.scale_.scaled(table), target)

    def _distribution(self, table: Table) -> Floats:
        return self.training_.distribution(self.scale_.apply(table.values), self.n_neighbors)

    def describe(self) -> str:
        return (
            f"The {self.n_neighbors} nearest of {len(self.training_.codes):,} training rows vote."
        )

    def size(self) -> ModelSize:
        return ModelSize(len(self.training_.codes), "rows")
