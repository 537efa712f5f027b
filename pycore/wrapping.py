"""What treating and tuning share: another classifier does the learning."""

from typing import Any

from pycore.base import ModelSize, TableClassifier
from pycore.foreign import as_table_classifier


class Wrapping(TableClassifier):
    """`estimator` is the classifier inside, and `estimator_` its fitted copy."""

    estimator: Any
    estimator_: Any

    def size(self) -> ModelSize | None:
        return self.estimator_.size()

    def uses_weights(self) -> bool:
        if hasattr(self, "estimator_"):
            return self.estimator_.uses_weights()
        return as_table_classifier(self.estimator).uses_weights()
