import sys
from typing import Any

from celery import signals
from django.apps import AppConfig

from core.errors import InputError


class DeploymentConfig(AppConfig):
    name = "obum_site.deployment"

    def ready(self) -> None:
        signals.worker_init.connect(_exit_unless_agreed)
        signals.beat_init.connect(_exit_unless_agreed)


def _exit_unless_agreed(**_: Any) -> None:
    """Celery would log an exception and carry on."""
    from obum_site.deployment.agreement import require_agreement

    try:
        require_agreement()
    except InputError as error:
        sys.exit(f"obum: {error}")
