"""Keeping a large cohort's picture live under settings that cost a sweep for every member."""

from dataclasses import replace

import numpy as np

from propagation.profiles.groups import Group
from propagation.profiles.roster import Members
from propagation.profiles.setup import Setup

SWEPT_CONCEPTS = 15_000_000  # in about a third of a second
SWEEP_OVERHEAD = 5_000  # the fixed cost of a sweep, in concepts
SMALLEST_SAMPLE = 100
SAMPLE = "=sample"  # a name that no real cohort has


def affordable(group: Group, saved: Setup) -> Group:
    """The group itself, or a fixed random sample of it if either setup divides by the sources in reach."""
    settings = [(setup.parameters.model, setup.parameters.combine) for setup in (group.setup, saved)]
    size = max(SMALLEST_SAMPLE, SWEPT_CONCEPTS // (len(saved.snapshot.ids) + SWEEP_OVERHEAD))
    cohort = group.subject
    if (
        ("anisotropic", "reach") not in settings
        or not isinstance(cohort, Members)
        or len(cohort.people) <= size
    ):
        return group
    chosen = np.random.default_rng(0).choice(cohort.people, size, replace=False)
    return replace(group, subject=Members(SAMPLE, np.sort(chosen)))
