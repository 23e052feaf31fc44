"""Ontologies, their concepts, their source files and their history."""

import uuid

from django.conf import settings
from django.db import models


class Ontology(models.Model):
    slug = models.SlugField(max_length=60, unique=True)
    # Names this ontology in caches and storage. A slug or a primary key may be used again; this never is.
    uid = models.UUIDField(default=uuid.uuid4, editable=False, unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    # 0 until the first import is published; readers do not see the ontology before that.
    revision = models.PositiveIntegerField(default=0)
    # The last revision that changed anything that propagation depends on. A rename does not.
    structure_version = models.PositiveIntegerField(default=0)
    language = models.CharField(max_length=35, blank=True)
    namespace = models.TextField(blank=True)
    rating_low = models.FloatField(default=1)
    rating_high = models.FloatField(default=5)
    read_options = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "ontologies"

    def __str__(self) -> str:
        return self.name


def _source_path(source: SourceFile, _name: str) -> str:
    return f"{source.ontology.uid}/sources/{uuid.uuid4().hex}"


class SourceFile(models.Model):
    """A file as it was uploaded, and the revision that it became."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="sources")
    revision = models.PositiveIntegerField(default=1)
    name = models.TextField()
    file = models.FileField(upload_to=_source_path, max_length=200)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Concept(models.Model):
    """A ConceptRecord, stored. Rows are never deleted: removing or merging leaves a tombstone."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="concepts", db_index=False)
    # Permanent, and counted from 0 without gaps, so it is also the concept's position in every array.
    key = models.PositiveIntegerField()
    ident = models.TextField()
    iri = models.TextField(blank=True)
    kind = models.CharField(max_length=10)
    labels = models.JSONField()
    synonyms = models.JSONField()
    definitions = models.JSONField()
    parents = models.JSONField()
    equivalents = models.JSONField()
    alt_ids = models.JSONField()
    deprecated = models.BooleanField()
    removed = models.BooleanField()
    # The replacement of a deprecated concept, or the concept that a removed one was merged into.
    replaced_by = models.TextField(blank=True)
    changed_in = models.PositiveIntegerField()
    # Derived from the texts above, so that a snapshot loads without parsing them.
    label = models.TextField()
    search_text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ontology", "key"], name="one_concept_per_key")]
        indexes = [models.Index(fields=["ontology", "changed_in"])]

    def __str__(self) -> str:
        return self.label


class Revision(models.Model):
    class Kind(models.TextChoices):
        IMPORT = "import"
        EDIT = "edit"
        REVERT = "revert"
        RESTORE = "restore"
        RELEASE = "release"
        REASONING = "reasoning"

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    time = models.DateTimeField(auto_now_add=True)
    message = models.TextField()
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.IMPORT)
    # An edit has `summary` and `changed`, a revert also `reverts`, and a restore `restores`.
    details = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ontology", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"Revision {self.number}"


class Change(models.Model):
    """One concept before and after a revision. The import, revision 1, needs none."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="changes")
    key = models.PositiveIntegerField(db_index=True)
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Concept {self.key} in {self.revision}"
