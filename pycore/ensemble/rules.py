"""A member of the blends that release 0.1.0 saved: weighted rules, or boosted trees."""

from dataclasses import dataclass

import numpy as np

from pycore.base import TableClassifier
from pycore.ensemble.features import Features
from pycore.schema import Floats
from pycore.stored import Stored, added


@dataclass(frozen=True, eq=False)
class Rules:
    model: TableClassifier
    floor: float

    stored = Stored(upgrades={2: added(floor=1e-4)})

    def scores(self, features: Features) -> Floats:
        return np.log(self.model.distribution(features.table) + self.floor)
