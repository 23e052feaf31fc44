"""What answers add under the calibrated model: the uncertainty, and the state of the crowd."""

from typing import Any

from rest_framework import serializers

from propagation.engine.calibrated import CalibratedModel
from propagation.profiles.groups import Group
from propagation.profiles.roster import Members
from propagation.profiles.setup import Setup


class CrowdSerializer(serializers.Serializer[None]):
    state = serializers.CharField(
        help_text="`ready`; or `fitting` or `stopped`, with no crowd behind it yet."
    )
    people = serializers.IntegerField(help_text="How many the model learnt from.")
    as_of = serializers.DateTimeField(allow_null=True, help_text="The newest event that the fit knows.")
    job = serializers.IntegerField(allow_null=True, help_text="The job that makes the first fit.")
    note = serializers.CharField(help_text="What a reader should be told, if anything.")


def crowd_report(setup: Setup) -> dict[str, Any]:
    return {"crowd": setup.crowd.report(setup.at)} if setup.crowd else {}


def spreads(group: Group, concepts: Any) -> list[float] | None:
    """Half the width of each interest's 90% interval. None for a cohort, and for other models."""
    model = group.setup.model
    if isinstance(group.subject, Members) or not isinstance(model, CalibratedModel):
        return None
    return list(map(float, model.spread(group.evidence, 0, concepts)))
