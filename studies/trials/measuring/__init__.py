"""Assigning people and measuring groups, on arrays and without Django."""
