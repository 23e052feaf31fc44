"""Collecting ratings from people who have no account. docs/reference/studies.md is the manual."""
