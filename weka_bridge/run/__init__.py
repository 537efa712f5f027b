"""Splits, masks, a job and its outcome, and running jobs on this machine."""
