"""Why an item was chosen, in words for the person. Other people are counted and never named."""

from propagation.profiles.groups import Group
from recommender.ranking import Pick, Taste

FEWEST_COUNTED = 2  # "one person with similar interests" could be a known colleague
RELATED_LINKS = 3  # a source further away is too far-fetched to give as a reason
MOST_EXPLAINED = 10  # topics whose source is looked up; a long re-ranked list does without for the rest


class Reasons:
    def __init__(self, group: Group, taste: Taste, top_topics: list[int]) -> None:
        self._group, self._taste, self._top = group, taste, top_topics
        self._labels = group.setup.snapshot.labels
        self._direct = group.evidence.concept[group.evidence.feedback > 0]
        self._sources: dict[int, int | None] = {}

    def of(self, pick: Pick, method: str) -> str:
        if pick.topic < 0:
            return "It has no topic that your profile covers."
        support = [] if method == "quickstep" else _support(pick, method)
        return " ".join([self._about(pick.topic), *support])

    def _about(self, topic: int) -> str:
        label, interest = self._labels[topic], self._taste.interest[topic]
        for concept, level, topics in self._taste.drawn:
            if level and topic in topics:
                what = "your interest" if level > 0 else "a lack of interest"
                within = "" if concept == topic else f", which includes {label}"
                return f"You drew {what} in {self._labels[concept]}{within}."
        if interest < 0:
            return f"About {label}, which seems not to interest you."
        if interest and topic in self._direct:
            why = "one of your top topics" if topic in self._top else "which you have shown interest in"
            return f"About {label}, {why}."
        if interest and (source := self._source(topic)) is not None:
            return f"About {label}, which is related to your interest in {self._labels[source]}."
        if topic in self._top:
            return f"About {label}, which fits your profile."
        return f"Something to try from {label}."

    def _source(self, topic: int) -> int | None:
        if topic not in self._sources and len(self._sources) < MOST_EXPLAINED:
            parts = self._group.explain(topic, 3).contributions
            near = (part for part in parts if part.amount > 0 and len(part.path) <= RELATED_LINKS + 1)
            liked = (part.source for part in near if part.source in self._direct)
            self._sources[topic] = next(liked, None)
        return self._sources.get(topic)


def _support(pick: Pick, method: str) -> list[str]:
    said = []
    if pick.similar_readers >= FEWEST_COUNTED:
        said.append(f"Chosen by {pick.similar_readers} people with interests like yours.")
    elif method == "foxtrot":
        said.append("Chosen among people with interests like yours.")
    elif pick.readers >= FEWEST_COUNTED:
        said.append(f"Chosen by {pick.readers:,} people.")
    if pick.quality is not None:
        said.append(f"Its quality is scored {round(pick.quality, 1):g}.")
    if pick.is_recent and method != "foxtrot":
        said.append("It is among the newest.")
    return said
