"""The links by which people reach their own pages."""

from django.db import models

from propagation.models import Person


class Invitation(models.Model):
    """A person has one link at a time. Only its hash is stored."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="invitation")
    digest = models.CharField(max_length=64, unique=True, null=True)  # None once revoked
    issued = models.DateTimeField()
    last_visit = models.DateTimeField(null=True)  # with the present link

    def __str__(self) -> str:
        return f"Invitation for {self.person_id}"

    @property
    def state(self) -> str:
        return "revoked" if self.digest is None else "opened" if self.last_visit else "unopened"
