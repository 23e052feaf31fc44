"""Role grants, API tokens and jobs."""

from django.conf import settings
from django.db import models

# Named rather than imported, as Django does with the user model: that app rests on this one.
ONTOLOGY = "ontology_admin.Ontology"


class Role(models.TextChoices):
    ADMIN = "admin"
    CURATOR = "curator"
    RESEARCHER = "researcher"
    PARTICIPANT = "participant"


class Grant(models.Model):
    """An account's role in one ontology. A superuser is admin of all."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    ontology = models.ForeignKey(ONTOLOGY, models.CASCADE, related_name="grants")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "ontology", "role"], name="one_grant")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} of {self.ontology}"


class Token(models.Model):
    """An API token. Only its hash is kept."""

    class Scope(models.TextChoices):
        ALL = "all", "Everything that the account may do"
        READ = "read", "Read only"
        FEEDBACK = "feedback", "Send feedback only"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scope = models.CharField(max_length=20, choices=Scope, default=Scope.ALL)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.name} ({self.user})"


class Job(models.Model):
    """One piece of background work, and how far it has come."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=200)
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    ontology = models.ForeignKey(ONTOLOGY, models.SET_NULL, null=True, related_name="jobs")
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    step = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    cancel_requested = models.BooleanField(default=False)
    attempt = models.PositiveSmallIntegerField(default=0)
    # While queued, when to send it again. While running, when its worker counts as dead.
    lease = models.DateTimeField()
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.title

    @property
    def is_finished(self) -> bool:
        return self.state not in self.UNFINISHED


class Tally(models.Model):
    """How often somebody did something in one window of time. See core.throttle."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    expires = models.BigIntegerField(db_index=True)  # seconds since 1970

    def __str__(self) -> str:
        return f"{self.count} until {self.expires}"


class AuditEntry(models.Model):
    """Names are copied as text, so that an entry outlives its account and its ontology."""

    class Action(models.TextChoices):
        EXPORT = "export"
        DOWNLOAD = "download"
        ERASURE = "erasure"
        ROLE = "role", "Role change"
        ACCOUNT = "account", "Account change"
        TOKEN = "token"
        DELETION = "deletion"
        BACKUP = "backup"
        RESTORE = "restore"

    time = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=20, choices=Action)
    detail = models.TextField()
    username = models.TextField("account", blank=True)  # empty for a command or a participant's link
    ontology = models.ForeignKey(ONTOLOGY, models.SET_NULL, null=True, related_name="audit_entries")
    slug = models.TextField("ontology", blank=True)

    class Meta:
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return self.detail
