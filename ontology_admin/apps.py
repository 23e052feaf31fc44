from typing import Any

from django.apps import AppConfig


class OntologyAdminConfig(AppConfig):
    name = "ontology_admin"

    def ready(self) -> None:
        from ontology_admin.signals import edit_committed

        edit_committed.connect(_refresh_report)


def _refresh_report(**arguments: Any) -> None:
    from ontology_admin.curation.sources import refresh_report  # not at start-up: it brings the file readers

    refresh_report(**arguments)
