"""Sources of prior knowledge about people, and the batches of feedback made from them."""

import uuid
from typing import Any

from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from core.models import Job
from ontology_admin.models import Ontology
from propagation.models import Batch


def _source_path(source: KnowledgeSource, _name: str) -> str:
    return f"{source.ontology.uid}/coldstart/sources/{uuid.uuid4().hex}"


class KnowledgeSource(models.Model):
    """An RDF file or a table of relations. The file is kept, so that it can be read with other choices."""

    class Kind(models.TextChoices):
        RDF = "rdf", "RDF"
        RELATIONS = "relations", "Table of relations"

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="knowledge_sources")
    name = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind)
    file = models.FileField(upload_to=_source_path, max_length=200)
    properties = models.JSONField(default=list)  # those found, each with its role and weight
    facts = models.JSONField(null=True)  # as last read; null until a reading has succeeded
    report = models.JSONField(default=dict)
    read = models.DateTimeField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


@receiver(post_delete, sender=KnowledgeSource)
def _delete_file(instance: KnowledgeSource, **_: Any) -> None:
    transaction.on_commit(lambda: instance.file.delete(save=False))


class Bootstrap(models.Model):
    """Marks a batch of feedback as initial profiles, which nobody gave."""

    batch = models.OneToOneField(Batch, models.CASCADE, primary_key=True, related_name="bootstrap")
    method = models.JSONField()

    def __str__(self) -> str:
        return str(self.batch)
