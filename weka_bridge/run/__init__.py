"""Splits, masks, a job and its outcome, and running jobs here or on Dask."""
