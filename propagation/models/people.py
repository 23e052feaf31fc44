"""Chosen groups of people, and what people declare about themselves."""

from django.db import models

from ontology_admin.models import Ontology
from propagation.models.imports import Person


class Cohort(models.Model):
    """A saved selection of people. Cohorts by attribute need no row."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="cohorts")
    name = models.CharField(max_length=100)
    members = models.ManyToManyField(Person, related_name="cohorts")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["ontology", "name"], name="one_cohort_per_name")]

    def __str__(self) -> str:
        return self.name


class Declaration(models.Model):
    """A level of interest, from -1 to 1, that a person drew for a period. The latest row wins."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="declarations")
    concept = models.PositiveIntegerField()
    level = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.person}: {self.level} for concept {self.concept}"
