"""What imports bring: people, items and their tags, and events.

Readers use `Model.objects.published(ontology_id)`, which hides duplicates and unpublished imports.
Concepts are named by key, and times are seconds since 1970.
"""

import uuid
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models

from core.models import Job
from ontology_admin.models import Ontology


class FeedbackState(models.Model):
    """Counters that key everything derived from an ontology's data. Writers lock this row to publish."""

    ontology = models.OneToOneField(Ontology, models.CASCADE, primary_key=True, related_name="feedback")
    # Rises with every change to events, declarations, people or items.
    version = models.PositiveBigIntegerField(default=0)
    # Rises when events are taken away. Until then, a reader catches up by reading the newer batches.
    epoch = models.PositiveIntegerField(default=0)
    # The last epoch in which duplicates took the place of events. Since then, only whole people and batches
    # have gone, so what was read before can be sifted instead of being read again.
    swap_epoch = models.PositiveIntegerField(default=0)
    tags_version = models.PositiveBigIntegerField(default=0)
    people_version = models.PositiveBigIntegerField(default=0)
    newest_event = models.FloatField(null=True)
    oldest_event = models.FloatField(null=True)
    actions = models.JSONField(default=list)  # the names in use, sorted
    changed = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Version {self.version}"

    def continues(self, epoch: int) -> bool:
        """Whether the events of that epoch, less some people and batches, are the start of today's."""
        return self.swap_epoch <= epoch <= self.epoch

    def start_new_epoch(self) -> None:
        """Saves the row. Nothing that any process has computed before is used again."""
        self.version += 1
        self.epoch += 1
        self.people_version += 1
        self.tags_version += 1
        self.save()


def _import_path(batch: Batch, name: str) -> str:
    return f"{batch.ontology.uid}/imports/{name}-{uuid.uuid4().hex}"


class Batch(models.Model):
    """One imported file or, without a name, one API call."""

    class State(models.TextChoices):
        STAGED = "staged"
        IMPORTING = "importing"
        IMPORTED = "imported"
        UNDONE = "undone"
        DISCARDED = "discarded"

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="batches", db_index=False)
    name = models.TextField(blank=True)
    kind = models.CharField(max_length=10, blank=True)  # feedback, items or people
    state = models.CharField(max_length=10, choices=State, default=State.IMPORTED)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # The FeedbackState version that published it. Readers ignore a batch without one.
    version = models.PositiveBigIntegerField(null=True)
    # Its events are guesses. They enter profiles, but nothing is tested or fitted on them.
    estimated = models.BooleanField(default=False)
    upload = models.FileField(upload_to=_import_path, max_length=200, blank=True)
    rejected_rows = models.FileField(upload_to=_import_path, max_length=200, blank=True)
    # Until the import, what the user chose. After it, all that was applied.
    interpretation = models.JSONField(default=dict)
    accepted = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    report = models.JSONField(default=dict)
    # For a long batch, each action with the first and last time of the events that count. Null if unknown.
    spans = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "batches"
        indexes = [models.Index(fields=["ontology", "version"])]

    def __str__(self) -> str:
        return self.name or f"API call {self.pk}"

    @property
    def counts(self) -> dict[str, int]:
        return {"accepted": self.accepted, "duplicates": self.duplicates, "rejected": self.rejected}

    def delete_file(self, field: str) -> None:
        if file := getattr(self, field):
            file.delete(save=False)
            setattr(self, field, "")
            Batch.objects.filter(pk=self.pk).update(**{field: ""})


class ImportedQuerySet(models.QuerySet):
    def published(self, ontology_id: int) -> Self:
        return self.filter(batch__ontology_id=ontology_id, batch__version__isnull=False)


class EventQuerySet(ImportedQuerySet):
    def published(self, ontology_id: int) -> Self:
        return super().published(ontology_id).filter(duplicate=False)


class Person(models.Model):
    UNDESCRIBED: ClassVar[dict[str, Any]] = {"attributes": {}}

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="people")
    batch = models.ForeignKey(Batch, models.DO_NOTHING, related_name="+")
    ident = models.TextField()
    account = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    attributes = models.JSONField(default=dict)  # column name: text

    objects = ImportedQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "people"
        constraints = [models.UniqueConstraint(fields=["ontology", "ident"], name="one_person_per_id")]

    def __str__(self) -> str:
        return self.ident


class Item(models.Model):
    UNDESCRIBED: ClassVar[dict[str, Any]] = {"title": "", "text": "", "url": "", "authors": "", "year": None}

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="items")
    batch = models.ForeignKey(Batch, models.DO_NOTHING, related_name="+")
    ident = models.TextField()
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    url = models.TextField(blank=True)
    authors = models.TextField(blank=True)
    year = models.IntegerField(null=True)

    objects = ImportedQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ontology", "ident"], name="one_item_per_id")]

    def __str__(self) -> str:
        return self.title or self.ident


class Description(models.Model):
    """What one import said about a person or an item, kept so that imports can be undone in any order."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="descriptions")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    fields = models.JSONField()

    def __str__(self) -> str:
        return f"{self.person or self.item} in {self.batch}"


class Tag(models.Model):
    """An item's concept."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="tags")
    concept = models.PositiveIntegerField()
    confidence = models.FloatField(default=1)

    objects = ImportedQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.item_id} is about concept {self.concept}"


class Event(models.Model):
    """An action, a rating or an item's quality score, on the concept or item that it first named."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="events")
    person = models.ForeignKey(Person, models.DO_NOTHING, related_name="events", db_constraint=False)
    concept = models.PositiveIntegerField(null=True)
    item = models.ForeignKey(
        Item, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )
    action = models.TextField(blank=True)
    value = models.FloatField(null=True)
    rating = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    quality = models.FloatField(null=True)
    time = models.FloatField()
    # Equal for rows that are the same event. All but the first published are duplicates, and do not count.
    fingerprint = models.BigIntegerField(null=True, db_index=True)
    duplicate = models.BooleanField(default=False, db_default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=[field], condition=models.Q(quality__isnull=False), name=f"scores_by_{field}")
            for field in ("batch", "person")
        ]

    def __str__(self) -> str:
        return f"Event {self.pk}"
