"""One person's recommendations, scored in the request from their profile as it is now."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from ontology_admin.models import Ontology
from propagation.engine.arrays import ints
from propagation.imports.sql import among
from propagation.models import Event, FeedbackState, Item, Person
from recommender.ranking import Pick, Ranker, Similar, Taste
from recommender.ranking.catalogue import TOP_TOPICS
from recommender.ranking.peers import SIMILAR_PEOPLE
from recommender.ranking.readers import approvals
from recommender.recommending.rankers import catalogue_of, ranker_of
from recommender.recommending.reasons import Reasons
from recommender.recommending.treatments import Treatment, treatment_of

MOST_RECOMMENDED = 100
MOST_RERANKED = 1000


@dataclass(frozen=True)
class Recommendation:
    """`topic` is a concept's key. `reason` is for the person themselves, and names nobody else."""

    item: Item
    topic: int | None
    topic_id: str
    topic_label: str
    on_top_topic: bool
    score: float
    reason: str
    method: str
    treatment: str


class Topic(NamedTuple):
    key: int
    id: str
    label: str
    interest: float


class SimilarPerson(NamedTuple):
    person: Person
    correlation: float
    shared_topics: list[str]


class Adviser:
    """Answers several questions about one person from one reading of their data."""

    def __init__(self, ontology: Ontology, person: Person, treatment: Treatment | None = None) -> None:
        # The caller's copy may be from before the event that it has just stored.
        ontology.feedback = FeedbackState.objects.get(pk=ontology.pk)
        self.ontology, self.person = ontology, person
        self.treatment = treatment or treatment_of(ontology, person)
        self.treatment.setup.ontology.feedback = ontology.feedback
        self.group, self.snapshot = self.treatment.group(person), self.treatment.setup.snapshot

    @cached_property
    def taste(self) -> Taste:
        group, setup = self.group, self.treatment.setup
        scores = Event.objects.filter(person=self.person, quality__isnull=False, batch__version__isnull=False)
        met = np.append(
            group.history.log.item, ints(list(scores.exclude(item=None).values_list("item", flat=True)))
        )
        met = np.sort(met[met >= 0])
        seen = met[np.diff(met, prepend=-1) > 0]  # several times quicker than np.unique
        _, liked, _ = approvals(group.history.log, setup.weights, setup.at)
        taste = Taste(group.profile.interest, seen, self.person.pk, liked)
        return taste.as_drawn(group.evidence, 0, flat=self.treatment.flat)

    @cached_property
    def ranker(self) -> Ranker:
        return ranker_of(self.treatment)

    @cached_property
    def _similar(self) -> Similar:
        return self.ranker.similar(self.taste)

    def recommend(self, method: str | None = None, count: int = 10) -> list[Recommendation]:
        if not 1 <= count <= MOST_RECOMMENDED:
            raise InputError(f"count must be from 1 to {MOST_RECOMMENDED}, not {count}.")
        method = method or self.treatment.method
        similar = None if method == "ranked" else self._similar
        return self._described(self.ranker.recommend(self.taste, method, count, similar), method)

    def rerank(self, item_pks: Iterable[int]) -> list[Recommendation]:
        keys = list(dict.fromkeys(item_pks))
        if len(keys) > MOST_RERANKED:
            raise InputError(f"At most {MOST_RERANKED:,} items can be re-ranked at once, not {len(keys):,}.")
        return self._described(self.ranker.rerank(self.taste, keys), "")

    def top_topics(self, count: int = TOP_TOPICS) -> list[Topic]:
        interest, snapshot = self.taste.interest, self.snapshot
        keys = catalogue_of(self.treatment.setup).top_topics(interest, count).tolist()
        return [Topic(key, snapshot.ids[key], snapshot.labels[key], float(interest[key])) for key in keys]

    def similar_people(self, count: int = 10) -> list[SimilarPerson]:
        readers = self.ranker.readers
        found = self._similar if count <= SIMILAR_PEOPLE else self.ranker.similar(self.taste, count)
        similar = Similar(found.rows[:count], found.likeness[:count])
        keys = readers.people[similar.rows].tolist()
        people = Person.objects.published(self.ontology.pk).in_bulk(keys)
        shared = (readers.shared_topics(self.taste.interest, row).tolist() for row in similar.rows)
        return [
            SimilarPerson(people[key], min(float(r), 1.0), [self.snapshot.labels[topic] for topic in topics])
            for key, r, topics in zip(keys, similar.likeness, shared, strict=True)
            if key in people
        ]

    def _described(self, picks: list[Pick], method: str) -> list[Recommendation]:
        found = Item.objects.filter(pk__in=among([pick.item for pick in picks]), batch__version__isnull=False)
        items = {item.pk: item for item in found.defer("text") if item.ontology_id == self.ontology.pk}
        reasons = Reasons(self.group, self.taste, [topic.key for topic in self.top_topics()])
        return [
            Recommendation(
                item=items[pick.item],
                topic=pick.topic if pick.topic >= 0 else None,
                topic_id=self.snapshot.ids[pick.topic] if pick.topic >= 0 else "",
                topic_label=self.snapshot.labels[pick.topic] if pick.topic >= 0 else "",
                on_top_topic=pick.on_top_topic,
                score=pick.score,
                reason=reasons.of(pick, method),
                method=method,
                treatment=self.treatment.name,
            )
            for pick in picks
            if pick.item in items
        ]


def recommend(
    ontology: Ontology, person: Person, *, method: str | None = None, count: int = 10
) -> list[Recommendation]:
    """By the person's treatment, unless `method` overrules it. Nothing is logged: see `log_showing`."""
    return Adviser(ontology, person).recommend(method, count)


def rerank(ontology: Ontology, person: Person, item_pks: Iterable[int]) -> list[Recommendation]:
    """These items, seen or not, with the most interesting first."""
    return _looking_at(ontology, person).rerank(item_pks)


def top_topics(ontology: Ontology, person: Person, count: int = TOP_TOPICS) -> list[Topic]:
    return _looking_at(ontology, person).top_topics(count)


def similar_people(ontology: Ontology, person: Person, count: int = 10) -> list[SimilarPerson]:
    """Only for those who may see individual people."""
    return _looking_at(ontology, person).similar_people(count)


def _looking_at(ontology: Ontology, person: Person) -> Adviser:
    return Adviser(ontology, person, treatment_of(ontology, person, looking=True))
