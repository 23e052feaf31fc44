"""API calls for the two heatmaps."""

from dataclasses import replace
from typing import Any

import numpy as np
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.downloads import audited, csv_download
from ontology_admin.access import OntologyAPIView
from ontology_admin.models import Ontology
from propagation.calibration.showing import CrowdSerializer, crowd_report
from propagation.people import branches, distances
from propagation.people.heatmap import MOST_COLUMNS, Heatmap, bands, heatmap_of
from propagation.people.measures import MEASURES
from propagation.people.queries import AS_CSV, ContextQuery, SetupQuery, optional_text, wants_csv
from propagation.profiles.queries import PARAMETER_HELP, saved_setup
from propagation.profiles.roster import EVERYONE, Members, cohort_named, roster_of
from propagation.profiles.setup import Setup

BRANCH_HELP = "The branch to show; by default the whole context. A leaf is shown among its siblings."


class HeatmapRowsQuery(SetupQuery):
    cohort = optional_text("`everyone` (the default), ATTRIBUTE=VALUE or a saved selection.", 2000)
    concept = optional_text(BRANCH_HELP)
    measure = serializers.ChoiceField(list(MEASURES), default="relative")
    offset = serializers.IntegerField(default=0, min_value=0, help_text="Concepts to skip.")
    first = serializers.IntegerField(default=1, min_value=1, help_text="The first person's place, from 1.")
    last = serializers.IntegerField(default=None, min_value=1, help_text="The last person's place.")


class HeatmapQuery(HeatmapRowsQuery):
    rows = serializers.IntegerField(
        default=600, min_value=1, max_value=5000, help_text="With more people, neighbours share a row."
    )


def asked_heatmap(ontology: Ontology, asked: dict[str, Any]) -> tuple[Setup, Members, int, Heatmap]:
    """The heatmap for a checked `HeatmapRowsQuery`, after the setup, cohort and branch that it shows."""
    setup, cohort = saved_setup(ontology, asked), cohort_named(ontology, asked["cohort"] or EVERYONE)
    focus = branches.focus_on(setup, asked["concept"])
    return setup, cohort, focus.concept, heatmap_of(setup, cohort, focus, asked["measure"], asked["offset"])


def _column_names(setup: Setup, concepts: Any) -> list[str]:
    """Labels, with the id where it says more: two concepts may share a label."""
    named = ((setup.snapshot.labels[key], setup.snapshot.ids[key]) for key in concepts)
    return [label if label == ident else f"{label} ({ident})" for label, ident in named]


@extend_schema(tags=["people"])
class HeatmapAPI(OntologyAPIView):
    reading = Ability.SEE_PEOPLE

    @extend_schema(
        parameters=[HeatmapQuery, AS_CSV],
        responses=inline_serializer(
            "PeopleHeatmap",
            {
                "trail": serializers.ListField(help_text="The concepts from the top down to the branch."),
                "concepts": serializers.ListField(help_text="The columns."),
                "concept_count": serializers.IntegerField(),
                "concepts_per_page": serializers.IntegerField(),
                "cohort_size": serializers.IntegerField(),
                "with_feedback": serializers.IntegerField(
                    help_text="Members not left out for lack of feedback."
                ),
                "ordered": serializers.IntegerField(help_text="Below `with_feedback`, they are a sample."),
                "ordering": serializers.CharField(help_text="Send it back to save rows as a cohort."),
                "colour_limit": serializers.FloatField(),
                "explanation": serializers.CharField(),
                "band": serializers.IntegerField(help_text="People per row."),
                "rows": serializers.ListField(help_text="Each has `first`, `size` and its first `people`."),
                "values": serializers.ListField(help_text="Rows × concepts."),
                "crowd": CrowdSerializer(required=False),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """People × concepts, with similar people adjacent. The CSV has a row for each person."""
        asked = validated(HeatmapQuery, request.query_params)
        setup, cohort, branch, heatmap = asked_heatmap(self.ontology, asked)
        window = heatmap.window(asked["first"], asked["last"])
        if wants_csv(request):
            ids = roster_of(self.ontology).ids
            rows = zip(heatmap.people[window], heatmap.values[window].tolist(), strict=True)
            header = ["person", *_column_names(setup, heatmap.concepts)]
            table = csv_download(f"people-{asked['measure']}", header, ([ids[n], *row] for n, row in rows))
            return audited(table, "the people heatmap", self.ontology)
        return Response(
            {
                "trail": branches.trail(setup, branch),
                "concepts": branches.describe(setup, heatmap.concepts),
                "concept_count": heatmap.concept_count,
                "concepts_per_page": MOST_COLUMNS,
                "cohort_size": len(cohort.people),
                "with_feedback": heatmap.with_feedback,
                "ordered": len(heatmap.people),
                "ordering": heatmap.ordering,
                "colour_limit": heatmap.limit,
                "explanation": MEASURES[asked["measure"]][1],
                **bands(setup, heatmap, window, asked["rows"]),
                **crowd_report(setup),
            }
        )


class DistancesQuery(ContextQuery):
    concept = optional_text(BRANCH_HELP)
    c = optional_text(f"{PARAMETER_HELP['c']} From 1 to 100; by default the context's.")
    limit = serializers.IntegerField(
        default=distances.USUAL_CONCEPTS, min_value=2, max_value=distances.MOST_CONCEPTS
    )


@extend_schema(tags=["people"])
class DistancesAPI(OntologyAPIView):
    @extend_schema(
        parameters=[DistancesQuery, AS_CSV],
        responses=inline_serializer(
            "BranchDistances",
            {
                "trail": serializers.ListField(help_text="The concepts from the top down to the branch."),
                "concepts": serializers.ListField(help_text="In the order of the hierarchy, with `depth`."),
                "concept_count": serializers.IntegerField(help_text="In the whole branch."),
                "c": serializers.FloatField(),
                "distances": serializers.ListField(help_text="Concepts × concepts; null if there is no way."),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The distances between a branch's concepts. Of a large branch, the upper levels are given."""
        asked = validated(DistancesQuery, request.query_params)
        setup = saved_setup(self.ontology, asked)
        if asked["c"]:
            setup = replace(setup, parameters=setup.parameters.from_mapping({"c": asked["c"]}))
        scope, focus = setup.scope, branches.focus_on(setup, asked["concept"])
        c = setup.parameters.c or scope.default_c
        outline = distances.outline(scope, focus, asked["limit"])
        keys = [key for key, _ in outline]
        table = np.ascontiguousarray(scope.distances(keys, keys, c))
        if wants_csv(request):
            names = _column_names(setup, keys)
            rows = zip(names, np.where(np.isinf(table), None, table).tolist(), strict=True)  # type: ignore[call-overload]
            return csv_download("distances", ["concept", *names], ([name, *row] for name, row in rows))
        described = zip(branches.describe(setup, keys), outline, strict=True)
        return Response(
            {
                "trail": branches.trail(setup, focus.concept),
                "concepts": [{**concept, "depth": depth} for concept, (_, depth) in described],
                "concept_count": len(scope.branch(focus.concept)),
                "c": c,
                "distances": table,
            }
        )
