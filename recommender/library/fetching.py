"""Adding a document by its address, from the hosts that an admin allows."""

import re
from collections.abc import Iterable
from typing import Any

from core import limits
from core.access import Account
from core.errors import InputError
from core.jobs import JobRun, job_kind, start_job
from core.models import Job
from ontology_admin.models import Ontology
from propagation.models import Item
from recommender.documents.addresses import normal_address
from recommender.documents.document import one_line
from recommender.documents.fetching import allowed_target, checked_host, fetch
from recommender.library.adding import only_document, store_document
from recommender.library.shelf import shelf_of
from recommender.library.topics import topic_key
from recommender.models.library import FetchPolicy

SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "application/x-bibtex": ".bib"}


def allowed_hosts(ontology: Ontology) -> list[str]:
    return FetchPolicy.objects.filter(ontology=ontology).values_list("hosts", flat=True).first() or []


def allow_hosts(ontology: Ontology, entries: Iterable[str]) -> list[str]:
    """Replace the list. An empty one turns fetching off."""
    hosts = sorted({checked_host(host) for entry in entries for host in re.findall(r"[^\s,;]+", entry)})
    if len(hosts) > limits.FETCH_HOSTS:
        raise InputError(f"List at most {limits.FETCH_HOSTS} hosts.")
    FetchPolicy.objects.update_or_create(ontology=ontology, defaults={"hosts": hosts})
    return hosts


def known_or_fetchable(ontology: Ontology, url: str) -> Item | None:
    """The item with this address, or None if it may be fetched. Otherwise raises InputError."""
    if ident := shelf_of(ontology).addresses.get(normal_address(url)):
        return Item.objects.get(ontology=ontology, ident=ident)
    allowed_target(url, allowed_hosts(ontology))
    return None


def add_url(
    ontology: Ontology, url: str, *, concept: int | str | None = None, user: Account | None = None
) -> Item:
    """As `add_document`. An unknown address waits on the network, so call this in a job."""
    url = one_line(url)
    if known := known_or_fetchable(ontology, url):
        return known
    fetched = fetch(url, allowed_hosts(ontology))
    document = only_document(f"The page{SUFFIXES.get(fetched.media_type, '')}", fetched.data)
    document.source = document.url = url
    return store_document(ontology, document, concept, user, url)


def start_fetch(
    ontology: Ontology, url: str, *, concept: int | str | None = None, user: Account | None = None
) -> Job:
    """`add_url` as a job, whose result names the item. What is sure to be refused is refused at once."""
    url = one_line(url)
    known_or_fetchable(ontology, url)
    key = topic_key(ontology, concept)
    arguments = {"ontology_id": ontology.pk, "url": url, "concept": key}
    return start_job(fetch_url, f"Fetch {url[:100]}", arguments, user=user, ontology_id=ontology.pk)


@job_kind()
def fetch_url(run: JobRun, ontology_id: int, url: str, concept: int | None) -> dict[str, Any]:
    run.progress(0.2, "Fetching")
    item = add_url(Ontology.objects.get(pk=ontology_id), url, concept=concept, user=run.job.user)
    return {"id": item.pk, "item": item.ident, "title": item.title}
