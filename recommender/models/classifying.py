"""An ontology's classifier, its guesses, and people's corrections of items' concepts."""

from django.conf import settings
from django.db import models

from core.models import Job
from ontology_admin.models import Ontology
from propagation.models import Item, Person


class Classification(models.Model):
    """The classifier's settings and its latest training. The trained model itself is not kept."""

    ontology = models.OneToOneField(Ontology, models.CASCADE, primary_key=True, related_name="+")
    method = models.CharField(max_length=20, default="blend")
    min_confidence = models.FloatField(default=0.2)  # below this, the classifier abstains
    automatic = models.BooleanField(default=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Each names a state of the items, concepts and settings: the one that the tags are up to date with,
    # that of the last job started, and the one that the scheduler saw last.
    inputs = models.TextField(blank=True)
    attempted = models.TextField(blank=True)
    noticed = models.TextField(blank=True)
    stale_since = models.DateTimeField(null=True)
    trained = models.DateTimeField(null=True)
    report = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Classifier of ontology {self.pk}"


class Guess(models.Model):
    """The likeliest concepts of an item that people have not tagged, even if the classifier abstained."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="+", db_index=False)
    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="guess")
    concept = models.PositiveIntegerField(null=True)
    confidence = models.FloatField()
    choices = models.JSONField()  # pairs of concept and confidence, best first

    class Meta:
        verbose_name_plural = "guesses"
        indexes = [models.Index(fields=["ontology", "confidence"])]

    def __str__(self) -> str:
        return f"Guess for item {self.pk}"


class Correction(models.Model):
    """Someone's word on which concept an item is about."""

    class State(models.TextChoices):
        PROPOSED = "proposed"
        REFUSED = "refused"
        ACCEPTED = "accepted"  # in force; a curator's own correction starts here
        REPLACED = "replaced"  # accepted once, and since overruled or taken back

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="corrections")
    concept = models.PositiveIntegerField()
    previous = models.PositiveIntegerField(null=True)  # the item's concept when this was said
    state = models.CharField(max_length=10, choices=State)
    by_participant = models.BooleanField(default=False)
    person = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="corrections")
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    changed = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Item {self.item_id} is about concept {self.concept} ({self.state})"
