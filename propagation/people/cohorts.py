"""Listing, saving and deleting cohorts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import Count, Q
from django.http import Http404

from core.bulk import insert_rows
from core.errors import ConflictError, InputError
from ontology_admin.models import Ontology
from propagation.models import Cohort
from propagation.profiles.roster import EVERYONE, Members, Numbers, Roster, roster_of

UNKNOWN_SHOWN = 5


def describe(cohort: Members, kind: str) -> dict[str, Any]:
    return {"name": cohort.name, "title": cohort.title, "size": len(cohort.people), "kind": kind}


def list_cohorts(ontology: Ontology) -> list[dict[str, Any]]:
    """Everyone, then the saved selections, then the cohorts by attribute. No members are read."""
    roster = roster_of(ontology)
    published = Count("members", filter=Q(members__batch__version__isnull=False))
    saved = ontology.cohorts.annotate(size=published).order_by("name").values_list("name", "size")
    return [
        describe(Members(EVERYONE, np.arange(len(roster))), "everyone"),
        *[{"name": name, "title": name, "size": size, "kind": "saved"} for name, size in saved],
        *[describe(cohort, "attribute") for cohort in roster.by_attribute.values()],
    ]


def numbers_of(roster: Roster, idents: Sequence[str]) -> Numbers:
    if unknown := list(dict.fromkeys(ident for ident in idents if ident not in roster.index)):
        named = ", ".join(f"“{ident}”" for ident in unknown[:UNKNOWN_SHOWN])
        rest = f" and {len(unknown) - UNKNOWN_SHOWN:,} more" if len(unknown) > UNKNOWN_SHOWN else ""
        raise InputError(f"These ids name nobody: {named}{rest}.")
    return np.array([roster.index[ident] for ident in idents], np.int64)


def save_cohort(ontology: Ontology, name: str, people: Numbers) -> Members:
    """`people` are numbers on the roster."""
    if name.casefold() == EVERYONE or "=" in name:
        raise InputError(f"A cohort's name may not be “{EVERYONE}” or contain “=”: those name other cohorts.")
    people = np.unique(people)
    if not len(people):
        raise InputError("A cohort needs at least one person.")
    pks = roster_of(ontology).pks[people].tolist()
    with transaction.atomic():
        try:
            cohort = Cohort.objects.create(ontology=ontology, name=name)
        except IntegrityError:
            raise ConflictError(f"There is already a cohort “{name}”. Choose another name.") from None
        insert_rows(Cohort.members.through, ["cohort", "person"], ((cohort.pk, pk) for pk in pks))
    return Members(name, people)


def delete_cohort(ontology: Ontology, name: str) -> None:
    if not ontology.cohorts.filter(name=name).delete()[0]:
        raise Http404(f"There is no saved cohort “{name}”.")
