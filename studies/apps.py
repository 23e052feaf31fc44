from typing import Any

from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        from recommender.signals import choosing_treatment, listing_treatments

        choosing_treatment.connect(_choose_treatment)
        listing_treatments.connect(_list_treatments)


# These two import late, so that a command that recommends nothing does not load the engine.


def _choose_treatment(ontology: Any, person: Any, looking: bool, **_: Any) -> Any:
    from studies.trials.serving import treatment_in_trial

    return treatment_in_trial(ontology, person, looking=looking)


def _list_treatments(ontology: Any, **_: Any) -> Any:
    from studies.trials.serving import treatments_for_daily_run

    return treatments_for_daily_run(ontology)
