"""Randomised trials: groups that are served differently, and how each fares."""
