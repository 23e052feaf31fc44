"""The calibrated model's latest fit for a context."""

from typing import Any

from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from core.models import Job
from core.storage import delete_folder
from propagation.models.contexts import Context


class Calibration(models.Model):
    """Made when the model is first used in a context, even as a what-if. All of it is derived."""

    context = models.OneToOneField(Context, models.CASCADE, primary_key=True, related_name="calibration")
    folder = models.CharField(max_length=100)  # in storage; holds nothing but `file`
    used = models.DateTimeField()  # when it was last asked for, to the hour

    # The fit. `inputs` is a digest of all that it depends on; it and `file` are empty until there is one.
    inputs = models.CharField(max_length=64, blank=True)
    file = models.CharField(max_length=200, blank=True)
    fitted = models.DateTimeField(null=True)  # when the inputs were read
    as_of = models.FloatField(null=True)  # the time of the newest event that it knows
    events = models.PositiveBigIntegerField(default=0)
    people = models.PositiveBigIntegerField(default=0)  # that it learnt from

    # Since when the fit has been behind, the latest job, and the inputs for which that was started.
    stale_since = models.DateTimeField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    attempted = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"The crowd in {self.context}"


@receiver(post_delete, sender=Calibration)
def _delete_files(instance: Calibration, **_: Any) -> None:
    transaction.on_commit(lambda: delete_folder(instance.folder))
