"""A person's interests over time, and the bars that they draw over them.

Days are those of the site's time zone. Everything here is as of the treatment's time, which is the present
however old the log is, so a bar over today always counts.
"""

import time
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from core.errors import InputError
from propagation.engine.arrays import Floats
from propagation.imports.writer import locked
from propagation.models import Declaration, FeedbackState, Person
from propagation.profiles.groups import Group
from propagation.profiles.histories import evidence_from
from recommender.models.participants import RemovedBar
from recommender.participants.topics import topic_key
from recommender.recommending import Treatment
from recommender.recommending.choosing import Adviser

DAY = 86_400
INSTANT = 0.001
DAYS_BACK = {"months": 91, "years": 730, "all": None}
SHARE_AHEAD = 0.4  # of the graph's width, which leaves room to draw
LINES = 5
MOMENTS = 30
MOST_BARS = 200
EARLIEST, LATEST = date(1900, 1, 1), date(2200, 1, 1)


def require_drawing(treatment: Treatment) -> None:
    if not treatment.may_draw:
        raise PermissionDenied("This page is not open to you at the moment.")


def draw(
    treatment: Treatment, person: Person, topic: str, level: float, start: date, end: date
) -> Declaration:
    """The bar holds from the beginning of its first day to the end of its last."""
    require_drawing(treatment)
    if not -1 <= level <= 1:
        raise InputError("The level must be from -1 to 1.")
    if end < start:
        raise InputError("The last day comes before the first. Please check the dates.")
    if start < EARLIEST or end > LATEST:
        raise InputError(f"Please choose dates between {EARLIEST.year} and {LATEST.year}.")
    concept, period = topic_key(treatment, topic), (_midnight(start), _midnight(end + timedelta(1)))
    with locked(person.ontology_id) as state:
        if _standing(person).count() >= MOST_BARS:
            raise InputError(f"You have {MOST_BARS} bars, which is the limit. Remove one to add another.")
        _publish(state)
        return person.declarations.create(concept=concept, level=level, start=period[0], end=period[1])


def erase(treatment: Treatment, person: Person, bar_id: int) -> None:
    """Trials rebuild past profiles, so the bar is kept for the time, if any, in which it counted."""
    require_drawing(treatment)
    with locked(person.ontology_id) as state:
        if (bar := _standing(person).filter(pk=bar_id).first()) is None:
            raise InputError("That bar has been removed already.")
        bar.start, bar.end = max(bar.start, bar.created.timestamp()), min(bar.end, time.time() - INSTANT)
        bar.save()
        RemovedBar.objects.create(declaration=bar)
        _publish(state)


def graph(adviser: Adviser, span: str) -> dict[str, Any]:
    """Lines for the top and the drawn topics up to now, and all the bars. Times are in days from today."""
    require_drawing(adviser.treatment)
    group, today = adviser.group, timezone.localdate()
    origin, now = _midnight(today), group.setup.at
    back = DAYS_BACK[span] or _days_of_history(group, origin)
    moments = np.linspace(origin - back * DAY, now, MOMENTS)
    bars = _bars(adviser)
    drawn = [adviser.snapshot.index[bar["concept"]] for bar in bars if bar["state"] == "now"][:LINES]
    keys = list(dict.fromkeys([*(topic.key for topic in adviser.top_topics(LINES)), *drawn]))
    levels = np.array([_relative_interest(group, at)[keys] for at in moments.tolist() if keys]).T
    return {
        "today": today,
        "first": -back,
        "last": round(back * SHARE_AHEAD / (1 - SHARE_AHEAD)),
        "days": (moments - origin) / DAY,
        "lines": [
            {**adviser.snapshot.describe(key), "levels": row}
            for key, row in zip(keys, levels.round(3).tolist(), strict=True)
        ],
        "bars": bars,
    }


def _standing(person: Person) -> QuerySet[Declaration]:
    return person.declarations.filter(removal=None)


def _publish(state: FeedbackState) -> None:
    """A drawing moves the default as-of time as a click does. Researchers would otherwise not see it."""
    now = time.time()
    state.newest_event = max(now, state.newest_event or now)
    state.oldest_event = now if state.oldest_event is None else state.oldest_event
    state.version += 1
    state.save()


def _days_of_history(group: Group, origin: float) -> int:
    log, drawn = group.history
    starts = np.concatenate([log.time, drawn.start if drawn else [], [origin - 365 * DAY]])
    return int(np.ceil((origin - max(np.nanmin(starts), _midnight(EARLIEST))) / DAY))


def _relative_interest(group: Group, at: float) -> Floats:
    """As a share of the largest interest of that time, which is also the scale of a bar's level."""
    evidence = evidence_from(replace(group.setup, at=at), group.history)
    interest = group.setup.model.profile(evidence, group.people).interest
    return interest / (np.abs(interest).max() or 1.0)


def _bars(adviser: Adviser) -> list[dict[str, Any]]:
    """Newest first. Of those over today for one topic, the newest counts and the others are overruled."""
    setup, bars, counted = adviser.treatment.setup, [], set()
    target = setup.scope.hierarchy.target
    for bar in _standing(adviser.person).filter(concept__lt=len(target)).order_by("-pk"):
        key = int(target[bar.concept])
        if key < 0 or not setup.scope.relevant[key]:
            state = "unused"
        elif bar.start > setup.at:
            state = "later"
        elif bar.end < setup.at:
            state = "over"
        else:
            state = "overruled" if setup.scope.node[key] in counted else "now"
            counted.add(setup.scope.node[key])
        topic = setup.snapshot.describe(bar.concept if key < 0 else key)
        period = {"start": _day(bar.start), "end": _day(max(bar.start, bar.end - 1))}
        bars.append({"id": bar.pk, **topic, "level": bar.level, **period, "state": state})
    return bars


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=timezone.get_current_timezone()).timestamp()


def _day(seconds: float) -> date:
    return datetime.fromtimestamp(seconds, timezone.get_current_timezone()).date()
