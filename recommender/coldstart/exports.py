"""Stored people's current profiles as RDF, under the IRIs that the sources gave them."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core.errors import ConflictError
from core.jobs import JobRun, job_kind, start_job, unfinished_job
from core.models import Job
from core.storage import delete_folder
from ontology_admin.formats.ids import plain_iri
from ontology_admin.models import Ontology
from propagation.engine import Evidence
from propagation.models import Person
from propagation.profiles.groups import Group, whole_evidence
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import Setup, context_named
from recommender.coldstart.knowledge import knowledge_of
from recommender.community.exporting import SYNTAXES, Interest, PersonProfile, profiles_as_rdf

if TYPE_CHECKING:
    from core.access import Account

Ranked = Iterable[
    tuple[str, Iterable[tuple[int, float]]]
]  # each person's id, with concept keys and interests

BLOCK = 500


def export_rdf(setup: Setup, profiles: Ranked, syntax: str) -> bytes:
    """Any profiles. Interests of 0 are left out, and so are people who have no other."""
    (network, topic_iris), snapshot = knowledge_of(setup.ontology), setup.snapshot
    own_iris = dict(setup.ontology.concepts.exclude(iri="").values_list("key", "iri"))

    @cache
    def iri_of(key: int) -> str:
        ident = snapshot.ids[key]
        return topic_iris.get(key) or own_iris.get(key) or plain_iri(ident)

    def described() -> Iterator[PersonProfile]:
        for ident, values in profiles:
            if interests := [
                Interest(iri_of(key), snapshot.labels[key], value)
                for key, value in values
                if abs(value) > 1e-12
            ]:
                yield PersonProfile(
                    ident, interests, network.iris.get(ident, ""), network.names.get(ident, "")
                )

    return profiles_as_rdf(described(), setup.at, syntax)


def export_person(setup: Setup, person: Person, top: int, syntax: str) -> bytes:
    return export_rdf(setup, _ranked(setup, Group(setup, person).evidence, [person.ident], 0, top), syntax)


def _ranked(setup: Setup, evidence: Evidence, idents: list[str], first: int, top: int) -> Ranked:
    keys, values = setup.model.top(evidence, first + np.arange(len(idents)), top)
    return zip(idents, map(zip, keys.tolist(), values.tolist()), strict=True)


def start_export(
    ontology: Ontology, context: str | None, top: int, syntax: str, user: "Account | None" = None
) -> Job:
    if unfinished_job(export_everyone, ontology_id=ontology.pk):
        raise ConflictError("Profiles are being exported already.")
    arguments = {
        "ontology_id": ontology.pk,
        "context": context_named(ontology, context).name,
        "top": top,
        "syntax": syntax,
    }
    return start_job(export_everyone, "Export profiles as RDF", arguments, user=user, ontology_id=ontology.pk)


def export_path(ontology: Ontology, job: Job) -> str:
    return f"{ontology.uid}/coldstart/exports/{job.pk}.{SYNTAXES[job.arguments['syntax']][0]}"


@job_kind()
def export_everyone(run: JobRun, ontology_id: int, context: str, top: int, syntax: str) -> dict[str, Any]:
    """Only the newest export is kept."""
    ontology = Ontology.objects.get(pk=ontology_id)
    setup, ids = Setup.saved(ontology, context_named(ontology, context)), roster_of(ontology).ids
    evidence = whole_evidence(setup)

    def everyone() -> Iterator[Any]:
        for first in range(0, len(ids), BLOCK):
            run.progress(0.7 * first / len(ids), "Writing profiles")
            yield from _ranked(setup, evidence, ids[first : first + BLOCK], first, top)

    content, path = export_rdf(setup, everyone(), syntax), export_path(ontology, run.job)
    delete_folder(path.rpartition("/")[0])
    default_storage.save(path, ContentFile(content))
    return {"bytes": len(content)}
