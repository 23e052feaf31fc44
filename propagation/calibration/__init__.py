"""Keeping each context's fit of the calibrated model: stored, served and refreshed."""
