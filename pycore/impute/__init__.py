"""Treatments of missing values: imputers, `Delete`, and `Treated` to put one before a learner."""

from pycore.impute.ccmvi import CCMVI
from pycore.impute.foreign import as_treatment
from pycore.impute.iterative import Iterative
from pycore.impute.knni import KNNI
from pycore.impute.mice import MICE
from pycore.impute.simple import MCV, MCVRC, MI, Delete, Indicator
from pycore.impute.treated import Treated

__all__ = [
    "CCMVI",
    "KNNI",
    "MCV",
    "MCVRC",
    "MI",
    "MICE",
    "Delete",
    "Indicator",
    "Iterative",
    "Treated",
    "as_treatment",
]
