"""Finding a learner's wrong options before a study starts."""

from itertools import filterfalse

from pycore.options import check_options
from weka_bridge.catalogue.learner import Learner
from weka_bridge.catalogue.notation import is_weka


def try_options(learner: Learner) -> None:
    """Weka parses its options; ours are held to their rules."""
    for part in filter(is_weka, learner.parts):
        part.untrained()
    for part in filterfalse(is_weka, learner.parts):
        check_options(part)
