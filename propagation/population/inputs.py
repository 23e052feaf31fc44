"""A short name for everything that a context's results depend on."""

import hashlib
import time
from typing import Any

import orjson
from django.db.models import Count, Max

from ontology_admin.models import Ontology
from propagation.engine.evidence import DAY
from propagation.models import Calibration, Cohort, Context

RESULTS_FORMAT = 1  # raise it when the results change in shape or meaning


def data_inputs(ontology: Ontology) -> str:
    """Feedback, tags, people, cohorts and the as-of time. All contexts of an ontology share them."""
    state, now = ontology.feedback, time.time()
    # The as-of time is the newest event's, but at most now. Events dated ahead join day by day.
    today = now // DAY if (state.newest_event or 0) > now else None
    # A row's key is never used again, so a change of members moves the count or the highest key.
    members = Cohort.members.through.objects.filter(cohort__ontology=ontology).aggregate(
        Count("pk"), Max("pk")
    )
    names = list(ontology.cohorts.values_list("pk", "name"))
    return digest(state.version, state.tags_version, state.people_version, today, members, names)


def definition_of(context: Context) -> str:
    structure = context.ontology.structure_version
    return digest(RESULTS_FORMAT, structure, context.surface, context.parameters, context.weights)


def inputs_of(context: Context, data: str | None = None) -> str:
    """`DEFINITION:DATA`. Renaming a concept or the context changes neither. Lists annotate `fit_file`."""
    data = data or data_inputs(context.ontology)
    if context.parameters.get("model") == "calibrated":
        files = Calibration.objects.filter(pk=context.pk).values_list("file", flat=True)
        data = digest(data, context.fit_file if hasattr(context, "fit_file") else files.first())
    return f"{definition_of(context)}:{data}"


def same_definition(inputs: str, other: str) -> bool:
    return inputs.partition(":")[0] == other.partition(":")[0]


def digest(*values: Any) -> str:
    return hashlib.blake2b(orjson.dumps(values, option=orjson.OPT_SORT_KEYS), digest_size=12).hexdigest()
