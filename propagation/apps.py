from typing import Any

from django.apps import AppConfig


class PropagationConfig(AppConfig):
    name = "propagation"

    def ready(self) -> None:
        from ontology_admin.signals import checking_edit, ontology_created, previewing_edit

        ontology_created.connect(_furnish)
        checking_edit.connect(_check_surfaces)
        previewing_edit.connect(_add_impact)


def _furnish(ontology: Any, **_: Any) -> None:
    from propagation.models.contexts import DEFAULT_CONTEXT, Context
    from propagation.models.imports import FeedbackState

    Context.objects.create(ontology=ontology, name=DEFAULT_CONTEXT)
    FeedbackState.objects.create(ontology=ontology)


# These two import late, so that a command that edits nothing does not load the engine.


def _check_surfaces(**arguments: Any) -> None:
    from propagation.impact.guard import check_surfaces

    check_surfaces(**arguments)


def _add_impact(**arguments: Any) -> dict[str, Any]:
    from propagation.impact.previewing import add_to_dry_run

    return add_to_dry_run(**arguments)
