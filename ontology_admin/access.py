"""The one way in which pages, API views and commands get hold of an ontology."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from rest_framework.request import Request
from rest_framework.views import APIView

from core.access import Ability, Account, abilities_of, require
from core.errors import InputError
from core.models import Grant
from core.prepared import Prepared
from ontology_admin.models import Ontology
from ontology_admin.signals import page_opened

View = Callable[..., HttpResponseBase]


class OntologyRequest(HttpRequest):
    """A request as `ontology_page` hands it on."""

    ontology: Ontology
    abilities: frozenset[Ability]


def published() -> QuerySet[Ontology]:
    return Ontology.objects.filter(revision__gt=0)


def ontologies_of(user: Account) -> QuerySet[Ontology]:
    ontologies = published().order_by("name", "slug")
    if user.is_superuser:
        return ontologies
    return ontologies.filter(pk__in=Grant.objects.filter(user_id=user.pk or 0).values("ontology"))


def ontology_named(slug: str) -> Ontology:
    """For commands, whose user may do everything."""
    ontology = _published_as.one(slug)
    if ontology is None:
        known = ", ".join(published().values_list("slug", flat=True)) or "none yet"
        raise InputError(f"There is no ontology “{slug}”. There are: {known}.")
    return ontology


@Prepared
def _published_as(slug: str) -> QuerySet[Ontology]:
    return published().filter(slug=slug)


def _open(user: Account, slug: str, needed: Ability) -> tuple[Ontology, frozenset[Ability]]:
    ontology = _published_as.one(slug)
    if ontology is None:
        raise Http404("There is no such ontology.")
    abilities = abilities_of(user, ontology.pk)
    require(abilities, needed)
    return ontology, abilities


def ontology_page(needed: Ability) -> Callable[[View], View]:
    """Turns `view(request, ontology, …)` into the view of a URL with a slug."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: OntologyRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            request.ontology, request.abilities = _open(request.user, slug, needed)
            page_opened.send(Ontology, ontology=request.ontology)
            return view(request, request.ontology, **arguments)

        return checked

    return decorate


class OntologyAPIView(APIView):
    """An API view below `ontologies/SLUG/`. Its handlers take `slug` and use `self.ontology`."""

    reading: Ability = Ability.VIEW
    writing: Ability = Ability.MANAGE
    ontology: Ontology
    abilities: frozenset[Ability]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        needed = self.reading if request.method in ("GET", "HEAD", "OPTIONS") else self.writing
        self.ontology, self.abilities = _open(request.user, kwargs["slug"], needed)
