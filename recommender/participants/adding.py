"""A person adds a paper to the library, by file or address, and says what it is about."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404

from core import limits
from core.errors import InputError
from core.jobs import JobRun, job_kind, start_job
from core.models import Job
from ontology_admin.snapshot import snapshot_of
from propagation.imports.writer import locked
from propagation.models import Item, Person
from propagation.people.events import events_of
from recommender.classifying import propose_correction
from recommender.library import add_document, add_url, allowed_hosts, known_or_fetchable
from recommender.participants.opinions import record

Outcome = dict[str, Any]  # the paper's `title`, or the `job` that is fetching it


def add_file(person: Person, file: UploadedFile, topic: int) -> Outcome:
    if (file.size or 0) > limits.PARTICIPANT_FILE_BYTES:
        raise InputError(
            f"That file is larger than the limit of {limits.PARTICIPANT_FILE_BYTES // limits.MEGABYTE} MB."
        )
    return _adopt(person, add_document(person.ontology, file.name or "", file.read()), topic)


def add_address(person: Person, url: str, topic: int) -> Outcome:
    try:
        known = known_or_fetchable(person.ontology, url)
    except InputError:
        if allowed_hosts(person.ontology):
            raise
        raise InputError("This library does not fetch from the web. Please add the file instead.") from None
    if known:
        return _adopt(person, known, topic)
    arguments = {"person_id": person.pk, "url": url, "topic": topic}
    job = start_job(fetch_paper, "Fetch a participant's paper", arguments, ontology_id=person.ontology_id)
    return {"job": job.pk}


@job_kind()
def fetch_paper(run: JobRun, person_id: int, url: str, topic: int) -> Outcome:
    run.progress(0.2, "Fetching")
    person = Person.objects.get(pk=person_id)
    return _adopt(person, add_url(person.ontology, url), topic)


def outcome_of(person: Person, job_id: int) -> Outcome:
    job = Job.objects.filter(pk=job_id, kind=fetch_paper.name, arguments__person_id=person.pk).first()
    if job is None:
        raise Http404
    if not job.is_finished:
        return {"job": job.pk}
    if job.state != Job.State.DONE:
        raise InputError(job.error or "The paper could not be fetched. Please add the file instead.")
    return dict(job.result)


def _adopt(person: Person, item: Item, topic: int) -> Outcome:
    """The topic counts for this person at once, and for the shared library when a curator accepts it."""
    ontology = person.ontology
    with locked(ontology.pk):
        propose_correction(ontology, item, topic, person)
        if not events_of(person).filter(item=item, action="bookmark").exists():
            record(person, item=item.ident, action="bookmark")
            if not item.tags.filter(concept=topic, batch__version__isnull=False).exists():
                record(person, concept=snapshot_of(ontology).ids[topic], action="bookmark")
    return {"title": str(item)}
