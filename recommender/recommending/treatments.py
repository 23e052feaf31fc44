"""How a person is served: by the ontology's defaults, or as their group in a trial."""

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from ontology_admin.models import Ontology
from propagation.engine import Declarations, Parameters
from propagation.models import Person
from propagation.profiles.groups import Group
from propagation.profiles.histories import History, own_history
from propagation.profiles.setup import Setup, context_named
from recommender.ranking.methods import DEFAULT_METHOD, checked_method
from recommender.signals import choosing_treatment, listing_treatments


@dataclass(frozen=True, eq=False)
class Treatment:
    """With `flat` topics, `setup` is changed so that no interest passes between concepts.

    `name` is stored with showings and clicks, and keys the daily run's results. The default's is empty.
    """

    setup: Setup
    method: str = DEFAULT_METHOD
    flat: bool = False
    may_draw: bool = True
    name: str = ""

    def __post_init__(self) -> None:
        checked_method(self.method)
        if self.flat:
            object.__setattr__(self, "setup", replace(self.setup, parameters=_flat(self.setup.parameters)))

    def group(self, person: Person) -> Group:
        """The person's evidence, profile and explanations under this treatment."""
        return _Treated(self.setup, person, treatment=self)

    def admitted(self, history: History) -> History:
        """Without concepts newer than the setup's revision, and without drawings unless they are allowed."""
        log, drawn, size = history.log, history.declarations, len(self.setup.snapshot.ids)
        if drawn is not None:
            kept = (drawn.concept < size) & self.may_draw
            drawn = Declarations(**{each.name: getattr(drawn, each.name)[kept] for each in fields(drawn)})
        return History(log if log.concept.max(initial=-1) < size else log.take(log.concept < size), drawn)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Treated(Group):
    treatment: Treatment

    @cached_property
    def key(self) -> Hashable:
        return "treated", self._person.pk, self.treatment.may_draw

    @cached_property
    def history(self) -> History:
        return self.treatment.admitted(own_history(self.setup.ontology, self._person))

    @property
    def _person(self) -> Person:
        assert isinstance(self.subject, Person)
        return self.subject


def present() -> float:
    """Recommendations are for now. The end of this minute stands for it, so that profiles can be cached."""
    return math.ceil(time.time() / 60) * 60.0


def default_treatment(ontology: Ontology, context: str | None = None) -> Treatment:
    return Treatment(Setup.saved(ontology, context_named(ontology, context), present()))


def treatment_of(ontology: Ontology, person: Person, *, looking: bool = False) -> Treatment:
    """Being served makes a newcomer join a running trial. Somebody else's `looking` does not."""
    default = default_treatment(ontology)
    answers: list[tuple[Any, Any]] = choosing_treatment.send(
        Treatment, ontology=ontology, person=person, default=default, looking=looking
    )
    return next((treatment for _, treatment in answers if isinstance(treatment, Treatment)), default)


def treatments_in_use(ontology: Ontology) -> list[Treatment]:
    answers: list[tuple[Any, Any]] = listing_treatments.send(Treatment, ontology=ontology)
    return [default_treatment(ontology), *(each for _, listed in answers for each in listed or ())]


def _flat(parameters: Parameters) -> Parameters:
    model = "decay" if parameters.model == "decay" else "anisotropic"
    return parameters.replace(model=model, direction="none", inference=0)
