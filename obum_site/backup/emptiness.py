"""Whether an installation holds anything that a restore would destroy."""

from collections.abc import Iterator
from typing import Any

from django.apps.registry import Apps
from django.db.models.functions import Now

from core.errors import InputError
from obum_site.backup.databases import IN_USE
from obum_site.demo.loading import SLUG

# As the first start leaves the demo.
DEMO_FILES = ["items.csv", "invented-articles.csv", "simulated-people.csv", "simulated-feedback.csv"]
DEMO_CONTEXTS = 2
MADE_BY_USERS = [
    "propagation.Cohort",
    "propagation.Declaration",
    "recommender.Correction",
    "recommender.Invitation",
    "recommender.KnowledgeSource",
    "studies.Questionnaire",
    "studies.Run",
    "studies.Trial",
]


def require_empty(apps: Apps) -> None:
    """Empty is never started, or holding only `admin` and the demo as they were made."""
    rows = {model._meta.label: model._default_manager for model in apps.get_models()}
    if found := next(_work_in(rows), None):
        raise InputError(
            f"This installation is not empty: it has {found}. Restore into a new OBUM_DATA_DIR "
            "and, on PostgreSQL, a new database."
        )
    if "core.Heartbeat" in rows and rows["core.Heartbeat"].filter(expires__gt=Now()).exists():
        raise InputError(IN_USE)


def _work_in(rows: dict[str, Any]) -> Iterator[str]:
    """The database may be of an earlier release, or its first start may have been interrupted."""
    if "ontology_admin.Ontology" in rows:
        for slug in rows["ontology_admin.Ontology"].exclude(slug=SLUG).values_list("slug", flat=True):
            yield f"the ontology “{slug}”"
    if "auth.User" in rows:
        for name in rows["auth.User"].exclude(username="admin").values_list("username", flat=True):
            yield f"the account “{name}”"
    added = {label: rows[label].all() for label in MADE_BY_USERS if label in rows}
    if "propagation.Batch" in rows:
        # The classifier adds batches of tags by itself, and nothing else.
        others = rows["propagation.Batch"].exclude(name__in=DEMO_FILES, user=None)
        added |= {
            "edits": rows["ontology_admin.Ontology"].filter(revision__gt=1),
            "contexts": rows["propagation.Context"].all()[DEMO_CONTEXTS:],
            **{
                name: rows[f"propagation.{name}"].filter(batch__in=others)
                for name in ("Event", "Person", "Item")
            },
        }
        if rows["ontology_admin.Ontology"].exists() and not rows["propagation.Batch"].filter(
            name=DEMO_FILES[-1]
        ):
            yield f"an ontology “{SLUG}” of your own"
    if any(each.exists() for each in added.values()):
        yield "a demo in which somebody has worked"
