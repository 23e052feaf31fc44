"""Requests to erase a person. obum_site.privacy carries them out."""

from django.db import models

from core.models import Job
from ontology_admin.models import Ontology


class Erasure(models.Model):
    """The row outlives a failed job, so that the work is taken up again. Once finished it names nobody."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="erasures")
    subject = models.JSONField(null=True)  # the names by which the person's data is found
    # Whatever read the feedback at one of these versions, or between them, read theirs.
    first_version = models.PositiveBigIntegerField(null=True)
    last_version = models.PositiveBigIntegerField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    requested = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
