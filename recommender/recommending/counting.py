"""How many items were shown and opened by each channel. The daily run counts, and a request adds the rest."""

from collections import Counter
from typing import Any

from django.db.models import Count, Max

from ontology_admin.models import Ontology
from recommender.models.recommending import Click, Showing

# For `shown` and `opened`: the `last` primary key that was counted, and the count for each of `channels`.
Counted = dict[str, dict[str, Any]]


def count_encounters(ontology: Ontology, earlier: Counted | None = None) -> Counted:
    counted = {}
    for name, model in ("shown", Showing), ("opened", Click):
        known: dict[str, Any] = earlier[name] if earlier else {"last": 0, "channels": {}}
        last, channels = known["last"], Counter(known["channels"])
        # A filter on the ontology would have the database go through the rows of each of its people.
        newer = model.objects.filter(pk__gt=last).values_list("person__ontology", "channel")
        for owner, channel, count, newest in newer.annotate(Count("pk"), Max("pk")):
            last = max(last, newest)
            if owner == ontology.pk:
                channels[channel] += count
        counted[name] = {"last": last, "channels": dict(channels)}
    return counted
