"""One group's stored showings, clicks, events and drawings, as the measures need them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet

from core.memo import Memo
from propagation.calibration.crowd import Crowd
from propagation.engine import Declarations, EventLog
from propagation.engine.arrays import Floats, Ints, Mask, ints, places_in
from propagation.models import Declaration
from propagation.profiles.histories import History, evidence_from
from propagation.profiles.ledger import ledger_of
from propagation.profiles.setup import Setup
from recommender.models.recommending import Channel, Click, Showing
from recommender.ranking import Taste
from recommender.ranking.catalogue import TOP_TOPICS
from recommender.recommending.rankers import catalogue_of
from studies.models import TrialGroup
from studies.trials.crowds import learn_crowd, week_of
from studies.trials.measuring.measures import Activity, Acts, Cases, cases_of
from studies.trials.pinning import pinned_treatment

REJECTIONS = ("not_interesting", "dislike")
# Any other action on an item, such as a view or a purchase, counts as opening it.
NOT_OPENING = (*REJECTIONS, "interesting", "like", "author")


class ObservedGroup:
    """Its people are numbered from 0, in the order of their primary keys."""

    def __init__(self, group: TrialGroup, until: float) -> None:
        self.group, self.until, self.started = group, until, group.trial.started
        self.ontology = group.trial.ontology
        people, self.joined = _columns(group.assignments.order_by("person"), "person", "joined")
        self.people = ints(people)
        self.treatment = pinned_treatment(self.ontology, group, self.started, self._crowd)
        self._crowds: Memo[Crowd] = Memo(size=1)

    def cases(self, progress: Callable[[float], None]) -> dict[str, Cases]:
        return cases_of(self.activity, self._on_top_topics, progress)

    def counts(self) -> dict[str, int]:
        activity, (drawer, *_, drawn) = self.activity, self._drawings
        shown, drawers = activity.on_page + activity.in_mail, drawer[self._is_during(ints(drawer), drawn)]
        active = np.concatenate([shown.person, activity.opened.person, activity.rejected.person, drawers])
        return {
            "people": len(self.people),
            "active": len(np.unique(active)),
            "showings": len(shown),
            "jumps": len(activity.jumps),
            "drawings": len(drawers),
            "drawers": len(np.unique(drawers)),
        }

    @cached_property
    def activity(self) -> Activity:
        recommended, searched = (
            self._encounters(Click, channels) for channels in ([Channel.PAGE, Channel.MAIL], [Channel.SEARCH])
        )
        jumps = recommended[0] + searched[0]
        log = self._log.take(self._is_during(self._log.person, self._log.time))
        is_rating = _has_action(log, "") & ~np.isnan(log.rating) & np.isnan(log.value)
        is_opening = (log.item >= 0) & ~is_rating & ~_has_action(log, *NOT_OPENING) & ~(log.value <= 0)
        return Activity(
            on_page=self._encounters(Showing, [Channel.PAGE])[0],
            in_mail=self._encounters(Showing, [Channel.MAIL])[0],
            jumps=jumps,
            to_recommendation=np.arange(len(jumps)) < len(recommended[0]),
            to_top_topic=np.append(recommended[1], searched[1]),
            opened=self._acts(log.take(is_opening)) + jumps,
            rejected=self._acts(_standing(log.take(_has_action(log, *REJECTIONS)))),
            joined=self.joined - self.started,
            duration=self.until - self.started,
        )

    def _on_top_topics(self, elapsed: float, person: Ints, item: Ints) -> Mask:
        """Rebuilds these people's profiles from what was known at the time, as their group computes them."""
        setup = replace(self.treatment.setup, at=self.started + elapsed)
        *columns, drawn = self._drawings
        log = self._log.take(np.isin(self._log.person, person) & (self._log.time < setup.at))
        declared = Declarations(*(column[drawn < setup.at] for column in columns))
        evidence = evidence_from(setup, self.treatment.admitted(History(log, declared)))
        catalogue, top = catalogue_of(setup), np.full((len(self.people), TOP_TOPICS), -1)
        for one in np.unique(person).tolist():
            interest = setup.model.profile(evidence, one).interest
            taste = Taste(interest, ints([])).as_drawn(evidence, one, flat=self.treatment.flat)
            topics = catalogue.top_topics(taste.interest)
            top[one, : len(topics)] = topics
        pairs = np.where(top[person] >= 0, item[:, None] * len(setup.snapshot.ids) + top[person], -1)
        return np.any(places_in(self._tagged, pairs.ravel()).reshape(pairs.shape) >= 0, axis=1)

    @cached_property
    def _tagged(self) -> Ints:
        """One sorted number for each pair of item and topic."""
        setup = self.treatment.setup
        catalogue = catalogue_of(setup)
        return np.sort(catalogue.keys[catalogue.item] * len(setup.snapshot.ids) + catalogue.concept)

    def _crowd(self, setup: Setup) -> Crowd:
        week = week_of(self.group, setup.at)
        return self._crowds.get(week, lambda: learn_crowd(self.group, setup, week))

    @cached_property
    def _log(self) -> EventLog:
        """All that these people ever did."""
        log = ledger_of(self.ontology).log_of(self.people)
        return replace(log, person=places_in(self.people, log.person), people=len(self.people))

    @cached_property
    def _drawings(self) -> Floats:
        """The columns of Declarations, then when each was drawn."""
        drawn = Declaration.objects.filter(person__assignments__group=self.group).order_by("pk")
        rows = drawn.values_list("person", "concept", "level", "start", "end", "created")
        table = np.array([(*row, created.timestamp()) for *row, created in rows], float).reshape(-1, 6).T
        table[0] = places_in(self.people, table[0])
        return table[:, table[0] >= 0]

    def _encounters(self, model: type[Showing | Click], channels: list[Channel]) -> tuple[Acts, Mask]:
        """With whether each was on a top topic."""
        rows = model.objects.filter(person__assignments__group=self.group, channel__in=channels)
        rows = rows.filter(treatment=self.group.treatment_name, time__lte=self.until)
        person, item, topic, time, on_top = _columns(rows, "person", "item", "topic", "time", "on_top_topic")
        person, topic = places_in(self.people, person), ints(np.nan_to_num(topic, nan=-1))
        acts = Acts(person, ints(item), topic, np.maximum(time - self.started, 0))
        return acts.take(person >= 0), on_top[person >= 0] > 0

    def _acts(self, log: EventLog) -> Acts:
        target = self.treatment.setup.scope.hierarchy.target
        topic = np.append(target, -1)[np.minimum(log.concept, len(target))]
        return Acts(log.person, log.item, topic, log.time - self.started)

    def _is_during(self, person: Ints, time: Floats) -> Mask:
        return (time >= self.joined[person]) & (time <= self.until)


def _has_action(log: EventLog, *names: str) -> Mask:
    return np.isin([*log.actions, ""], names)[log.action]


def _standing(marks: EventLog) -> EventLog:
    """Without the marks that were taken back, which a copy with a negative value does."""
    value = np.nan_to_num(marks.value, nan=1)
    _, target = np.unique([marks.person, marks.item, marks.concept], axis=1, return_inverse=True)
    return marks.take((value > 0) & (np.bincount(target.ravel(), value)[target.ravel()] > 0))


def _columns(rows: QuerySet[Any], *fields: str) -> Floats:
    return np.fromiter(rows.values_list(*fields).iterator(), (float, len(fields))).T
