from typing import Any

from django.apps import AppConfig


class PropagationConfig(AppConfig):
    name = "propagation"

    def ready(self) -> None:
        from ontology_admin.signals import ontology_created

        ontology_created.connect(_furnish)


def _furnish(ontology: Any, **_: Any) -> None:
    from propagation.models.contexts import DEFAULT_CONTEXT, Context
    from propagation.models.imports import FeedbackState

    Context.objects.create(ontology=ontology, name=DEFAULT_CONTEXT)
    FeedbackState.objects.create(ontology=ontology)
