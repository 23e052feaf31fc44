"""Collecting ratings from people who have no account. docs/questionnaires.md is the manual."""
