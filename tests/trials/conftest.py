import pytest

from studies.models import Trial
from studies.trials.managing import start_trial
from studies.trials.results import figures_of
from tests.recommending.conftest import Library


class TrialLibrary(Library):
    def start(self, *groups, **options):
        named = [{"name": name, **group} for name, group in zip("ABC", groups or [{}, {}], strict=False)]
        return start_trial(self.ontology, "Test", named, **{"seed": 1, **options})

    def crowd(self, size):
        self.add(
            *({"person": f"p{n}", "item": f"alba{n % 6 + 1}", "time": "2020-01-01"} for n in range(size))
        )

    def figures(self, trial):
        return figures_of(Trial.objects.get(pk=trial.pk))

    def share(self, trial, measure, person="ann"):
        """Hits and cases over the whole trial, in this person's group."""
        group = trial.groups.get(assignments__person=self.person(person))
        found = next(m for m in self.figures(trial).result["measures"] if m["measure"] == measure)
        figure = found["groups"][list(trial.groups.all()).index(group)]["overall"]
        return figure and (figure["hits"], figure["cases"])


@pytest.fixture
def library(ontology):
    return TrialLibrary(ontology)
