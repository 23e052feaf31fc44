"""Saved contexts, and what has been computed in each for everyone."""

from typing import Any

import numpy as np
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from numpy.typing import NDArray

from core.models import Job
from core.storage import delete_folder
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


class Population(models.Model):
    """A context's latest results for everyone, and how far their refresh has come. All of it is derived."""

    context = models.OneToOneField(Context, models.CASCADE, primary_key=True, related_name="population")
    folder = models.CharField(max_length=100)  # in storage; holds nothing but `file`

    # The results. `inputs` is a digest of all that they depend on, and empty until there are any.
    inputs = models.CharField(max_length=64, blank=True)
    file = models.CharField(max_length=200, blank=True)  # each person's top interests
    summary = models.JSONField(default=dict)  # the aggregates and distances, by concept key
    computed = models.DateTimeField(null=True)  # when the inputs were read

    # The inputs as the scheduler last saw them, since when, and since when the results have been behind.
    seen = models.CharField(max_length=64, blank=True)
    seen_since = models.DateTimeField(null=True)
    stale_since = models.DateTimeField(null=True)

    # The latest job, the inputs for which it was started, and the jobs in a row that have given no result.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    attempted = models.CharField(max_length=64, blank=True)
    attempts = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Everyone in {self.context}"


class Chunk(models.Model):
    """A run of people that any worker may propagate for. It lasts only while the context's job runs."""

    context = models.ForeignKey(Context, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()  # numbers on the roster
    end = models.PositiveIntegerField()
    at = models.FloatField()
    version = models.BigIntegerField()  # of the feedback
    basis = models.CharField(max_length=64)  # a digest of the other inputs
    worker = models.CharField(max_length=32, blank=True)  # empty while it is free
    result = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"People {self.start} to {self.end} in {self.context}"

    @property
    def people(self) -> NDArray[np.int64]:
        return np.arange(self.start, self.end)


@receiver(post_delete, sender=Population)
def _delete_files(instance: Population, **_: Any) -> None:
    transaction.on_commit(lambda: delete_folder(instance.folder))
