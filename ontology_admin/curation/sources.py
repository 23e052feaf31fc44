"""Which releases and reasoner runs are in force at a revision, and so which source files."""

from bisect import bisect_right
from typing import Any

from ontology_admin.creating import source_contents
from ontology_admin.formats import ReadOptions
from ontology_admin.models import Ontology, Revision, SourceFile


def latest_in_force(ontology: Ontology, kind: str, revision: int) -> Revision | None:
    """The last revision of this kind up to `revision` that no revert or restore has taken back."""
    revisions = ontology.revisions.filter(number__lte=revision).order_by("number")
    if not revisions.filter(kind=kind).exists():
        return None
    steps = revisions.filter(kind__in=[kind, Revision.Kind.REVERT, Revision.Kind.RESTORE])
    numbers, in_force = [0], [frozenset[int]()]

    def as_of(number: int) -> frozenset[int]:
        return in_force[bisect_right(numbers, number) - 1]

    for number, reverts, restores in steps.values_list("number", "details__reverts", "details__restores"):
        if reverts:
            before, after = as_of(reverts - 1), as_of(reverts)
            in_force.append(in_force[-1] - (after - before) | (before - after))
        else:
            in_force.append(as_of(restores) if restores else in_force[-1] | {number})
        numbers.append(number)
    return revisions.get(number=max(in_force[-1])) if in_force[-1] else None


def sources_at(ontology: Ontology, revision: int) -> list[SourceFile]:
    release = latest_in_force(ontology, Revision.Kind.RELEASE, revision)
    chosen = {"pk__in": release.details["sources"]} if release else {"revision": 1}
    return list(ontology.sources.filter(**chosen))


def files_at(ontology: Ontology, revision: int) -> list[tuple[str, bytes]]:
    return source_contents(sources_at(ontology, revision))


def options_of(ontology: Ontology) -> ReadOptions:
    return ReadOptions(**ontology.read_options)


def keep_first_report(ontology: Ontology) -> None:
    """Copies the import's report to revision 1, from where it comes back once all releases are undone."""
    first = ontology.revisions.get(number=1)
    if "report" not in first.details:
        first.details["report"] = ontology.report
        first.save(update_fields=["details"])


def refresh_report(ontology: Ontology, revision: Revision, **_: Any) -> None:
    """Keeps the ontology's report, with its warnings and missing imports, that of the sources in force."""
    if revision.kind in (Revision.Kind.RELEASE, Revision.Kind.REVERT, Revision.Kind.RESTORE):
        release = latest_in_force(ontology, Revision.Kind.RELEASE, revision.number)
        report = (release or ontology.revisions.get(number=1)).details.get("report")
        if report and report != ontology.report:
            ontology.report = report
            Ontology.objects.filter(pk=ontology.pk).update(report=report)
