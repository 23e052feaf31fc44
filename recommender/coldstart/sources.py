"""Adding a source, and reading it as a job."""

from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core import limits
from core.access import Account
from core.errors import ConflictError, InputError
from core.jobs import JobRun, job_kind, start_job
from core.models import Job
from ontology_admin.formats.collector import collector_paused
from ontology_admin.formats.wording import counted, examples
from ontology_admin.models import Ontology
from propagation.profiles.roster import roster_of
from recommender.coldstart.knowledge import library_facts, topics_of
from recommender.community import rdf_source, relations_table
from recommender.community.facts import Facts
from recommender.community.network import UNDATED_AGE, merged_publications
from recommender.models import KnowledgeSource

SOURCE_BYTES = 200 * limits.MEGABYTE
MOST_SOURCES = 50
TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".jsonl"}


def sources_of(ontology: Ontology) -> QuerySet[KnowledgeSource]:
    return KnowledgeSource.objects.filter(ontology=ontology).defer("facts").select_related("job")


@transaction.atomic
def add_source(
    ontology: Ontology, file: File[Any], user: Account | None = None, kind: str = ""
) -> KnowledgeSource:
    """Without a `kind`, the file's extension tells a table from RDF."""
    name = file.name or "source"
    if file.size > SOURCE_BYTES:
        raise InputError(f"{name} is larger than {SOURCE_BYTES // limits.MEGABYTE} MB. Split it.")
    if sources_of(ontology).count() >= MOST_SOURCES:
        raise InputError(f"An ontology has at most {MOST_SOURCES} sources. Remove one first.")
    is_table = PurePath(name.lower().removesuffix(".gz")).suffix in TABLE_SUFFIXES
    kind = kind or (KnowledgeSource.Kind.RELATIONS if is_table else KnowledgeSource.Kind.RDF)
    source = KnowledgeSource.objects.create(ontology=ontology, name=name, kind=kind, file=file)
    start_reading(source, [], user)
    return source


@transaction.atomic
def start_reading(source: KnowledgeSource, choices: list[dict[str, Any]], user: Account | None = None) -> Job:
    """`choices` change the role or weight of some properties. The others stay as they were."""
    if source.job and not source.job.is_finished:
        raise ConflictError(f"{source.name} is still being read.")
    found = {each["property"] for each in source.properties}
    for choice in choices:
        if choice["property"] not in found:
            raise InputError(f"{source.name} has no property “{choice['property']}”.")
        if source.kind == source.Kind.RELATIONS and choice.get("role") not in (None, "", "relation"):
            raise InputError(
                f"“{choice['property']}” is in a table of relations: it is a relation, or not used."
            )
    arguments = {"source_id": source.pk, "choices": choices}
    source.job = start_job(
        read_source, f"Read {source.name}", arguments, user=user, ontology_id=source.ontology_id
    )
    source.save(update_fields=["job"])
    return source.job


@job_kind()
def read_source(run: JobRun, source_id: int, choices: list[dict[str, Any]]) -> dict[str, Any]:
    """A reading that fails leaves the previous one in use."""
    row = KnowledgeSource.objects.filter(pk=source_id)
    source = row.defer("facts").first()
    if source is None:
        raise InputError("The source was removed.")
    run.progress(0.05, f"Parsing {source.name}")
    with source.file.open("rb") as file:
        data = file.read()
    is_rdf = source.kind == source.Kind.RDF
    with collector_paused():
        parsed: Any = (rdf_source.parse_graph if is_rdf else relations_table.read_relations)(
            source.name, data
        )
    if not source.properties:
        source.properties = (rdf_source.survey if is_rdf else relations_table.survey_relations)(parsed)
        row.update(properties=source.properties)
    chosen = {each["property"]: each for each in source.properties}
    for choice in choices:
        chosen[choice["property"]] |= choice
    run.progress(0.6, "Finding people and publications")
    known = library_facts(source.ontology).everyone().union(roster_of(source.ontology).ids)
    if is_rdf:
        facts = rdf_source.read_rdf(parsed, chosen, known, f"source-{source.pk}", _ids_taken(source))
    else:
        facts = relations_table.relation_facts(parsed, chosen, known)
    report = report_on(source.ontology, facts, known)
    run.progress(0.9, "Storing")
    row.update(properties=list(chosen.values()), facts=facts.to_json(), report=report, read=timezone.now())
    return {"source": source.pk, **report}


def _ids_taken(source: KnowledgeSource) -> dict[str, str]:
    others = sources_of(source.ontology).filter(read__isnull=False).exclude(pk=source.pk)
    return {
        ident: iri for iris in others.values_list("facts__iris", flat=True) for ident, iri in iris.items()
    }


def report_on(ontology: Ontology, facts: Facts, known: set[str]) -> dict[str, Any]:
    merged, positions = merged_publications([library_facts(ontology, [facts]), facts])
    publications = [merged[positions[each.id]] for each in facts.publications]
    topics, notes = topics_of(ontology), list(facts.notes)
    bare = sum(not topics.of(each, facts.names) for each in publications)
    if topics.unknown:
        names = [name for name, _ in topics.unknown.most_common()]
        notes.append(f"No single live concept matches {counted(len(names), 'topic')}: {examples(names)}.")
    if bare:
        notes.append(f"{counted(bare, 'publication')} without a known topic will only link co-authors.")
    if undated := sum(each.year is None for each in publications):
        notes.append(
            f"{counted(undated, 'publication')} without a year will count as {UNDATED_AGE} years old."
        )
    return {
        "people": len(facts.everyone()),
        "known_people": len(facts.everyone() & known),
        "publications": len(publications),
        "in_library": sum(bool(each.item) for each in publications),
        "relations": len(facts.relations),
        "notes": notes,
    }
