"""What was shown and clicked, who gets the weekly mail, and what the daily run stored.

Concepts are named by key, and `time` is in seconds since 1970, as for events.
"""

from typing import Any

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from core.models import Job
from core.storage import delete_on_commit
from ontology_admin.models import Ontology
from propagation.models import Item, Person


class Channel(models.TextChoices):
    PAGE = "page"
    MAIL = "mail"
    SEARCH = "search"


class Encounter(models.Model):
    """A person met an item. Every field holds what was true at that time."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="%(class)ss", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    time = models.FloatField()
    channel = models.CharField(max_length=10, choices=Channel)
    method = models.CharField(max_length=20, blank=True)  # empty unless a recommender chose the item
    treatment = models.CharField(max_length=100, blank=True)  # its name; empty outside trials
    position = models.PositiveIntegerField(null=True)  # from 1
    topic = models.PositiveIntegerField(null=True)
    on_top_topic = models.BooleanField(default=False)  # any of the item's topics was in the top three

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["person", "time"])]

    def __str__(self) -> str:
        return f"{self.item_id} for {self.person_id} by {self.channel}"


class Showing(Encounter):
    """One item of a list that a person was shown. The rows of one list have the same time."""


class Click(Encounter):
    """A jump to an item, from a recommendation or from search."""

    showing = models.ForeignKey(Showing, models.SET_NULL, null=True, related_name="clicks")


class Subscription(models.Model):
    """A person's wish for the weekly mail. The row outlives it, so that subscribing anew repeats no mail."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="subscription")
    address = models.EmailField(blank=True)  # empty once unsubscribed
    unconfirmed = models.EmailField(blank=True)  # gets nothing but the request to confirm it
    asked = models.DateTimeField(null=True)  # when that was sent
    due = models.DateTimeField(db_index=True)
    sent = models.DateTimeField(null=True)
    error = models.TextField(blank=True)  # why the latest mail failed

    def __str__(self) -> str:
        return f"Weekly mail for {self.person_id}"


class DailyRun(models.Model):
    """The latest results under one treatment. All of it is derived."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="+")
    treatment = models.CharField(max_length=100, blank=True)
    file = models.CharField(max_length=200, blank=True)
    # The feedback state that was read.
    version = models.PositiveBigIntegerField(default=0)
    epoch = models.PositiveIntegerField(default=0)
    computed = models.DateTimeField(null=True)
    summary = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ontology", "treatment"], name="one_daily_run")]

    def __str__(self) -> str:
        return f"Recommendations as of {self.computed}"


@receiver(post_delete, sender=DailyRun)
def _delete_file(instance: DailyRun, **_: Any) -> None:
    delete_on_commit(instance.file)
