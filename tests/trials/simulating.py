"""Simulated people in a trial, who differ widely from each other in how much they do and like."""

import numpy as np

from propagation.imports import add_feedback
from propagation.models import Person, Tag
from propagation.people.events import moment
from recommender.models.recommending import Click, Showing
from studies.models import Assignment, Trial
from studies.trials.measuring.measures import DAY, MEASURES, WEEK, Cases


def simulated_cases(random, people, weeks=6, lift=None):
    """`lift` raises the odds of a hit on the measures that it names."""
    cases = {}
    for name in MEASURES:
        person = np.repeat(np.arange(people), random.geometric(1 / 40, people))
        odds = 0.2 * random.lognormal(0, 0.8, people) * (lift or {}).get(name, 1)
        hit = random.random(len(person)) < (odds / (1 + odds))[person]
        cases[name] = Cases(person, random.integers(weeks, size=len(person)), hit)
    return cases


def backdate(trial, seconds):
    trial.started -= seconds
    Trial.objects.filter(pk=trial.pk).update(started=trial.started)
    Assignment.objects.filter(group__trial=trial).update(joined=trial.started)


def simulate_weeks(trial, weeks, uptakes, seed=0):
    """Fills the past weeks with a list a week for each person, followed at their group's rate."""
    random, ontology = np.random.default_rng(seed), trial.ontology
    backdate(trial, weeks * WEEK - 60)
    tags = list(
        Tag.objects.published(ontology.pk).order_by("pk").values_list("item", "item__ident", "concept")
    )
    showings, clicks, events = [], [], []
    for group, uptake in zip(trial.groups.all(), uptakes, strict=True):
        for person in Person.objects.filter(assignments__group=group).order_by("pk"):
            keenness = uptake * random.lognormal(0, 0.4)
            for week in range(weeks):
                time = trial.started + week * WEEK + random.uniform(0, 6 * DAY)
                channels = ["page"] * 6 + ["mail"] * 2 + ["search"] * 2
                for channel, chosen in zip(
                    channels, random.choice(len(tags), 10, replace=False), strict=True
                ):
                    item, ident, topic = tags[chosen]
                    met = {"person": person, "item_id": item, "topic": topic, "channel": channel}
                    met["treatment"] = group.treatment_name
                    event = {"person": person.ident, "item": ident, "time": moment(time + 60).isoformat()}
                    showings.append(Showing(**met, time=time))
                    if random.random() < (0.25 if channel == "search" else keenness):
                        clicks.append(Click(**met, time=time + 60, on_top_topic=random.random() < 0.4))
                        events.append(event | {"action": "follow"})
                    elif random.random() < 0.08:
                        events.append(event | {"action": "not_interesting"})
    Showing.objects.bulk_create(showings)
    Click.objects.bulk_create(clicks)
    for first in range(0, len(events), 5000):
        assert not add_feedback(ontology, events[first : first + 5000])["rejected"]
