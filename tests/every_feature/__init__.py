"""Uses every feature of one small ontology through HTTP, with simulated people.

    made = use_every_feature(InProcess())          # needs the `db` or `transactional_db` fixture
    made = use_every_feature(OnSite(site), decorate=lambda text: f"<b>{text}")

To interfere with a job, go step by step. A step starts at most one job of its own:

    with Tour(OnSite(site)) as tour:
        for step in tour.steps:
            job = tour.start(step)                 # the job's id, or None
            ...
            tour.finish()                          # waits, asserts that it is done, and ends the step

`Made` holds what was made, and `tour.api("GET", "profile/", person=…)` makes further calls as admin.
The mail step does nothing on a Site that lacks OBUM_URL or EMAIL_URL.
"""

from tests.every_feature.steps import STEPS
from tests.every_feature.tour import Made, Tour, use_every_feature
from tests.every_feature.transports import InProcess, OnSite

__all__ = ["STEPS", "InProcess", "Made", "OnSite", "Tour", "use_every_feature"]
