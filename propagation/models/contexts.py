"""Saved contexts."""

from django.db import models

from ontology_admin.models import Ontology

DEFAULT_CONTEXT = "default"


class Context(models.Model):
    """Which part of the hierarchy counts, and how interest spreads in it."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="contexts")
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    surface = models.JSONField(default=dict, blank=True)  # concept id: specificity
    parameters = models.JSONField(default=dict, blank=True)  # as Parameters.as_dict gives them
    weights = models.JSONField(default=dict, blank=True)  # action: weight, on top of the default weights
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["ontology", "name"], name="one_context_per_name")]

    def __str__(self) -> str:
        return self.name
