"""Hierarchies as tables and lists of paths."""
