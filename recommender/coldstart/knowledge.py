"""An ontology's library and sources as one network."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from core.memo import Memo
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.models import FeedbackState, Item
from propagation.profiles.setup import hierarchy_of
from propagation.profiles.stored import tags_of
from recommender.community.facts import Facts, Publication
from recommender.community.network import Network, Topics, build_network
from recommender.models import KnowledgeSource


class Knowledge(NamedTuple):
    network: Network
    topic_iris: dict[int, str]  # what the sources call each concept


_knowledge: Memo[Knowledge] = Memo(size=3)


def knowledge_of(ontology: Ontology) -> Knowledge:
    ontology.feedback = FeedbackState.objects.get(pk=ontology.pk)
    sources = KnowledgeSource.objects.filter(ontology=ontology, read__isnull=False)

    def load() -> Knowledge:
        external = [Facts.from_json(facts) for facts in sources.values_list("facts", flat=True) if facts]
        topics = topics_of(ontology)
        return Knowledge(build_network([library_facts(ontology, external), *external], topics), topics.iris)

    readings = tuple(sources.values_list("pk", "read"))
    return _knowledge.get((ontology.uid, ontology.revision, ontology.feedback.tags_version, readings), load)


def topics_of(ontology: Ontology) -> Topics:
    snapshot = snapshot_of(ontology)
    return Topics(lambda name: snapshot.names.resolve(name), hierarchy_of(snapshot).target)


def library_facts(ontology: Ontology, external: Sequence[Facts] = ()) -> Facts:
    """The items with authors. Where a source has publications, all items: it may name their authors."""
    items = Item.objects.published(ontology.pk).order_by("pk")
    if not any(facts.publications for facts in external):
        items = items.exclude(authors="")
    rows = list(items.values_list("pk", "ident", "authors", "year", "title"))
    if not rows:
        return Facts()
    tags, topics = tags_of(ontology), defaultdict[int, dict[int, float]](dict)
    for item, key, confidence in zip(
        tags.item.tolist(), tags.concept.tolist(), tags.confidence.tolist(), strict=True
    ):
        topics[item][key] = max(confidence, topics[item].get(key, 0))
    return Facts(
        [
            Publication(
                ident,
                [name for name in map(str.strip, authors.split(";")) if name],
                topics[pk],
                year,
                title,
                ident,
            )
            for pk, ident, authors, year, title in rows
        ]
    )
