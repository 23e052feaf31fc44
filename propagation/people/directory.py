"""People as rows of a list."""

from typing import Any

from django.db.models import Count

from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.models import Context, Event
from propagation.population.results import stored_top_interests
from propagation.profiles.roster import Numbers, Roster, roster_of

TOP_INTERESTS = 4


def summaries(roster: Roster, people: Numbers) -> list[dict[str, Any]]:
    return [{"person": roster.ids[number], "attributes": roster.attributes(number)} for number in people]


def with_activity(ontology: Ontology, context: Context, people: Numbers) -> list[dict[str, Any]]:
    """With the number of `events`, and stored top `interests`: None until they have been computed."""
    roster, snapshot = roster_of(ontology), snapshot_of(ontology)
    pks = roster.pks[people].tolist()
    events = Event.objects.filter(person__in=pks, duplicate=False, batch__version__isnull=False)
    counts = dict(events.values_list("person").annotate(Count("pk")))
    tops = {
        pk: [{**snapshot.describe(key), "interest": interest} for key, interest in top[:TOP_INTERESTS]]
        for pk, top in stored_top_interests(context, pks).items()
    }
    rows = zip(pks, summaries(roster, people), strict=True)
    return [{**row, "events": counts.get(pk, 0), "interests": tops.get(pk)} for pk, row in rows]
