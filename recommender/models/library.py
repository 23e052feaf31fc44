"""What the library keeps beside its items. The full-text index is made by a migration of its own."""

from django.db import models

from ontology_admin.models import Ontology
from propagation.models import Batch, Item


class Mark(models.Model):
    """A sign by which a document is known again. It counts for as long as its batch is published."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    key = models.TextField()  # a normal address; "#" and a digest of content; or "?" and a guessed DOI

    def __str__(self) -> str:
        return self.key


class FetchPolicy(models.Model):
    """The hosts from which an ontology's library may fetch. Without any, it fetches nothing."""

    ontology = models.OneToOneField(Ontology, models.CASCADE, primary_key=True, related_name="+")
    hosts = models.JSONField(default=list)

    class Meta:
        verbose_name_plural = "fetch policies"

    def __str__(self) -> str:
        return ", ".join(self.hosts) or "No hosts"
