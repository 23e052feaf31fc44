"""The links by which people reach their own pages, and the bars that they have removed there."""

from django.db import models

from propagation.models import Declaration, Person


class Invitation(models.Model):
    """A person has one link at a time. Only its hash is stored."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="invitation")
    # None once revoked: unlike empty text, it may repeat in a unique column.
    digest = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    issued = models.DateTimeField()
    last_visit = models.DateTimeField(null=True)  # with the present link
    # When a link was last revoked or replaced, in seconds since 1970. Older links to items ended with it.
    ended = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"Invitation for {self.person_id}"

    @property
    def state(self) -> str:
        return "revoked" if self.digest is None else "opened" if self.last_visit else "unopened"


class RemovedBar(models.Model):
    """Marks a declaration that its person removed. It stays, cut to the time in which it counted."""

    declaration = models.OneToOneField(Declaration, models.CASCADE, primary_key=True, related_name="removal")

    def __str__(self) -> str:
        return f"Removal of bar {self.declaration_id}"
