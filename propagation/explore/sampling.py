"""Keeping a large cohort's picture live."""

from dataclasses import replace

from propagation.engine.arrays import Ints
from propagation.profiles.groups import Group
from propagation.profiles.picking import spread_out
from propagation.profiles.roster import Members
from propagation.profiles.sampling import SMALLEST_SAMPLE, with_at_most
from propagation.profiles.setup import Setup

SWEPT_CONCEPTS = 10_000_000  # in about a fifth of a second
SWEEP_OVERHEAD = 5_000  # the fixed cost of a sweep, in concepts
QUICK_EVENTS = 250_000
QUICK_CROSSINGS = 100_000_000  # sources × concepts
# Names that no real cohort has: a sample that stays, and one that a later call replaces by everyone.
SAMPLE, QUICK_SAMPLE = "=sample", "=quick"


def affordable(group: Group, saved: Setup, *, quick: bool) -> Group:
    """The group, or a sample of it: always if either setup divides by the sources in reach, which costs a
    sweep for each member, and otherwise only for a `quick` answer about many events."""
    if not isinstance(group.subject, Members):
        return group
    people = group.subject.people

    def sampled(name: str, chosen: Ints) -> Group:
        return group if len(chosen) == len(people) else replace(group, subject=Members(name, chosen))

    settings = [(setup.parameters.model, setup.parameters.combine) for setup in (group.setup, saved)]
    if ("anisotropic", "reach") in settings:
        size = max(SMALLEST_SAMPLE, SWEPT_CONCEPTS // (len(saved.snapshot.ids) + SWEEP_OVERHEAD))
        return sampled(SAMPLE, people[spread_out(len(people), size)])
    if not quick:
        return group
    return sampled(QUICK_SAMPLE, with_at_most(_quick_events(saved), saved.ontology, people))


def _quick_events(setup: Setup) -> int:
    """Where concepts have several parents, every distinct source crosses all of them on its own."""
    core = setup.scope.layout.core
    return QUICK_EVENTS if core * core <= QUICK_CROSSINGS else QUICK_CROSSINGS // core
