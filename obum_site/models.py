"""Exports, and where their files lie."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from core.models import Job
from obum_site.exports.folders import delete_export_folder
from ontology_admin.models import Ontology

KEEP_EXPORTS = timedelta(days=7)


class Export(models.Model):
    """One requested file. It has a `file` once its job is done."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="exports")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=30)
    format = models.CharField(max_length=10)
    options = models.JSONField(default=dict)  # the fields of Options that apply to the kind
    folder = models.CharField(max_length=100)  # in storage; holds nothing but `file`
    file = models.CharField(max_length=200, blank=True)
    about = models.JSONField(default=dict)  # the revision and parameters that made it, its rows and bytes
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Export {self.pk}"

    @property
    def state(self) -> str:
        if self.file:
            return Job.State.DONE
        return self.job.state if self.job and self.job.state != Job.State.DONE else Job.State.FAILED

    @property
    def error(self) -> str:
        return self.job.error if self.job and not self.file else ""


@receiver(post_delete, sender=Export)
def _delete_files(instance: Export, **_: Any) -> None:
    transaction.on_commit(lambda: delete_export_folder(instance.folder))
