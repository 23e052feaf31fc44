"""Bringing in a newer version of the source files: compare, settle conflicts, apply."""
