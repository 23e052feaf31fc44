"""Trials, their groups, and who is in which. Times are seconds since 1970, as for events."""

from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from core.models import Job
from core.storage import delete_on_commit
from ontology_admin.models import Ontology
from propagation.models import Person

# Annotating groups with this spares each its query for `people`.
HEAD_COUNT: dict[str, Any] = {"people": models.Count("assignments")}


class Trial(models.Model):
    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="trials")
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    cohort = models.TextField()  # the name of the cohort whose people take part
    seed = models.PositiveIntegerField()
    revision = models.PositiveIntegerField()
    started = models.FloatField()
    ended = models.FloatField(null=True)
    enrolled = models.PositiveIntegerField(default=0)  # places given out, also to people erased since
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    # Derived: the latest figures, the data that they were computed from, and the latest job.
    result = models.JSONField(null=True)
    inputs = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("trials:trial", args=[self.ontology.slug, self.pk])

    @property
    def is_running(self) -> bool:
        return self.ended is None

    @property
    def people_erased(self) -> int:
        """Of those who were given a place. Undoing the import that brought a person counts too."""
        return max(self.enrolled - sum(group.people for group in self.groups.all()), 0)


class TrialGroup(models.Model):
    """How one group is served. It holds a copy of its context, which may then change or go."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="groups")
    name = models.CharField(max_length=60)
    context = models.CharField(max_length=100)
    surface = models.JSONField()
    parameters = models.JSONField()
    weights = models.JSONField()
    method = models.CharField(max_length=20)
    flat = models.BooleanField()
    may_draw = models.BooleanField()

    # Derived: the calibrated model's fit, and the feedback epoch and the week that it is of.
    crowd_file = models.CharField(max_length=200, blank=True)
    crowd_epoch = models.PositiveIntegerField(default=0)
    crowd_week = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def people(self) -> int:
        """Lists annotate it."""
        return self.assignments.count()

    @property
    def treatment_name(self) -> str:
        """What its showings and clicks are marked with."""
        return f"trial-{self.trial_id}-group-{self.pk}"


class Assignment(models.Model):
    group = models.ForeignKey(TrialGroup, models.CASCADE, related_name="assignments")
    person = models.ForeignKey(Person, models.CASCADE, related_name="assignments")
    joined = models.FloatField()
    running = models.BooleanField(default=True)  # as its trial is, so that the constraint can see it

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["person"], condition=models.Q(running=True), name="one_running_trial_per_person"
            )
        ]

    def __str__(self) -> str:
        return f"{self.person_id} in {self.group}"


@receiver(post_delete, sender=TrialGroup)
def _delete_file(instance: TrialGroup, **_: Any) -> None:
    delete_on_commit(instance.crowd_file)
