"""Any of Weka's classifiers as a scikit-learn classifier."""

import hashlib
from typing import TYPE_CHECKING, Any

import numpy as np

from pycore.base import TableClassifier
from pycore.schema import Table, Target
from pycore.stored import Stored
from weka_bridge.errors import UsageError
from weka_bridge.jvm.calls import using_java
from weka_bridge.jvm.model import WekaModel
from weka_bridge.jvm.names import SHORT_NAMES, class_and_options
from weka_bridge.jvm.runtime import java_class, weka_version
from weka_bridge.jvm.safe_schemes import unsafe_piece

if TYPE_CHECKING:
    import pandas as pd

    from pycore.ila import Rule


class WekaClassifier(WekaModel, TableClassifier):
    """Weka's own code, given the data with its gaps, declared labels and weights intact.

    Parameters
    ----------
    scheme : str
        A classifier's short or full name, such as j48 or IBk, with any options.
    options : str or list of str
        More options, as on Weka's command line.

    Attributes
    ----------
    model_ : the trained Java classifier.
    header_ : its training `Instances`, without rows.

    Examples
    --------
    >>> import weka_bridge
    >>> X, y = weka_bridge.read("vote").xy()
    >>> weka_bridge.WekaClassifier("j48 -C 0.1").fit(X, y).predict_proba(X).shape
    (435, 2)
    """

    accepts_infinity = True

    # Only Java serialisation could hold `model_`, so a file holds what makes it again.
    stored = Stored("layout_ training_ digest_ weka_version_")

    def _fit(self, table: Table, target: Target) -> None:
        super()._fit(table, target)
        self.training_ = table.values.copy(), target.codes.copy(), target.weights.copy()

    def _takes_unusable_rows(self) -> bool:
        return True  # they shift the random draws of some of Weka's learners

    def _hide_unseen(self, table: Table) -> Table:
        return table  # Weka has its own way with a declared label that it never saw

    @property
    def rules_(self) -> list["Rule"]:
        """JRip's rules, in the form of ILA4's."""
        if class_and_options(self.scheme)[0] != SHORT_NAMES["jrip"] or not hasattr(self, "model_"):
            raise AttributeError("Of Weka's classifiers, only a fitted JRip has rules_.")
        from weka_bridge.jvm.jrip_rules import rules_of

        with using_java():
            return rules_of(self)

    def rules_frame(self) -> "pd.DataFrame":
        from pycore.ila.rules import rules_frame

        return rules_frame(self.rules_)

    def unsafe_piece(self) -> str | None:
        """The class or option, if any, that a model file may not hold."""
        with using_java():
            return unsafe_piece(*self._class_and_options())

    def prepare_saving(self) -> None:
        if unsafe := self.unsafe_piece():
            raise UsageError(
                f"A .wbm cannot hold {unsafe}, which might make Weka read or write files when "
                "it is loaded. Save the learner as Weka's own file, named NAME.model."
            )
        if hasattr(self, "model_"):
            if not hasattr(self, "training_"):
                raise UsageError("A copy of a WekaClassifier lacks its rows. Fit it, then save it.")
            self.digest_, self.weka_version_ = self._digest(), weka_version()

    def fit_again(self) -> bool:
        """After loading: make the Java model, and say whether it predicts as the saved one did."""
        values, codes, weights = self.training_
        target = Target(self.class_name_, self.class_labels_, codes, weights, self.layout_)
        super()._fit(Table(self.columns_, values), target)
        return self._digest() == self.digest_

    def _digest(self) -> str:
        """Of the predictions for some training rows, and for new rows mixed from their cells."""
        values = self.training_[0]
        seen = values[:: -(-len(values) // 200)]
        rows, columns = np.indices(seen.shape)
        mixed = seen[(rows + columns) % len(seen), columns]
        chances = self._distribution(Table(self.columns_, np.vstack([seen, mixed])))
        rounded = np.rint(chances * 1e9).astype("<i8")  # the last bits may vary with the processor
        return hashlib.sha256(rounded.tobytes()).hexdigest()

    def __getstate__(self) -> dict[str, Any]:
        left_out = ("header_", "training_")
        state = {name: x for name, x in super().__getstate__().items() if name not in left_out}
        if "model_" in state:
            with using_java():
                stream = java_class("java.io.ByteArrayOutputStream")()
                java_class("weka.core.SerializationHelper").write(stream, self.model_)
                state["model_"] = bytes(stream.toByteArray())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "model_" in state:
            with using_java():
                stream = java_class("java.io.ByteArrayInputStream")(state["model_"])
                self.model_ = java_class("weka.core.SerializationHelper").read(stream)
                self.header_ = self._header(self.model_)
