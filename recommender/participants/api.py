"""API calls on invitations."""

from typing import Any

from django.db.models import Count, Q
from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.access import Ability, require
from core.api import validated
from core.downloads import audited, csv_download
from core.errors import InputError
from core.links import public_url
from ontology_admin.access import OntologyAPIView
from propagation.people.queries import AS_CSV, PageQuery, optional_text, wants_csv
from propagation.profiles.groups import person_named
from recommender.participants import invitations


class InvitationsQuery(PageQuery):
    q = optional_text("Only people whose id holds this text.")


class InvitedPerson(serializers.Serializer[None]):
    person = serializers.CharField(trim_whitespace=False, max_length=limits.ID_LENGTH)


class Invitees(serializers.Serializer[None]):
    person = optional_text("A person's id. Give this or `cohort`.")
    cohort = optional_text("A cohort's name. Members who have a working link are left out, unless `renew`.")
    new = serializers.BooleanField(default=False, help_text="Add the person, whose id must be free.")
    renew = serializers.BooleanField(default=False, help_text="Replace working links, which then stop.")


@extend_schema(tags=["participants"])
class InvitationsAPI(OntologyAPIView):
    reading = writing = Ability.SEE_PEOPLE

    @extend_schema(
        parameters=[InvitationsQuery],
        responses=inline_serializer(
            "Invitations",
            {
                "count": serializers.IntegerField(),
                "opened": serializers.IntegerField(help_text="How many of them have been opened and work."),
                "invitations": serializers.ListField(help_text="`state` is unopened, opened or revoked."),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Who has been invited, latest first. The links themselves cannot be read again."""
        asked = validated(InvitationsQuery, request.query_params)
        found = invitations.invitations_of(self.ontology).filter(person__ident__icontains=asked["q"])
        page = found.select_related("person").order_by("-issued", "pk")[asked["offset"] :][: asked["limit"]]
        rows = [
            {
                "person": row.person.ident,
                "state": row.state,
                "issued": row.issued,
                "last_visit": row.last_visit,
            }
            for row in page
        ]
        opened = Count("pk", filter=Q(digest__isnull=False, last_visit__isnull=False))
        return Response({**found.aggregate(count=Count("pk"), opened=opened), "invitations": rows})

    @extend_schema(
        request=Invitees,
        parameters=[AS_CSV],
        responses={
            201: inline_serializer(
                "Links", {"links": serializers.ListField(help_text="`person` and `link`.")}
            )
        },
    )
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """Invite a person or a cohort. Whoever holds a link can see and change that person's data."""
        as_csv = wants_csv(request)
        tokens = self._tokens(validated(Invitees, request.data))
        way_in = public_url(request, reverse("join", args=["-"]).removesuffix("-/"))
        links = [(person, f"{way_in}{token}/") for person, token in tokens.items()]
        response: HttpResponseBase = Response({"links": [{"person": p, "link": link} for p, link in links]})
        if as_csv:
            table = csv_download("invitations", ["person", "link"], links)
            response = audited(table, "personal links", self.ontology)
        response.status_code, response["Cache-Control"] = 201, "no-store"
        return response

    @extend_schema(parameters=[InvitedPerson], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Revoke a person's link. Their open pages and weekly mail stop at once, and their feedback stays."""
        ident = validated(InvitedPerson, request.query_params)["person"]
        invitations.revoke(person_named(self.ontology, ident))
        return Response(status=204)

    def _tokens(self, asked: dict[str, Any]) -> dict[str, str]:
        if bool(asked["person"]) == bool(asked["cohort"]):
            raise InputError("Name either a person or a cohort.")
        if asked["cohort"]:
            return invitations.invite_cohort(self.ontology, asked["cohort"], renew=asked["renew"])
        if asked["new"]:
            require(self.abilities, Ability.IMPORT)
            person = invitations.add_person(self.ontology, asked["person"], self.request.user)
        else:
            person = person_named(self.ontology, asked["person"])
        return {person.ident: invitations.invite(person, renew=asked["renew"])}
