from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"

    def ready(self) -> None:
        from core import access_log, resilience  # noqa: F401  (connect their receivers)
