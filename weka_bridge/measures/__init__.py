"""Measures and significance tests, derived from stored predictions."""
