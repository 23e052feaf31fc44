from django.db import models
from django.db.models.functions import Now


class Heartbeat(models.Model):
    """A worker's or scheduler's sign of life. Its times are the database's, as machines' clocks differ."""

    class Role(models.TextChoices):
        WORKER = "worker"
        SCHEDULER = "scheduler"

    id = models.UUIDField(primary_key=True)
    role = models.CharField(max_length=20, choices=Role)
    host = models.TextField()
    pid = models.PositiveIntegerField()
    started = models.DateTimeField()
    seen = models.DateTimeField()
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.role} {self.pid} on {self.host}"

    @classmethod
    def alive(cls, *roles: Role) -> models.QuerySet[Heartbeat]:
        return cls._default_manager.filter(role__in=roles or cls.Role.values, expires__gt=Now())
