"""People in what cold start reads: its sources, and the authors of the library's items."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from core.errors import InputError
from core.tables import read_table, write_table
from ontology_admin.formats.rdf.graph import Graph
from ontology_admin.formats.rdf.serialising import serialise
from ontology_admin.models import Ontology
from propagation.imports.sql import among
from propagation.imports.writer import locked
from propagation.models import Description, Item
from propagation.profiles.roster import roster_of
from recommender.coldstart.knowledge import library_facts
from recommender.coldstart.sources import report_on
from recommender.community import rdf_source, relations_table
from recommender.community.facts import Facts
from recommender.models import KnowledgeSource

from . import graphs
from .subjects import Subject

SOMEBODY_ELSE = "(somebody or something else)"


def own_facts(ontology: Ontology, subject: Subject) -> Iterator[dict[str, Any]]:
    """Without co-authors, and without the other end of a relation, which may be a person."""
    for item in _authored(ontology, subject):
        yield {"source": "The library", "fact": "author of", "value": str(item), "year": item.year}
    for source in ontology.knowledge_sources.all():
        facts = Facts.from_json(source.facts) if source.facts else Facts()
        said: list[tuple[str, str, int | None]] = [
            ("author of", each.title or each.id, each.year)
            for each in facts.publications
            if not subject.idents.isdisjoint(each.authors)
        ]
        for start, kind, end, _, year in facts.relations:
            if start in subject.idents or end in subject.idents:
                said.append((kind if start in subject.idents else f"{kind} (by)", SOMEBODY_ELSE, year))
        if source.kind == source.Kind.RDF and not subject.idents.isdisjoint(facts.everyone()):
            said += [("IRI", iri, None) for iri in _iris(facts, subject)]
            with suppress(FileNotFoundError):
                graph, roles = _graph(source)
                nodes = graphs.terms_for(graph, subject.idents, _iris(facts, subject), roles)
                said += [(fact, value, None) for fact, value in graphs.statements_about(graph, nodes, roles)]
        yield from ({"source": source.name, "fact": a, "value": b, "year": year} for a, b, year in said)


def scrub_authors(ontology: Ontology, subject: Subject) -> None:
    """Cold start takes an author whose name is a person's id for that person, and would bring them back."""
    described = Description.objects.filter(batch__ontology=ontology, fields__has_key="authors").exclude(
        item=None
    )
    listed = described.values_list("pk", "fields__authors").iterator()
    keys = [pk for pk, authors in listed if not subject.idents.isdisjoint(_names(str(authors)))]
    items = _authored(ontology, subject)
    if not keys and not items:
        return
    with locked(ontology.pk) as state:
        for item in Item.objects.filter(pk__in=among([item.pk for item in items])).only("authors"):
            Item.objects.filter(pk=item.pk).update(authors=_without(item.authors, subject))
        for description in Description.objects.filter(pk__in=among(keys)):
            description.fields["authors"] = _without(description.fields["authors"] or "", subject)
            description.save(update_fields=["fields"])
        state.start_new_epoch()


def scrub_sources(ontology: Ontology, subject: Subject) -> int:
    """Returns how many were removed, because they cannot be read or hold nobody else."""
    removed = 0
    for source in ontology.knowledge_sources.all():
        try:
            _scrub(source, subject)
        except FileNotFoundError:
            KnowledgeSource.objects.filter(pk=source.pk).update(
                properties=[], **_facts_without(source, subject)
            )
        except InputError:
            if not source.facts and not subject.may_be_in(_content(source)):
                continue
            if source.job and source.job.is_finished:
                source.job.delete()  # its error may quote the file
            source.delete()
            removed += 1
    return removed


def _scrub(source: KnowledgeSource, subject: Subject) -> None:
    facts = Facts.from_json(source.facts) if source.facts else Facts()
    is_rdf = source.kind == source.Kind.RDF
    rewritten = _rest_of_graph(source, subject, facts) if is_rdf else _rest_of_table(source, subject)
    if rewritten is None:
        return
    content, properties = rewritten
    chosen = {
        each["property"]: {"role": each["role"], "weight": each["weight"]} for each in source.properties
    }
    changes: dict[str, Any] = {"properties": [each | chosen.get(each["property"], {}) for each in properties]}
    changes |= _facts_without(source, subject)
    old = source.file.name or ""
    source.file.save("source", ContentFile(content), save=False)
    KnowledgeSource.objects.filter(pk=source.pk).update(file=source.file.name, **changes)
    default_storage.delete(old)


def _facts_without(source: KnowledgeSource, subject: Subject) -> dict[str, Any]:
    """The fields that hold its last reading."""
    if not source.facts:
        return {}
    facts, ontology = Facts.from_json(source.facts), Ontology.objects.get(pk=source.ontology_id)
    _forget(facts, subject)
    known = library_facts(ontology).everyone().union(roster_of(ontology).ids)
    return {"facts": facts.to_json(), "report": report_on(ontology, facts, known), "read": timezone.now()}


def _rest_of_graph(
    source: KnowledgeSource, subject: Subject, facts: Facts
) -> tuple[bytes, list[dict[str, Any]]] | None:
    graph, roles = _graph(source)
    nodes = graphs.terms_for(graph, subject.idents, _iris(facts, subject), roles)
    if not graphs.remove(graph, nodes, subject.idents, roles):
        return None
    content = serialise(graph, "turtle")[0]
    return content, rdf_source.survey(rdf_source.parse_graph(source.name, content))


def _rest_of_table(source: KnowledgeSource, subject: Subject) -> tuple[bytes, list[dict[str, Any]]] | None:
    columns = relations_table.COLUMNS
    table = read_table(source.name, _content(source), [*names for names in columns.values()])
    ends = [place for end in ("person", "other") if (place := table.find(*columns[end])) is not None]
    if len(ends) < 2:
        raise InputError(f"{source.name} is no table of relations.")
    kept = [row for _, row in table.rows() if subject.idents.isdisjoint(row[place] for place in ends)]
    if len(kept) == len(table):
        return None
    content = write_table(table.header, kept)
    return content, relations_table.survey_relations(relations_table.read_relations(source.name, content))


def _forget(facts: Facts, subject: Subject) -> None:
    gone = subject.idents
    for publication in facts.publications:
        publication.authors = [author for author in publication.authors if author not in gone]
    facts.publications = [each for each in facts.publications if each.authors]
    facts.relations = [each for each in facts.relations if each[0] not in gone and each[2] not in gone]
    facts.people = [ident for ident in facts.people if ident not in gone]
    for ident in gone.intersection(facts.names.keys() | facts.iris.keys()):
        facts.names.pop(ident, None)
        facts.iris.pop(ident, None)


def _graph(source: KnowledgeSource) -> tuple[Graph, dict[str, str]]:
    """With each property's role as chosen, or else as guessed."""
    graph = rdf_source.parse_graph(source.name, _content(source))
    listed = [*rdf_source.survey(graph), *source.properties]
    return graph, {each["property"]: each["role"] for each in listed if each["role"]}


def _content(source: KnowledgeSource) -> bytes:
    with source.file.open("rb") as file:
        return file.read()


def _iris(facts: Facts, subject: Subject) -> list[str]:
    return [iri for ident, iri in facts.iris.items() if ident in subject.idents]


def _authored(ontology: Ontology, subject: Subject) -> list[Item]:
    items: QuerySet[Item] = Item.objects.filter(ontology=ontology).exclude(authors="")
    listed = items.values_list("pk", "authors").iterator()
    keys = [pk for pk, authors in listed if not subject.idents.isdisjoint(_names(authors))]
    return list(items.filter(pk__in=among(keys)).defer("text").order_by("pk")) if keys else []


def _names(authors: str) -> list[str]:
    return [name.strip() for name in authors.split(";")]


def _without(authors: str, subject: Subject) -> str:
    return "; ".join(name for name in _names(authors) if name not in subject.idents)
