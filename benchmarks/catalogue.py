"""What is timed on every site. Names in braces stand for things on that site: see `Subjects`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import quote


@dataclass(frozen=True)
class Subjects:
    person: str
    busy: str  # the person with most events
    cohort: str  # by attribute, or else everyone
    root: str  # the concept with most children
    leaf: str
    parent: str  # of the leaf
    other: str  # another leaf
    word: str  # of the leaf's label
    item: str
    item_pk: int
    item_word: str
    context_pk: int

    def address(self, template: str) -> str:
        return template.format(**{name: quote(str(value), safe="") for name, value in asdict(self).items()})

    def body(self, template: Any) -> Any:
        if isinstance(template, dict):
            return {key: self.body(value) for key, value in template.items()}
        if isinstance(template, list):
            return [self.body(value) for value in template]
        return template.format(**asdict(self)) if isinstance(template, str) else template


def pages() -> Iterator[str]:
    """Below /o/SLUG/: every page whose address needs nothing but the slug, and some that need more."""
    from importlib import import_module

    from obum_site.urls import FEATURES

    yield from ("", "settings/")
    for module in FEATURES.values():
        yield from (str(page.pattern) for page in import_module(module).pages if not page.pattern.converters)
    yield from (
        "explore/?cohort={cohort}",
        "explore/?cohort=everyone",
        "explore/?person={busy}",
        "person/?person={person}",
        "person/?person={busy}",
        "editor/?concept={leaf}",
        "usage/?concept={root}",
        "contexts/{context_pk}/",
        "library/?q={item_word}",
        "library/items/{item_pk}/",
        "recommendations/?person={person}",
        "coldstart/?person={person}",
    )


# Below /api/v1/ontologies/SLUG/. K is another number in each repeat, so that no answer comes from a cache.
CALLS = [
    "",
    "profile/?person={person}&k=K",
    "profile/?person={busy}&k=K",
    "profile/?person={person}&k=K&max_p=3",
    "profile/?person={person}&model=decay&inference=0.K",
    "profile/?person={person}&model=calibrated",
    "profile/?cohort={cohort}&k=K",
    "profile/?cohort=everyone&k=K",
    "explanation/?person={person}&concept={leaf}&k=K",
    "explore/?person={person}&k=K",
    "explore/?person={busy}&k=K",
    "explore/?person={person}&compare=everyone&quick=1&k=K",
    "explore/?cohort={cohort}&quick=1&k=K",
    "explore/?cohort={cohort}&k=K",
    "explore/?cohort=everyone&quick=1&k=K",
    "explore/?cohort=everyone&k=K",
    "explore/?cohort=everyone&combine=reach&k=K",
    "heatmap/",
    "heatmap/?cohort={cohort}&concept={parent}",
    "distances/?concept={root}",
    "people/?q={person}",
    "people/?activity=1",
    "cohorts/",
    "person/events/?person={busy}",
    "person/interests/?person={busy}",
    "person/timeline/?person={person}",
    "person/timeline/?person={busy}",
    "similar-people/?person={person}",
    "contexts/",
    "contexts/{context_pk}/population/",
    "contexts/{context_pk}/population/people/",
    "tree/?parent={root}",
    "tree/path/?concept={leaf}",
    "tree/search/?q={word}",
    "concepts/?q={word}",
    "concept/?concept={root}",
    "usage/?concept={root}",
    "revisions/",
    "quality/",
    "imports/",
    "library/search/",
    "library/search/?q={item_word}",
    "library/search/?q={item_word}&person={person}",
    "library/search/?topic={root}",
    "classifier/",
    "classifier/queue/",
    "recommendations/?person={person}",
    "recommendations/?person={busy}",
    "recommendations/run/",
    "invitations/",
    "coldstart/people/?q={person}",
    "coldstart/profile/?person={person}",
    "protocols/",
    "accuracy/",
    "privacy/held/?person={person}",
    "questionnaires/below/?concept={parent}&take=children",
]

MOVE = {"op": "move", "concept": "{leaf}", "from": "{parent}", "to": "{other}"}
# What it is, where it is posted, and its body. These change nothing.
QUESTIONS: list[tuple[str, str, Any]] = [
    ("an edit's impact", "impact/", {"operations": [MOVE]}),
    ("a context's preview", "contexts/preview/", {"surface": {}}),
    ("re-ranking", "rerank/", {"person": "{person}", "items": ["{item}"]}),
]
# Each is undone at once, and the first profile after it is timed too.
EDITS = [
    MOVE,
    {"op": "rename", "concept": "{leaf}", "label": "Renamed"},
    {"op": "add", "label": "Added", "parent": "{root}"},
    {"op": "merge", "concept": "{leaf}", "into": "{other}"},
    {"op": "remove", "concept": "{parent}"},
]
# The same for calls that start a job, which is run to its end.
JOBS: list[tuple[str, str, Any]] = [
    ("propagating for everyone", "contexts/{context_pk}/population/", None),
    ("the daily recommendations", "recommendations/run/", None),
    ("training the classifier", "classifier/train/", None),
    ("a temporal evaluation", "runs/", {"protocol": "temporal"}),
    ("testing the recommenders", "runs/", {"protocol": "temporal", "on_items": True}),
    ("exporting events", "exports/", {"kind": "events", "format": "csv"}),
    (
        "exporting a cohort's profiles",
        "exports/",
        {"kind": "profiles", "format": "csv", "cohort": "{cohort}"},
    ),
]
AFTER_REMOVAL = "explore/?cohort=everyone&quick=1"  # timed once events have been taken away
DOWNLOADS = [
    "export/?as=turtle",
    "export/?as=csv",
    "recommendations/everyone/",
    "privacy/download/?person={busy}",
]
