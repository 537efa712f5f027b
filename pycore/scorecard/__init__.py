"""A few lines of whole points that a person can add up. The method is this project's."""

from pycore.scorecard.classifier import Scorecard

__all__ = ["Scorecard"]
