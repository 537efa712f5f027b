"""What the features that a row has say about it, once it has lost a view to a gap."""

from dataclasses import dataclass

from pycore.neighbours.search import Neighbourhood
from pycore.scaling import UnitScale
from pycore.schema import Floats


@dataclass(frozen=True, eq=False)
class GapVote:
    """The unknown child learns only from rows with the same gap, and they may be few or none."""

    scale: UnitScale
    training: Neighbourhood
    relevance: Floats  # (features,) each one's symmetric uncertainty with the class
    n_neighbors: int = 7

    def distribution(self, values: Floats) -> Floats:
        queries = self.scale.apply(values)
        return self.training.partial_distribution(queries, self.relevance, self.n_neighbors)
