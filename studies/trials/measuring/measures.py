"""The measures of Middleton, Shadbolt and De Roure (2004). Each is a share: hits over cases."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from propagation.engine.arrays import Floats, Ints, Mask, ints

DAY = 86_400
WEEK = 7 * DAY
HORIZON = 4 * WEEK  # how far a profile is asked to predict


class Measure(NamedTuple):
    title: str
    cases: str
    about: str
    waiting: str  # what it takes to get a first figure


MEASURES = {
    "good_topics": Measure(
        "Good topics",
        "recommended topics",
        "Of the topics recommended to people, the share that they did not mark as not interesting.",
        "No recommendations have been shown yet.",
    ),
    "page_accuracy": Measure(
        "Recommendation accuracy on the page",
        "items shown",
        "Of the items recommended on the page, the share that people opened within a week.",
        "No recommendations have been shown on a page yet.",
    ),
    "mail_accuracy": Measure(
        "Recommendation accuracy by e-mail",
        "items mailed",
        "Of the items recommended in the weekly e-mail, the share that people opened within a week.",
        "No weekly e-mail has been sent yet. Participants opt in on their own page.",
    ),
    "jumps_to_recommendations": Measure(
        "Jumps to recommendations",
        "jumps",
        "Of the links that people followed, the share that were recommendations and not search results.",
        "Nobody has followed a link yet.",
    ),
    "jumps_to_topics": Measure(
        "Jumps to profile topics",
        "jumps",
        "Of the links that people followed, the share that led to one of their top three topics.",
        "Nobody has followed a link yet.",
    ),
    "profile_accuracy": Measure(
        "Profile accuracy",
        "items opened",
        "Of the items opened on a day, the share on the top three topics as they stood when that day began.",
        "Nobody has opened an item yet.",
    ),
    "predictive_accuracy": Measure(
        "Four-week predictive accuracy",
        "items opened",
        "Of the items opened in the next four weeks, the share on the top three topics as the week began.",
        "A week gets its figure four weeks after it began, if people opened items meanwhile.",
    ),
}


@dataclass(frozen=True)
class Acts:
    """Rows of a person meeting an item or a topic (-1: none). `time` counts from the trial's start."""

    person: Ints
    item: Ints
    topic: Ints
    time: Floats

    def __len__(self) -> int:
        return len(self.person)

    def take(self, rows: Mask | Ints | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        return type(self)(*(np.append(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))

    @property
    def week(self) -> Ints:
        return ints(self.time // WEEK)


class Cases(NamedTuple):
    """A row for each case of a measure."""

    person: Ints
    week: Ints
    hit: Mask


@dataclass(frozen=True)
class Activity:
    """What the people of one group met and did, in any order."""

    on_page: Acts
    in_mail: Acts
    jumps: Acts
    to_recommendation: Mask  # for each jump
    to_top_topic: Mask
    opened: Acts  # jumps included
    rejected: Acts  # marks of "not interesting", each on an item or on a topic
    joined: Floats  # for each person
    duration: float


# For a time, and pairs of person and item: is the item on a top topic of the person's profile at that time?
Matcher = Callable[[float, Ints, Ints], Mask]


def cases_of(activity: Activity, matches: Matcher, progress: Callable[[float], None]) -> dict[str, Cases]:
    jumps, opened = activity.jumps, activity.opened.take(np.argsort(activity.opened.time))
    days = np.unique(opened.time // DAY) * DAY
    weeks = np.arange(0, activity.duration - HORIZON + 1, WEEK)
    daily, predictive = [], []
    for start in np.union1d(days, weeks):
        progress(start / max(activity.duration, 1))
        daily.append(_foretold(_between(opened, start, start + DAY), start, matches))
        if start in weeks:
            later = _between(opened, start, start + HORIZON)
            predictive.append(_foretold(later.take(activity.joined[later.person] <= start), start, matches))
    return {
        "good_topics": good_topics(activity.on_page + activity.in_mail, activity.rejected),
        "page_accuracy": followed(activity.on_page, opened),
        "mail_accuracy": followed(activity.in_mail, opened),
        "jumps_to_recommendations": Cases(jumps.person, jumps.week, activity.to_recommendation),
        "jumps_to_topics": Cases(jumps.person, jumps.week, activity.to_top_topic),
        "profile_accuracy": joined(daily),
        "predictive_accuracy": joined(predictive),
    }


def good_topics(shown: Acts, rejected: Acts) -> Cases:
    """A topic is bad in a week if the person rejected it, or an item that was recommended under it."""
    shown = shown.take(shown.topic >= 0)
    is_bad = _answered(shown, rejected, "topic") | _answered(shown, rejected, "item")
    bad = _once_a_week(shown, shown.topic, is_bad)
    return bad._replace(hit=~bad.hit)


def followed(shown: Acts, opened: Acts) -> Cases:
    return _once_a_week(shown, shown.item, _answered(shown, opened, "item"))


def joined(parts: list[Cases]) -> Cases:
    nothing = Cases(ints([]), ints([]), np.zeros(0, bool))
    return Cases(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def _answered(shown: Acts, answers: Acts, about: str) -> Mask:
    """For each showing: was it the latest of its person and item, or topic, in the week before an answer?"""
    both = shown + answers.take(getattr(answers, about) >= 0)
    key = _pairs(both.person, getattr(both, about))
    order = np.lexsort((both.time, key))  # stable, so at equal times the showing comes first
    is_showing = order < len(shown)
    latest = np.maximum.accumulate(np.where(is_showing, np.arange(len(order)), -1))
    is_later = ~is_showing & (latest >= 0)
    answer, showing = order[is_later], order[latest[is_later]]
    belongs = (key[answer] == key[showing]) & (both.time[answer] - both.time[showing] <= WEEK)
    return np.bincount(showing[belongs], minlength=len(shown)) > 0


def _once_a_week(shown: Acts, what: Ints, hit: Mask) -> Cases:
    """So that reloading a page does not water a share down."""
    key = _pairs(_pairs(shown.person, shown.week), what)
    _, first, case = np.unique(key, return_index=True, return_inverse=True)
    return Cases(shown.person[first], shown.week[first], np.bincount(case, hit, len(first)) > 0)


def _foretold(opened: Acts, at: float, matches: Matcher) -> Cases:
    """An item that a person opened twice counts once."""
    once = opened.take(np.unique(_pairs(opened.person, opened.item), return_index=True)[1])
    hit = matches(at, once.person, once.item) if len(once) else np.zeros(0, bool)
    return Cases(once.person, np.full(len(once), int(at // WEEK)), hit)


def _between(in_order: Acts, start: float, end: float) -> Acts:
    return in_order.take(slice(*np.searchsorted(in_order.time, [start, end])))


def _pairs(first: Ints, second: Ints) -> Ints:
    """One number for each pair of non-negative numbers."""
    return first * (second.max(initial=0) + 1) + second
