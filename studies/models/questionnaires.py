"""Questionnaires, and the consent and answers of those who took them. Concepts are named by key."""

import hashlib
import json
import secrets

from django.db import models
from django.urls import reverse

from ontology_admin.models import Ontology
from propagation.models import Batch, Cohort, Person


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Questionnaire(models.Model):
    class Order(models.TextChoices):
        FIXED = "fixed"
        RANDOM = "random"
        ADAPTIVE = "adaptive"

    # These give an answer its meaning, so they stay as they are while there are respondents.
    MEANING = ("question", "low", "high", "low_label", "high_label")

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="questionnaires")
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    title = models.CharField(max_length=200)
    intro = models.TextField(blank=True, max_length=10_000)
    consent = models.TextField(max_length=20_000)
    question = models.CharField(max_length=200, default="How interested are you in this?")
    low = models.SmallIntegerField(default=1)
    high = models.SmallIntegerField(default=5)
    low_label = models.CharField(max_length=60, default="Not at all")
    high_label = models.CharField(max_length=60, default="Very much")
    concepts = models.JSONField(default=list)
    order = models.CharField(max_length=10, choices=Order, default=Order.RANDOM)
    ask = models.PositiveSmallIntegerField(null=True, blank=True, help_text="How many to ask. Null asks all.")
    is_open = models.BooleanField(default=True)
    cohort = models.ForeignKey(Cohort, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("questionnaires:results", args=[self.ontology.slug, self.pk])

    @property
    def public_path(self) -> str:
        return reverse("questionnaire", args=[self.token])

    @property
    def points(self) -> range:
        return range(self.low, self.high + 1)

    @property
    def consent_digest(self) -> str:
        """Sent back with a consent, to prove which text was on the screen."""
        return hashlib.sha256(json.dumps(self.consent).encode()).hexdigest()

    def length(self, available: int) -> int:
        """How many questions one respondent gets."""
        return min(self.ask or available, available)


class Respondent(models.Model):
    """Somebody who consented. Only the secret in their browser leads from them to this row."""

    questionnaire = models.ForeignKey(Questionnaire, models.CASCADE, related_name="respondents")
    secret_digest = models.CharField(max_length=64)
    pseudonym = models.CharField(max_length=40)
    consent = models.TextField()
    consented = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)
    # Once there are ratings. Deleting the person deletes the answers too.
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    batches = models.ManyToManyField(Batch, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["questionnaire", "secret_digest"], name="one_respondent_per_secret"
            )
        ]

    def __str__(self) -> str:
        return self.pseudonym


class Answer(models.Model):
    """A question put to a respondent. It waits until `answered`; after that, no value means "don't know"."""

    respondent = models.ForeignKey(Respondent, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveIntegerField()
    concept = models.PositiveIntegerField()
    label = models.TextField()  # as it was shown
    value = models.SmallIntegerField(null=True)
    answered = models.DateTimeField(null=True)
    stored = models.SmallIntegerField(null=True)  # the value that last became a rating

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["respondent", "position"], name="one_answer_per_place")
        ]

    def __str__(self) -> str:
        return f"{self.label}: {self.value}"
