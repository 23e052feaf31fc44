"""A release from its upload until it is applied or discarded. Its id is that of the job that compared it."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import Http404

from core.access import Account
from core.errors import ConflictError, InputError
from core.jobs import JobRun, job_kind, start_job
from core.memo import Memo
from core.models import Job
from ontology_admin.creating import import_report, source_contents
from ontology_admin.curation.releases.comparing import CATEGORIES, Comparison, compare
from ontology_admin.curation.releases.merging import LOCAL, Merge
from ontology_admin.curation.sources import keep_first_report, options_of, sources_at
from ontology_admin.editing import commit
from ontology_admin.editing.planning import locked
from ontology_admin.editing.workspace import Overtaken, Workspace
from ontology_admin.formats import OntologyDocument, read_ontology
from ontology_admin.formats.collector import collector_paused
from ontology_admin.formats.wording import counted, examples
from ontology_admin.models import Ontology, Revision, SourceFile
from ontology_admin.snapshot import snapshot_of

Uploads = list[list[str]]  # each file's name, and its name in storage

_comparisons: Memo[Comparison] = Memo(size=2)


def upload_release(
    ontology: Ontology, files: Sequence[File[bytes]], user: Account, *, add: bool = False
) -> Job:
    """The files take the place of the present sources or, with `add`, join them.

    If every file has the name of a present source, only those sources are replaced.
    """
    if not files:
        raise InputError("Choose at least one file.")
    present, names = sources_at(ontology, ontology.revision), [file.name or "file" for file in files]
    keeps_others = add or {source.name for source in present}.issuperset(names)
    arguments = {
        "ontology_id": ontology.pk,
        "uploads": [
            [name, default_storage.save(_new_name(ontology, "sources"), file)]
            for name, file in zip(names, files, strict=True)
        ],
        "present": [source.pk for source in present],
        "kept": [source.pk for source in present if keeps_others and source.name not in names],
        "comparison": _new_name(ontology, "releases"),
    }
    title = f"Compare {', '.join(names)}"
    return start_job(compare_release, title, arguments, user=user, ontology_id=ontology.pk)


def _new_name(ontology: Ontology, folder: str) -> str:
    return f"{ontology.uid}/{folder}/{uuid.uuid4().hex}"


def _delete_files(uploads: Uploads, comparison: str, **_: Any) -> None:
    for name in [comparison, *(stored for _, stored in uploads)]:
        default_storage.delete(name)


@job_kind(clean_up=_delete_files)
def compare_release(
    run: JobRun, ontology_id: int, uploads: Uploads, present: list[int], kept: list[int], comparison: str
) -> dict[str, Any]:
    ontology = Ontology.objects.get(pk=ontology_id)

    def read(sources: list[SourceFile], stored: bool = False) -> OntologyDocument:
        if not sources:
            return OntologyDocument({}, "no file")
        return read_ontology(source_contents(sources), options_of(ontology), stored=stored)

    run.progress(0.05, "Reading the new files")
    new = read([*ontology.sources.filter(pk__in=kept), *_as_sources(ontology, uploads)])
    run.progress(0.45, "Reading the present sources")
    old = read(list(ontology.sources.filter(pk__in=present)), stored=True)
    run.progress(0.85, "Comparing")
    compared = compare(old, new, import_report(new))
    default_storage.delete(comparison)  # that of an attempt that was interrupted
    default_storage.save(comparison, ContentFile(compared.dump()))
    counts = {category: len(rows) for category, rows in compared.changes.items()}
    return {"release": run.job.pk, "pending": True, "counts": counts}


def _as_sources(ontology: Ontology, uploads: Uploads, revision: int = 0) -> list[SourceFile]:
    return [SourceFile(ontology=ontology, revision=revision, name=name, file=at) for name, at in uploads]


def comparing_jobs(ontology: Ontology) -> QuerySet[Job]:
    return ontology.jobs.filter(kind=compare_release.name).select_related("user").order_by("-pk")


@dataclass(frozen=True)
class Release:
    ontology: Ontology
    job: Job

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.job.arguments["uploads"]]

    @property
    def comparison(self) -> Comparison:
        def load() -> Comparison:
            with default_storage.open(name) as file, collector_paused():
                return Comparison.load(file.read())

        name = self.job.arguments["comparison"]
        return _comparisons.get(name, load)

    def summary(self) -> dict[str, Any]:
        sources = [
            source for source in self.ontology.sources.all() if source.pk in self.job.arguments["present"]
        ]
        kept = self.job.arguments["kept"]
        return {
            "release": self.job.pk,
            "files": self.names,
            "keeps": [source.name for source in sources if source.pk in kept],
            "replaces": [source.name for source in sources if source.pk not in kept],
            "uploaded": self.job.created,
            "counts": {category: self.job.result["counts"][category] for category in CATEGORIES},
        }

    def review(self, merge: Merge) -> dict[str, Any]:
        """The summary, with all that should be known before the release is applied."""
        warnings, counts = list(self.comparison.report["warnings"]), self.job.result["counts"]
        if 2 * counts["removed"] > self.comparison.old_size:
            warnings[:0] = [
                f"This removes {counts['removed']:,} of {counted(self.comparison.old_size, 'concept')}. "
                "If the files are meant to join the present sources, discard this and add them instead."
            ]
        conflicts = [asdict(conflict) for conflict in merge.conflicts]
        return {**self.summary(), "revision": merge.revision, "warnings": warnings, "conflicts": conflicts}

    def merge(self, choices: Mapping[str, str], otherwise: str | None = None) -> Merge:
        """With the ontology as it is now, so edits made since the upload count too."""

        def merged() -> Merge:
            self.check_applicable()
            work = Workspace(self.ontology, snapshot_of(self.ontology))
            with collector_paused():
                return Merge(work, self.comparison, choices, otherwise or LOCAL)

        try:
            return merged()
        except Overtaken:
            with locked(self.ontology):
                return merged()

    def settled(self, choices: Mapping[str, str], otherwise: str | None) -> Merge:
        merge = self.merge(choices, otherwise)
        unsettled = [f"“{one.label}”" for one in merge.conflicts if not otherwise and one.id not in choices]
        if unsettled:
            raise ConflictError(
                f"Choose between the local edit and the release for {examples(unsettled)}: "
                f"{counted(len(unsettled), 'conflict')} without a choice. Open the release again to see all."
            )
        return merge

    def check_applicable(self) -> None:
        in_force = [source.pk for source in sources_at(self.ontology, self.ontology.revision)]
        if in_force != self.job.arguments["present"]:
            raise ConflictError(
                "The sources have changed since these files were compared. Upload them again."
            )

    def close(self) -> None:
        """Of a discard and an apply at the same time, only one gets past this."""
        row = Job.objects.filter(pk=self.job.pk, result__pending=True)
        if not row.update(result={**self.job.result, "pending": False}):
            raise ConflictError("This release has been applied or discarded meanwhile.")

    def discard(self) -> None:
        self.close()
        _delete_files(**self.job.arguments)

    def start_applying(
        self, user: Account, choices: Mapping[str, str], otherwise: str | None, message: str
    ) -> Job:
        self.settled(choices, otherwise)
        arguments = {"release": self.job.pk, "choices": choices, "otherwise": otherwise, "message": message}
        title = f"Apply {', '.join(self.names)}"
        return start_job(apply_release, title, arguments, user=user, ontology_id=self.ontology.pk)


def pending_releases(ontology: Ontology) -> list[Release]:
    return [Release(ontology, job) for job in comparing_jobs(ontology).filter(result__pending=True)]


def pending_release(ontology: Ontology, release: int) -> Release:
    for found in pending_releases(ontology):
        if found.job.pk == release:
            return found
    raise Http404("No such release is waiting. It may have been applied or discarded.")


@job_kind()
def apply_release(
    run: JobRun, release: int, choices: dict[str, str], otherwise: str | None, message: str
) -> dict[str, Any]:
    ontology = Ontology.objects.get(pk=run.job.ontology_id or 0)
    if applied := ontology.revisions.filter(kind=Revision.Kind.RELEASE, details__release=release).first():
        for compared in comparing_jobs(ontology).filter(pk=release):  # an earlier attempt got this far
            default_storage.delete(compared.arguments["comparison"])
        return {"revision": applied.number, "changed": applied.details["changed"]}
    try:
        pending = pending_release(ontology, release)
    except Http404 as error:
        raise InputError(str(error)) from None
    run.progress(0.1, "Merging with local edits")
    merge, arguments = pending.settled(choices, otherwise), pending.job.arguments
    run.progress(0.4, "Storing the revision")
    with locked(ontology), collector_paused():
        pending.close()
        pending.check_applicable()
        keep_first_report(ontology)
        added = SourceFile.objects.bulk_create(
            _as_sources(ontology, arguments["uploads"], ontology.revision + 1)
        )
        sources = [*arguments["kept"], *(source.pk for source in added)]
        _, planned = commit(
            ontology,
            merge.edit,
            author=run.job.user,
            message=message or f"Applied the release {', '.join(pending.names)}",
            base_revision=merge.revision,
            kind=Revision.Kind.RELEASE,
            details={"release": release, "sources": sources, "report": pending.comparison.report},
        )
    default_storage.delete(arguments["comparison"])
    return {"revision": ontology.revision, "changed": len(planned.changes)}
