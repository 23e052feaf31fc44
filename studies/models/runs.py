"""Evaluations and sweeps, with all that is needed to repeat them."""

from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from core.models import Job
from core.storage import delete_on_commit
from ontology_admin.models import Ontology
from propagation.models import Context
from studies.models.questionnaires import Respondent


class Run(models.Model):
    class Kind(models.TextChoices):
        EVALUATION = "evaluation"
        SWEEP = "sweep"

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=20, choices=Kind)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    # The context as it was, with any what-if changes.
    context = models.ForeignKey(Context, models.SET_NULL, null=True, related_name="+")
    context_name = models.CharField(max_length=100)
    surface = models.JSONField()
    parameters = models.JSONField()
    weights = models.JSONField()
    design = models.JSONField()  # the fields of Design and any `questionnaire`; the job fills in the protocol
    axes = models.JSONField(default=dict)  # of a sweep: the values asked for

    data = models.JSONField(default=dict)  # the fields of DataVersion, once the job has read the data
    result = models.JSONField(null=True)
    scores = models.CharField(max_length=200, blank=True)  # in storage: each person's results

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{'Tuning' if self.is_sweep else 'Evaluation'} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("lab:run", args=[self.ontology.slug, self.pk])

    @property
    def is_sweep(self) -> bool:
        return self.kind == self.Kind.SWEEP

    @property
    def questionnaire_id(self) -> int | None:
        """Of the questionnaire to whose respondents it is limited."""
        return self.design.get("questionnaire")

    @property
    def people_erased(self) -> int:
        """Of those whose feedback it read."""
        if not self.data:
            return 0
        read = self.data["version"]
        spans = ((one.first_version, one.last_version) for one in self.ontology.erasures.all())
        erased = sum(
            first is not None and last is not None and first <= read <= last for first, last in spans
        )
        if erased and self.questionnaire_id:
            left = Respondent.objects.filter(
                questionnaire=self.questionnaire_id, person__lte=self.data["last_person"]
            )
            return min(erased, max(self.data["people"] - left.count(), 0))
        return erased

    @property
    def state(self) -> str:
        if self.result is not None:
            return Job.State.DONE
        return self.job.state if self.job else Job.State.FAILED


@receiver(post_delete, sender=Run)
def _delete_scores(instance: Run, **_: Any) -> None:
    delete_on_commit(instance.scores)
